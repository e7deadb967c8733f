/* What every method of fitting a path receives. */
#ifndef PR_FIT_CONTEXT_H
#define PR_FIT_CONTEXT_H

#include "path/path.h"
#include "path/problem_cache.h"

typedef struct pr_fit_context {
    pr_problem_cache *problem;
    const penreg_options *options;
    pr_plan plan;
    penreg_path *path;
    bool has_grids; /* Otherwise the method builds its default grids. */
    bool is_retry;  /* The points that have converged are kept. */
} pr_fit_context;

/* Where one of several targets has no solution, the message says which. */
static inline penreg_status pr_add_target_to_message(penreg_status status, const penreg_path *path,
                                                     int64_t target)
{
    PR_REQUIRE(status != PENREG_ERR_NO_SOLUTION || path->targets == 1, status,
               "target %" PRId64 ": %s", target, pr_get_message());
    return status;
}

#endif
