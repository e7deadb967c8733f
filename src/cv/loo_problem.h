/* The closed form of leave-one-out (LOO) for ridge: the quantities that all rows share.
 *
 * The held-out residual of row i is its residual divided by 1 - h_i, where h_i is its leverage.
 * With the left singular vectors U, c = U'y and the filter factors f = shift / (e + shift), these
 * are
 *
 *     r_i + sum_k U_ik c_k f_k      and      q_i + sum_k U_ik^2 f_k,
 *
 * where the orthogonal residual r and the leverage complement q belong to the projection on U and
 * the unpenalized columns. Neither sum suffers cancellation as lambda -> 0. */
#ifndef PR_LOO_PROBLEM_H
#define PR_LOO_PROBLEM_H

#include "direct/spectrum.h"
#include "path/predict.h"

enum { PR_LOO_BLOCK_ROWS = 512 }; /* Rows of U that are formed at once. */

typedef struct pr_loo_problem {
    /* Set by the caller. */
    const pr_data *data;
    const penreg_options *options;
    const penreg_path *path;
    const int64_t *first; /* For each target, the first point to score. */
    int64_t max_length;   /* The maximum number of points to score, over the targets. */
    const pr_spectrum *spectrum;

    /* Set by pr_loo_problem_init(). */
    int64_t unpenalized_rank;
    pr_matrix_view projections; /* c, after the projections on the unpenalized columns. */
    pr_matrix_view basis;       /* For PR_BY_GRAM: (X - centers) basis = those columns and U. */
    double *centers;            /* For PR_BY_GRAM. */
    double complement_error;    /* A smaller q_i is rounding error. */
    bool has_row_shifts;        /* Whether the shift depends on the held-out row. */
    double *min_filter;         /* f at the minimum shift. */
    pr_shared_filters shared_filters;
} pr_loo_problem;

penreg_status pr_loo_problem_init(pr_arena *arena, pr_loo_problem *loo, double min_shift,
                                  const pr_exec_context *exec);

/* The points of one target that are to be scored. */
static inline pr_path_slice pr_loo_get_slice(const pr_loo_problem *loo, int64_t target)
{
    const int64_t first = loo->first[target];
    return (pr_path_slice){.path = loo->path,
                           .target = target,
                           .first = first,
                           .count = loo->path->target_paths[target].length - first};
}

/* The factor from lambda to the eigenvalue shift, for the fit without row i. */
double pr_loo_get_held_out_unit(const pr_loo_problem *loo, int64_t target, int64_t i);

/* A positive floor for the shift, at which the closed form equals its limit as lambda -> 0. */
static inline double pr_loo_get_shift_floor(const pr_loo_problem *loo)
{
    /* Far below any eigenvalue of the numerical rank, yet the filter factors do not underflow. */
    const double min_relative_shift = 1e-60;
    return min_relative_shift * loo->spectrum->range.max;
}

static inline double pr_loo_compute_shift(const pr_loo_problem *loo, double lambda, double unit)
{
    return pr_max_double(lambda * unit, pr_loo_get_shift_floor(loo));
}

#endif
