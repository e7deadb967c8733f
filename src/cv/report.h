/* Per-target diagnostics of the folds: no finite fit, no convergence, or an undefined metric. */
#ifndef PR_REPORT_H
#define PR_REPORT_H

#include <stdatomic.h>

#include "cv/result.h"

/* Folds run concurrently. Each writes only its own entry of no_fit_causes. */
typedef struct pr_fold_report {
    atomic_int *nonconverged_fold; /* For each lambda, the lowest such fold, or PR_NO_FOLD. */
    bool allows_no_fit;            /* False for squared error, which always has a finite fit. */
    char **no_fit_causes;          /* If so: for each fold, a message or NULL. */
} pr_fold_report;

enum { PR_NO_FOLD = INT32_MAX };

penreg_status pr_init_report(pr_arena *arena, const penreg_cv *cv, int64_t lambda_count,
                             pr_fold_report *out);

/* `target_path` is the fold's path, which starts at index `first` of the grid. */
void pr_record_convergence(const pr_fold_report *report, int64_t fold,
                           const pr_target_path *target_path, int64_t first);

/* Sets the curve's is_excluded and warning from its fold errors, and clears the predictions of
 * excluded folds. Fails if no fold remains, or if more than half have no finite fit. */
penreg_status pr_exclude_folds(penreg_cv *cv, int64_t target, const pr_fold_report *report);

/* Sets the curve's `converged` flags. Describes the first failure in `message`, if that is
 * empty. */
penreg_status pr_report_convergence(penreg_cv *cv, int64_t target, const pr_fold_report *report,
                                    char message[PR_MESSAGE_SIZE]);

#endif
