/* Parallel fitting and scoring of the folds. */
#ifndef PR_REFIT_H
#define PR_REFIT_H

#include "cv/context.h"
#include "cv/report.h"

/* The points to score: each target's grid from index first[target] on. */
typedef struct pr_scoring_request {
    pr_cv_context *cv_context;
    const penreg_options *options;
    const penreg_cv *cv;
    const int64_t *first;
    const pr_fold_report *reports; /* For each target. */
    pr_arena *report_arena;        /* Owns the reports' messages. */
} pr_scoring_request;

/* Computes the predictions and errors of `folds`. The k-th of them writes the k-th fold error,
 * so cv->folds must equal folds.count. A proper subset requires the splits to be a partition. */
penreg_status pr_refit_folds(const pr_scoring_request *request, pr_index_view folds,
                             const pr_exec_context *exec);

#endif
