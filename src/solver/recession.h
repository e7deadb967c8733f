/* Detecting from the Newton steps that a loss has no minimum. */
#ifndef PR_RECESSION_H
#define PR_RECESSION_H

#include "solver/iterate.h"

typedef struct pr_recession_test {
    const char *column_description; /* The subject of the error message. */
    /* With outliers in X, only a step far beyond outlier_ratio counts as a recession. */
    bool has_outliers;
    double outlier_ratio;
} pr_recession_test;

/* The largest change of the linear predictor in the last step, and in any step. */
typedef struct pr_step_history {
    int64_t count;
    double last, max;
} pr_step_history;

/* Record the step to the evaluated point. Fails with PENREG_ERR_NO_SOLUTION if it is a recession
 * direction: one along which no row's loss ever rises. */
penreg_status pr_detect_recession(const pr_iterate *iterate, const pr_recession_test *test,
                                  pr_step_history *steps);

/* For steps that never converged: fails likewise if they grew until rounding errors took over. */
penreg_status pr_detect_divergence(const pr_recession_test *test, const pr_step_history *steps);

#endif
