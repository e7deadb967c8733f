#include "solver/active_set_newton.h"

#include "linalg/ratio_test.h"
#include "solver/tuning.h"

penreg_status pr_newton_init(pr_active_set_newton *newton, pr_iterate *iterate, pr_cholesky *factor)
{
    const int64_t capacity = pr_min(iterate->penalty->used.count, PR_MAX_FACTOR_ORDER);
    *newton = (pr_active_set_newton){.iterate = iterate,
                                     .factor = factor,
                                     .is_leaving = PR_ALLOC(iterate->arena, bool, capacity)};
    double **arrays[] = {
        &newton->diagonal_correction,  &newton->low,          &newton->high,
        &newton->reduced_neg_gradient, &newton->step,         &newton->hessian_step,
        &newton->workspace[0],         &newton->workspace[1], &newton->workspace[2],
        &newton->workspace[3]};
    const int64_t count = sizeof arrays / sizeof *arrays;
    const pr_matrix_view all =
        pr_allocate_matrix(iterate->arena, pr_ceil_div(capacity, 8) * 8, count);
    PR_TRY(iterate->arena->status);
    for (int64_t k = 0; k < count; k++)
        *arrays[k] = pr_get_column(all, k);
    return PENREG_OK;
}

static void set_orthants(pr_active_set_newton *newton, const double *predicted_gradient)
{
    const pr_iterate *iterate = newton->iterate;
    newton->cols = newton->factor->cols;
    newton->is_exact = true;
    newton->product_count = 0;
    for (int64_t k = 0; k < newton->cols.count; k++) {
        const int64_t j = newton->cols.data[k];
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
        const double theta = iterate->theta[j];
        const double sign = theta != 0 ? theta : predicted_gradient[j];
        const pr_orthant_interval interval = pr_get_orthant_interval(term, sign);
        newton->low[k] = interval.low;
        newton->high[k] = interval.high;
        newton->reduced_neg_gradient[k] =
            pr_compute_reduced_gradient(term, theta, sign, iterate->neg_gradient[j]);
        newton->diagonal_correction[k] = term.l2 - newton->factor->shift[j];
        newton->is_exact &= newton->diagonal_correction[k] == 0;
    }
}

static const pr_kernels *get_kernels(const pr_active_set_newton *newton)
{
    return newton->iterate->loss->exec->kernels;
}

static double dot(const pr_active_set_newton *newton, const double *x, const double *y)
{
    return get_kernels(newton)->dot(newton->cols.count, x, y);
}

static void axpy(const pr_active_set_newton *newton, double a, const double *x, double *y)
{
    get_kernels(newton)->axpy(newton->cols.count, a, NULL, x, y);
}

static double get_max_abs(const pr_active_set_newton *newton, const double *x)
{
    return get_kernels(newton)->compute_sums(newton->cols.count, NULL, x, 0).max_abs;
}

/* out = H v. `factored_product` is M v for the factored matrix M, or NULL if that has to be
 * computed. */
static void apply_hessian(pr_active_set_newton *newton, const double *v,
                          const double *factored_product, double *out)
{
    newton->product_count += !factored_product;
    pr_copy(newton->cols.count, factored_product ? factored_product : v, out);
    if (!factored_product) pr_cholesky_multiply(newton->factor, out);
    get_kernels(newton)->axpy(newton->cols.count, 1, newton->diagonal_correction, v, out);
}

static void apply_inverse(pr_active_set_newton *newton, const double *v, double *out)
{
    pr_copy(newton->cols.count, v, out);
    pr_cholesky_solve(newton->factor, out);
    newton->product_count++;
}

/* The fraction of the step at which entry k reaches an end of its interval, or infinity. */
static double get_breakpoint(const pr_active_set_newton *newton, int64_t k)
{
    return pr_get_crossing(newton->iterate->theta[newton->cols.data[k]], newton->step[k],
                           newton->low[k], newton->high[k]);
}

static int64_t count_crossings(const pr_active_set_newton *newton, double *min_breakpoint)
{
    int64_t count = 0;
    *min_breakpoint = 1;
    for (int64_t k = 0; k < newton->cols.count; k++) {
        const double fraction = get_breakpoint(newton, k);
        count += fraction < INFINITY;
        *min_breakpoint = pr_min_double(*min_breakpoint, fraction);
    }
    return count;
}

static bool is_step_infeasible(const pr_active_set_newton *newton)
{
    double min_breakpoint = 1;
    return count_crossings(newton, &min_breakpoint) > 0;
}

/* Preconditioned conjugate gradients, until the residual has shrunk by forcing_term or the step is
 * clearly infeasible. The outdated factored matrix M is the preconditioner. M times each direction
 * follows from the same recurrence as the direction, so an iteration costs one solve and never
 * touches the rows. */
