/* The iterative solver on one target's grid, from the largest lambda down, with warm starts. */
#ifndef PR_PATH_WORKER_H
#define PR_PATH_WORKER_H

#include "path/fit_context.h"
#include "path/grid.h"
#include "path/solver_points.h"

/* What the workers of one path share. */
typedef struct pr_path_context {
    pr_fit_context fit;
    pr_representation representation;
    pr_penalty penalty;
    pr_point_format point_format;
    pr_lambda_range ridge_range; /* For default grids without an L1 term. */
    /* Set by any worker */
    atomic_bool has_nonconverged;
    atomic_bool has_inexact_grid; /* The null model, on which it depends, did not converge. */
} pr_path_context;

/* A partition has every count-th distinct lambda of a target, starting with the index-th. */
typedef struct pr_grid_partition {
    int64_t target, index, count;
} pr_grid_partition;

/* Build the target's default grid. */
penreg_status pr_build_target_grid(pr_path_context *context, int64_t target,
                                   const pr_exec_context *exec);

/* Fit the partition's points, with their coefficients in result_arena. Unless the context has
 * grids, the partition must be the whole target, and its default grid is built first. */
penreg_status pr_solve_partition(pr_path_context *context, pr_grid_partition partition,
                                 pr_arena *result_arena, const pr_exec_context *exec);

#endif
