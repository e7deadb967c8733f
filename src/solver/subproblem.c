#include "solver/subproblem.h"

#include "solver/dual_correction.h"
#include "solver/exact_active_set.h"
#include "solver/projected_cg.h"
#include "solver/tuning.h"

static double get_violation(const pr_subproblem *problem, int64_t j)
{
    return pr_get_column_violation(problem->iterate, problem->iterate->neg_gradient, j);
}

/* The largest ratio of a violation to its tolerance. */
static double get_max_violation_ratio(const pr_subproblem *problem)
{
    double ratio = 0;
    for (int64_t k = 0; k < problem->cols.count; k++) {
        const int64_t j = problem->cols.data[k];
        ratio = pr_max_double(ratio,
                              fabs(get_violation(problem, j)) / (problem->tolerance[j] + DBL_MIN));
    }
    return ratio;
}

/* The errors of conjugate gradients spread over all columns, so each gets the largest tolerance. */
static penreg_status solve_by_cg(pr_subproblem *problem, bool *is_solved)
{
    const pr_index_list cols = problem->cols;
    double tolerance = 0;
    for (int64_t k = 0; k < cols.count; k++)
        tolerance = pr_max_double(tolerance, problem->tolerance[cols.data[k]]);
    for (int64_t k = 0; k < cols.count; k++)
        problem->tolerance[cols.data[k]] = tolerance;
    problem->assumes_null_direction = true;
    const pr_cg_limits limits = {.max_cost = INFINITY, .gradient_error = tolerance};
    double last_ratio = INFINITY;
    for (;;) { /* The ratio halves in each pass. */
        PR_TRY(pr_update_subproblem_gradient(problem));
        const double ratio = get_max_violation_ratio(problem);
        *is_solved = ratio <= 1;
        if (*is_solved || !(ratio < last_ratio / 2)) return PENREG_OK;
        last_ratio = ratio;
        bool projection_failed = false;
        PR_TRY(pr_run_projected_cg(problem->iterate, cols, limits, &projection_failed));
    }
}

static penreg_status solve_on_optimized_set(pr_subproblem *problem, bool *is_solved)
{
    const double basis_cost = pr_estimate_selection_cost(problem->iterate, problem->free_set);
    const double pass_cost = problem->loss->ops.estimate_pass_cost(problem->loss, problem->cols);
    if (basis_cost > PR_NEGLIGIBLE_BASIS_COST + PR_EXACT_CG_PASS_ESTIMATE * pass_cost) {
        PR_TRY(solve_by_cg(problem, is_solved));
        if (*is_solved || basis_cost == INFINITY) return PENREG_OK;
        pr_prepare_subproblem(problem);
    }
    return pr_solve_by_active_set(problem, is_solved);
}

/* For a likelihood, the dual point may have left its domain. It is still feasible if clamping it
 * changes the gradient by no more than rounding error. */
static penreg_status check_dual_domain(pr_subproblem *problem, bool *is_feasible)
{
    problem->loss->ops.clamp_residual(problem->loss);
    PR_TRY(pr_update_subproblem_gradient(problem));
    *is_feasible = get_max_violation_ratio(problem) <= PR_MAX_CLAMPED_VIOLATION_RATIO;
    return PENREG_OK;
}

/* The duality gap between the accepted point and the final residual: the Bregman divergences of the
 * loss and of the penalty along the step. A likelihood's is at most twice its quadratic model's.
 * The violations that remain count in full over the length of the step. */
static penreg_status bound_excess(pr_subproblem *problem, double *out)
{
    const pr_iterate *iterate = problem->iterate;
    pr_loss *loss = problem->loss;
    double penalty_gap = 0;
    for (int64_t k = 0; k < problem->cols.count; k++) {
        const int64_t j = problem->cols.data[k];
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
        const double from = iterate->accepted_theta[j];
        const double to = iterate->theta[j];
        const double violation = get_violation(problem, j);
        const double l1_subgradient = iterate->neg_gradient[j] - violation - term.l2 * to;
        const double step = problem->direction[k] = to - from;
        penalty_gap += fabs(term.l1 * (fabs(from) - fabs(to)) + l1_subgradient * step) +
                       fabs(violation * step) + term.l2 * step * step / 2;
    }
    double curvature = 0;
    PR_TRY(loss->ops.set_direction(loss, problem->cols, problem->direction, &curvature));
    const double loss_gap = pr_max_double(0, loss->is_quadratic ? curvature / 2 : curvature);
    *out = pr_square(sqrt(loss_gap) + sqrt(loss->intercept_error) + problem->newton_decrement) +
           penalty_gap;
    if (problem->assumes_null_direction)
        *out += pr_bound_null_space_decrease(iterate, problem->cols);
    return PENREG_OK;
}

/* Rounding the terms of Z theta by e moves the loss by r'e + |e|^2 / 2. */
static double bound_objective_error(const pr_subproblem *problem)
{
    const pr_loss *loss = problem->loss;
    double first_order = 0;
    double norm = 0;
    for (int64_t k = 0; k < problem->cols.count; k++) {
        const int64_t j = problem->cols.data[k];
        const double theta = fabs(problem->iterate->theta[j]);
        first_order += theta * problem->error[j].product / 2;
        norm += theta * sqrt(loss->ops.get_column_precision(loss, j).squared_norm);
    }
    return loss->min_value_error + first_order + pr_square(DBL_EPSILON * norm);
}

static penreg_status solve_with_screening(pr_subproblem *problem, pr_screener *screener,
                                          bool checks_dual_domain, pr_certificate *out)
{
    pr_prepare_subproblem(problem);
    *out = (pr_certificate){INFINITY, bound_objective_error(problem)};
    for (;;) { /* The working set grows in each pass. */
        bool is_solved = false;
        PR_TRY(solve_on_optimized_set(problem, &is_solved));
        if (is_solved && checks_dual_domain && !problem->loss->is_quadratic)
            PR_TRY(check_dual_domain(problem, &is_solved));
        if (!is_solved) return PENREG_OK;
        bool has_violator = false;
        PR_TRY(pr_screen_columns(screener, PR_ADMIT_ONLY_VIOLATORS, &has_violator));
        if (!has_violator) return bound_excess(problem, &out->excess);
        pr_prepare_subproblem(problem);
    }
}

penreg_status pr_solve_subproblem(pr_iterate *iterate, pr_screener *screener,
                                  bool checks_dual_domain, pr_certificate *out)
{
    assert(iterate->phase == PR_ACCEPTED);
    pr_arena arena = {0};
    pr_subproblem problem;
    penreg_status status = pr_subproblem_init(&problem, &arena, iterate);
    if (!status) status = solve_with_screening(&problem, screener, checks_dual_domain, out);
    iterate->phase = PR_MOVED;
    return pr_destroy_and_return(&arena, status);
}
