/* The test for a plateau: a range of lambda over which the validation error is flat, above the
 * lambda at which signal in a direction of small variance enters. */
#ifndef PR_PLATEAU_H
#define PR_PLATEAU_H

#include "path/fit.h"

/* A path point to test, for one target. */
typedef struct pr_plateau_query {
    bool is_candidate;
    int64_t index;
} pr_plateau_query;

/* Residual degrees of freedom of the unpenalized fit. The test requires at least 1. */
int64_t pr_count_residual_df(const pr_problem_cache *problem, const penreg_options *options);

/* Clears each target's is_candidate unless a nearly unpenalized fit has a significantly lower
 * training loss than its point. */
penreg_status pr_find_plateaus(pr_problem_cache *problem, const penreg_options *options,
                               const penreg_path *path, const pr_exec_context *exec,
                               pr_plateau_query *queries);

#endif
