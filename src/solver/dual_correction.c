#include "solver/dual_correction.h"

double pr_bound_null_space_decrease(const pr_iterate *iterate, pr_index_list cols)
{
    const pr_loss *loss = iterate->loss;
    if (loss->has_residual) return 0;
    if (!loss->has_only_moments)
        return pr_square(loss->gradient_error_bound / PR_MIN_HIDDEN_SINGULAR_VALUE) / loss->weight /
               2;
    /* With moments alone, a dependence among unpenalized columns is taken as exact. A penalty
     * bounds the gain of each column, as in the scaled dual point. */
    const double squared_error = pr_square(loss->gradient_error_bound);
    const bool is_resolved = loss->cancellation <= PR_MAX_CANCELLATION &&
                             loss->value >= PR_MIN_DEPENDENT_OBJECTIVE_RATIO * loss->null_value;
    double gain = is_resolved ? 0 : INFINITY;
    for (int64_t k = 0; k < cols.count; k++) {
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, cols.data[k]);
        if (pr_is_unpenalized(term)) continue;
        gain += fmin(squared_error / term.l2, squared_error / term.l1 / term.l1 * loss->value);
    }
    return gain;
}

/* The Newton step on the basis, which ignores the bounds, in the order of cols. */
static void compute_newton_step(const pr_iterate *iterate, const pr_basis *basis,
                                pr_index_list cols, double *step)
{
    double *by_column = iterate->workspace.values;
    const pr_index_list independent = basis->factor.cols;
    for (int64_t k = 0; k < independent.count; k++) {
        const int64_t j = independent.data[k];
        step[k] = pr_compute_reduced_gradient(pr_get_scalar_penalty(iterate, j), iterate->theta[j],
                                              iterate->theta[j], iterate->neg_gradient[j]);
    }
    if (independent.count > 0) pr_cholesky_solve(&basis->factor, step);
    for (int64_t k = 0; k < basis->dependent.count; k++)
        by_column[basis->dependent.data[k]] = 0;
    pr_scatter(step, independent, by_column);
    pr_gather(by_column, cols, step);
}

/* Columns that depend on the basis must become feasible with it. A penalty could have a slope along
 * the dependence, and a Gram matrix may have lost a direction that has one. */
static bool corrects_dependent_columns(const pr_iterate *iterate, const pr_basis *basis,
                                       pr_index_list cols, const double *step)
{
    if (basis->dependent.count == 0) return true;
    double *gradient_change = iterate->workspace.values;
    iterate->loss->ops.apply_hessian(iterate->loss, cols, step, gradient_change);
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        if (!pr_is_unpenalized(pr_get_scalar_penalty(iterate, j))) return false;
        if (!basis->factor.is_member[j] &&
            fabs(iterate->neg_gradient[j] - gradient_change[k]) >
                basis->amplification[j] * iterate->loss->gradient_error_bound)
            return false;
    }
    return true;
}

penreg_status pr_correct_dual_point(pr_iterate *iterate, pr_index_list cols,
                                    pr_correction_effect *out)
{
    pr_loss *loss = iterate->loss;
    pr_basis *basis = NULL;
    PR_TRY(pr_get_basis(iterate, &basis));
    double *shifts = iterate->workspace.values;
    for (int64_t k = 0; k < cols.count; k++)
        shifts[cols.data[k]] = pr_get_scalar_penalty(iterate, cols.data[k]).l2;
    loss->ops.update_column_curvature(loss, cols);
    PR_TRY(pr_basis_select(basis, cols, shifts));

    double *step =
        basis->deflation.direction; /* Workspace: the selection has made its last deflation. */
    compute_newton_step(iterate, basis, cols, step);
    out->penalty_gap = 0;
    for (int64_t k = 0; k < cols.count; k++)
        out->penalty_gap += pr_get_scalar_penalty(iterate, cols.data[k]).l2 * step[k] * step[k];
    if (basis->pivot_error > PR_MAX_PIVOT_ERROR ||
        !corrects_dependent_columns(iterate, basis, cols, step))
        out->penalty_gap = INFINITY;
    if (basis->dependent.count > 0) out->penalty_gap += pr_bound_null_space_decrease(iterate, cols);

    double curvature = 0;
    PR_TRY(loss->ops.set_direction(loss, cols, step, &curvature));
    const pr_dual_correction correction = loss->ops.measure_correction(loss, curvature);
    out->loss_gap = PR_CORRECTION_SAFETY_FACTOR * correction.loss_gap;
    out->gradient_change = PR_CORRECTION_SAFETY_FACTOR * correction.gradient_change;
    return PENREG_OK;
}
