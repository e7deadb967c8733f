/* The result of cross-validation, and the rules that select lambda from it. */
#ifndef PR_RESULT_H
#define PR_RESULT_H

#include "path/path.h"

/* One target's errors, in the order of its grid. */
typedef struct pr_curve {
    double *mean, *se;
    bool *converged;     /* Whether every fold's fit converged; NULL if that is unknown. */
    char *warning;       /* Names the excluded folds, or NULL. */
    double *fold_errors; /* folds x lambdas, or NULL. */
    double *predictions; /* rows x lambdas, or NULL. */
    bool *is_excluded;   /* For each of cv->folds, or NULL if every fold was scored. */
} pr_curve;

/* A search over several L1 ratios holds only its candidates, each a result for one ratio. */
struct penreg_cv {
    pr_arena arena;
    int64_t candidate_count;
    penreg_cv **candidates;
    penreg_path *path;
    int64_t rows, folds;
    penreg_metric metric;
    pr_curve *curves;
    int32_t *fold_of_row;            /* NULL unless predictions are kept. */
    const penreg_metadata *metadata; /* NULL unless loaded. Owned by the top-level result. */
};

penreg_status pr_cv_create(penreg_cv **out);
void pr_cv_free(penreg_cv *cv);
PR_DEFINE_FREE_ON_ERROR(pr_cv_free_on_error, penreg_cv, pr_cv_free)

/* Weighted mean and standard deviation of errors. The variance is not stored: it scales as y^4
 * and could overflow or underflow. */
typedef struct pr_running_stats {
    int64_t count;
    double weight, mean, standard_deviation;
} pr_running_stats;

typedef struct pr_error_weights {
    int64_t length, nonzero_count; /* Entries, and entries with positive weight. */
    double weight_sum;
    double *fractions; /* weight / weight_sum */
} pr_error_weights;

/* Divides the weights by their sum, in place. */
pr_error_weights pr_normalize_weights(int64_t length, double *weights);

/* The errors must be >= 0, and finite where the weight is 0. They are overwritten. */
pr_running_stats pr_summarize_errors(const pr_kernels *kernels, const pr_error_weights *weights,
                                     double *errors);
void pr_merge_running_stats(pr_running_stats *stats, pr_running_stats other);

/* Stores the mean and its standard error. If each tested row is tested `repeats` times, K splits
 * count as K / repeats independent ones. */
void pr_set_error(const pr_curve *curve, int64_t index, pr_running_stats stats, double repeats);

static inline bool pr_is_excluded(const pr_curve *curve, int64_t fold)
{
    return curve->is_excluded && curve->is_excluded[fold];
}

/* Index of the minimum mean error among the first `length` points. Ties go to the larger lambda.
 * Returns -1 if every mean is NaN. */
int64_t pr_find_min_error(const pr_target_path *target_path, const pr_curve *curve, int64_t length);
int64_t pr_find_one_se_index(const pr_target_path *target_path, const pr_curve *curve);

/* 1 if the minimum error is at the largest lambda, -1 if at the smallest, and otherwise 0. */
int pr_get_minimum_edge(const pr_target_path *target_path, const pr_curve *curve);

/* The candidate (L1 ratio) with the minimum mean error for a target. */
const penreg_cv *pr_get_best_candidate(const penreg_cv *cv, int64_t target);

#endif
