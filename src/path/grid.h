/* Default grids. Their ranges are on the solvers' scale of lambda. */
#ifndef PR_GRID_H
#define PR_GRID_H

#include "direct/spectrum.h"
#include "path/path.h"
#include "path/settings.h"
#include "solver/iterate.h"

typedef struct pr_lambda_range {
    double max, min;
} pr_lambda_range;

/* The user's lambdas are the solvers' divided by `unit`. */
penreg_status pr_build_default_grid(pr_target_path *target_path, const penreg_options *options,
                                    pr_lambda_range range, double unit);

/* With an L1 term, after pr_compute_lambda_max(). The Hessian is `curvature` times the Gram matrix,
 * in the L2 term's unit. */
pr_lambda_range pr_get_l1_range(const pr_iterate *iterate, int64_t rows, double l1_ratio,
                                double lambda_max, double curvature);

/* For ridge, from the largest eigenvalue and the smallest nonzero one, which is 0 if there is none.
 */
pr_lambda_range pr_compute_ridge_range(const pr_penalty *penalty, double weight,
                                       double max_eigenvalue, double min_eigenvalue);
pr_lambda_range pr_get_ridge_range(const pr_spectrum *spectrum);

#endif
