/* The textbook algorithm (Friedman, Hastie and Tibshirani, 2010). For column z_j and residual r:
 *
 *     u       = z_j'r + |z_j|^2 theta_j                    the fit to the partial residual
 *     theta_j = sign(u) max(|u| - l1, 0) / (|z_j|^2 + l2)  soft-thresholding, clamped to the bounds
 *     r      -= z_j (change of theta_j)                    the residual update
 *
 * On dense columns the first line is a BLAS ddot and the last a daxpy. */
#include "solver/coordinate_descent.h"

#include "solver/tuning.h"

double pr_run_coordinate_sweep(pr_iterate *iterate, pr_index_list cols)
{
    assert(pr_is_residual_current(iterate));
    pr_loss *loss = iterate->loss;
    double max_decrease = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
        const double curvature = loss->curvature[j];
        const double old_theta = iterate->theta[j];
        const double u = loss->ops.get_neg_gradient(loss, j) + curvature * old_theta;
        const double new_theta = pr_apply_prox(term, curvature, u); /* Soft-thresholding. */
        if (new_theta == old_theta) continue;
        iterate->theta[j] = new_theta;
        loss->ops.update_coordinate(loss, j, new_theta - old_theta); /* The residual update. */
        max_decrease =
            pr_max_double(max_decrease, curvature * pr_square(new_theta - old_theta) / 2);
    }
    iterate->phase = PR_TRACKED;
    iterate->iterations++;
    iterate->cost += 2 * loss->ops.estimate_pass_cost(loss, cols);
    return max_decrease;
}

void pr_run_coordinate_descent(pr_iterate *iterate, int64_t max_iterations)
{
    const pr_index_list cols = pr_get_optimized_set(iterate);
    const double min_decrease = PR_MIN_SWEEP_DECREASE * pr_run_coordinate_sweep(iterate, cols);
    pr_index_list free_set = {iterate->workspace.indices, 0};
    for (int64_t k = 0; k < cols.count; k++)
        if (pr_is_column_free(iterate, cols.data[k])) pr_append(&free_set, cols.data[k]);
    for (int sweep = 1; sweep < PR_MAX_INNER_SWEEPS && iterate->iterations < max_iterations;
         sweep++)
        if (pr_run_coordinate_sweep(iterate, free_set) <= min_decrease) break;
}