static penreg_status run_pcg(pr_active_set_newton *newton, double forcing_term)
{
    const int64_t m = newton->cols.count;
    const pr_loss *loss = newton->iterate->loss;
    double *residual = newton->workspace[0];
    double *direction = newton->workspace[1];
    double *factored_direction = newton->workspace[2];
    double *workspace = newton->workspace[3];

    const double initial_residual = get_max_abs(newton, newton->reduced_neg_gradient);
    pr_copy(m, newton->reduced_neg_gradient, residual);
    pr_fill(m, 0, newton->step);
    pr_fill(m, 0, direction);
    pr_fill(m, 0, factored_direction);
    double last_squared_norm = INFINITY;
    for (int iteration = 1; iteration <= PR_MAX_CG_ITERATIONS; iteration++) {
        apply_inverse(newton, residual, workspace);
        const double squared_norm = dot(newton, residual, workspace);
        get_kernels(newton)->scale(m, squared_norm / last_squared_norm, NULL, direction, 0,
                                   direction);
        axpy(newton, 1, workspace, direction);
        get_kernels(newton)->scale(m, squared_norm / last_squared_norm, NULL, factored_direction, 0,
                                   factored_direction);
        axpy(newton, 1, residual, factored_direction);
        last_squared_norm = squared_norm;
        apply_hessian(newton, direction, factored_direction, workspace);
        const double length = squared_norm / dot(newton, direction, workspace);
        if (!(length > 0 && length < PR_MAX_STEP_LENGTH)) break;
        axpy(newton, length, direction, newton->step);
        axpy(newton, -length, workspace, residual);
        PR_TRY(pr_report_progress(loss->exec, 0, (double)(m * m)));
        const double max_residual = get_max_abs(newton, residual);
        if (max_residual <=
            pr_max_double(forcing_term * initial_residual,
                          PR_LINEAR_SOLVE_ERROR_FRACTION * loss->gradient_error_bound))
            break;
        const bool is_direction_reliable =
            max_residual <= PR_RELIABLE_RESIDUAL_RATIO * initial_residual ||
            iteration >= PR_MAX_INFEASIBLE_ITERATIONS;
        if (is_direction_reliable && is_step_infeasible(newton)) break;
    }
    pr_copy(m, newton->reduced_neg_gradient, newton->hessian_step);
    axpy(newton, -1, residual, newton->hessian_step);
    return PENREG_OK;
}

/* Entry k of theta after a fraction of the step, projected on its interval. */
static double get_projected_point(const pr_active_set_newton *newton, int64_t k, double fraction)
{
    if (get_breakpoint(newton, k) <= fraction)
        return pr_get_blocking_end(newton->step[k], newton->low[k], newton->high[k]);
    const double theta = newton->iterate->theta[newton->cols.data[k]];
    return pr_clamp(theta + fraction * newton->step[k], newton->low[k], newton->high[k]);
}

static void take_step(pr_active_set_newton *newton, double fraction)
{
    for (int64_t k = 0; k < newton->cols.count; k++) {
        newton->is_leaving[k] = get_breakpoint(newton, k) <= fraction;
        newton->iterate->theta[newton->cols.data[k]] = get_projected_point(newton, k, fraction);
    }
}

/* Going past the first breakpoint removes many columns at once. It is done if it gains more. */
static bool search_projected(pr_active_set_newton *newton, double min_breakpoint)
{
    const double safe_decrease =
        min_breakpoint * (dot(newton, newton->reduced_neg_gradient, newton->step) -
                          min_breakpoint * dot(newton, newton->step, newton->hessian_step) / 2);
    double *projected_step = newton->workspace[0];
    double *hessian_product = newton->workspace[1];
    for (int64_t k = 0; k < newton->cols.count; k++)
        projected_step[k] =
            get_projected_point(newton, k, 1) - newton->iterate->theta[newton->cols.data[k]];
    apply_hessian(newton, projected_step, NULL, hessian_product);
    if (!(dot(newton, newton->reduced_neg_gradient, projected_step) -
              dot(newton, projected_step, hessian_product) / 2 >
          safe_decrease))
        return false;
    take_step(newton, 1);
    axpy(newton, -1, hessian_product, newton->reduced_neg_gradient);
    return true;
}

/* Returns whether a column has reached an end. */
static bool take_feasible_step(pr_active_set_newton *newton)
{
    double min_breakpoint = 1;
    const int64_t crossings = count_crossings(newton, &min_breakpoint);
    const bool needs_search = crossings > 1 && min_breakpoint > 0 && min_breakpoint < 1;
    if (!needs_search || !search_projected(newton, min_breakpoint)) {
        take_step(newton, min_breakpoint);
        axpy(newton, -min_breakpoint, newton->hessian_step, newton->reduced_neg_gradient);
    }
    return crossings > 0;
}

static void remove_leaving_columns(pr_active_set_newton *newton)
{
    double *arrays[] = {newton->diagonal_correction, newton->low, newton->high,
                        newton->reduced_neg_gradient};
    for (size_t a = 0; a < sizeof arrays / sizeof *arrays; a++)
        for (int64_t k = 0, kept_count = 0; k < newton->cols.count; k++) {
            arrays[a][kept_count] = arrays[a][k];
            kept_count += !newton->is_leaving[k];
        }
    pr_cholesky_remove_columns(newton->factor, newton->is_leaving);
    newton->cols = newton->factor->cols;
}

penreg_status pr_newton_minimize(pr_active_set_newton *newton, const double *predicted_gradient,
                                 double forcing_term)
{
    assert(newton->iterate->phase == PR_ACCEPTED);
    set_orthants(newton, predicted_gradient);
    newton->iterate->phase = PR_MOVED;
    const double target = forcing_term * get_max_abs(newton, newton->reduced_neg_gradient);
    while (newton->cols.count > 0) {
        if (newton->is_exact) {
            apply_inverse(newton, newton->reduced_neg_gradient, newton->step);
            pr_copy(newton->cols.count, newton->reduced_neg_gradient, newton->hessian_step);
        } else {
            PR_TRY(run_pcg(newton, target / get_max_abs(newton, newton->reduced_neg_gradient)));
        }
        if (!isfinite(dot(newton, newton->step, newton->hessian_step))) break;
        if (!take_feasible_step(newton)) break;
        remove_leaving_columns(newton);
        PR_TRY(pr_report_progress(newton->iterate->loss->exec, 0,
                                  2 * pr_square((double)newton->cols.count)));
    }
    return PENREG_OK;
}
