/* The input of a cross-validation, and the data that the fits of all its folds share. */
#ifndef PR_CONTEXT_H
#define PR_CONTEXT_H

#include "cv/folds.h"
#include "path/problem_cache.h"

typedef enum pr_cv_source_kind { PR_SOURCE_ROWS, PR_SOURCE_MOMENTS } pr_cv_source_kind;

typedef struct pr_cv_source {
    pr_cv_source_kind kind;
    union {
        struct {
            const pr_data *data;
            const penreg_folds *folds;
        } rows;
        struct {
            const penreg_moments *const *folds;
            int64_t count;
        } moments;
    };
} pr_cv_source;

typedef struct pr_cv_context {
    pr_arena arena;
    pr_problem_cache problem; /* For the fit to all rows. */
    pr_splits splits;         /* Without rows, a partition with only count and test_weights. */
    bool has_rows, has_fold_moments;     /* At least one is true. */
    const penreg_moments **fold_moments; /* Of each split's test rows. Owned if has_rows. */
    penreg_moments **group_moments;      /* Of ranges of folds. */
    int64_t group_count;
    penreg_moments *merged_moments;
    char nonconverged_fit[PR_MESSAGE_SIZE]; /* Describes the first such fit, or is empty. */
} pr_cv_context;

/* The context must be destroyed even after a failure. */
penreg_status pr_cv_context_init(pr_cv_context *cv_context, const pr_cv_source *source,
                                 const penreg_options *options, const pr_exec_context *exec);
void pr_cv_context_destroy(pr_cv_context *cv_context);

/* Merges the moments of all other folds. Requires has_fold_moments. */
penreg_status pr_merge_training_moments(const pr_cv_context *cv_context, int64_t fold,
                                        const pr_exec_context *exec, penreg_moments **out);

#endif
