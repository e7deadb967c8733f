#include "solver/solver.h"

#include "solver/degeneracy.h"
#include "solver/path_predictor.h"
#include "solver/screening.h"
#include "solver/step_selector.h"
#include "solver/subproblem.h"
#include "solver/termination.h"
#include "solver/tuning.h"

/* One run of the outer loop. */
typedef struct outer_loop {
    pr_convergence_monitor monitor;
    double admit_ratio; /* The fraction of its L1 threshold at which an outside column enters. */
    const double *predicted_gradient; /* For the next step. */
} outer_loop;

/* Between the line search and acceptance. */
static penreg_status check_for_separation(const pr_solver *solver, pr_convergence_monitor *monitor)
{
    if (!solver->settings.detects_separation) return PENREG_OK;
    return pr_detect_recession(&solver->iterate, &solver->settings.recession_test, &monitor->steps);
}

static penreg_status take_outer_step(pr_solver *solver, outer_loop *loop)
{
    pr_iterate *iterate = &solver->iterate;
    pr_convergence_monitor *monitor = &loop->monitor;
    /* Stalls 2, 6 and 10 switch the method, so the usual one gets the first and the last attempt.
     */
    const pr_outer_iteration iteration = {
        .predicted_gradient = loop->predicted_gradient,
        .required_gap_ratio = monitor->criteria.tol / monitor->current.gap,
        .max_kkt_violation = monitor->current.max_kkt_violation,
        .is_first = monitor->step_count == 0,
        .gap_ratio = monitor->current.gap / monitor->last_gap,
        .needs_current_hessian = solver->settings.detects_separation,
        .is_stalled = monitor->stall_count % PR_STALL_PERIOD == PR_STALL_PERIOD / 2};
    pr_record_step(monitor);
    loop->predicted_gradient = iterate->neg_gradient;
    PR_TRY(pr_take_step(solver->step_selector, &iteration));
    if (pr_search_line(iterate, 0)) pr_invalidate_hessian(solver->step_selector);
    PR_TRY(check_for_separation(solver, monitor));
    PR_TRY(pr_accept_iterate(iterate));
    const double cost = iterate->cost;
    iterate->cost = 0;
    solver->cost_at_lambda += cost;
    return pr_report_progress(iterate->loss->exec, 0, cost);
}

/* After one step the gradient is close to its final value. A column that entered only at the end
 * would restart the convergence of CG, and an inactive one costs a little in every iteration. */
static penreg_status update_working_set(pr_solver *solver, double admit_ratio)
{
    const double ratio = 1 - PR_REMAINING_MARGIN * (1 - admit_ratio);
    bool has_violator = false;
    pr_evict_inactive(solver->screener, ratio);
    return pr_screen_columns(solver->screener, ratio, &has_violator);
}

static penreg_status take_inexact_steps(pr_solver *solver, outer_loop *loop)
{
    pr_iterate *iterate = &solver->iterate;
    pr_convergence_monitor *monitor = &loop->monitor;
    for (int iteration = 0;; iteration++) {
        PR_TRY(pr_measure_optimality(monitor, iterate, monitor->criteria.tol));
        if (pr_should_continue(monitor, iterate)) {
            if (iteration == 1 && pr_uses_matrix_free_steps(solver->step_selector))
                PR_TRY(update_working_set(solver, loop->admit_ratio));
            PR_TRY(take_outer_step(solver, loop));
            continue;
        }
        bool has_violator = false;
        PR_TRY(pr_screen_columns(solver->screener, loop->admit_ratio, &has_violator));
        if (!has_violator) return PENREG_OK;
        loop->predicted_gradient = iterate->neg_gradient;
        pr_restart_monitor(monitor);
    }
}

/* Solve the subproblem at the accepted point, which yields a step and a bound for that point. */
static penreg_status compute_exact_step(pr_solver *solver, pr_convergence_monitor *monitor)
{
    pr_certificate certificate;
    pr_update_hessian(solver->step_selector);
    PR_TRY(pr_solve_subproblem(&solver->iterate, solver->screener,
                               !solver->settings.detects_separation, &certificate));
    pr_record_certificate(monitor, &solver->iterate, &certificate);
    return PENREG_OK;
}

/* A certificate is for the point before the step, so the last step is discarded. With descent_only,
 * every step is. */
static penreg_status take_exact_steps(pr_solver *solver, pr_convergence_monitor *monitor)
{
    pr_iterate *iterate = &solver->iterate;
    const bool detects_separation = solver->settings.detects_separation;
    double predictor_step = 0;
    pr_restart_monitor(monitor);
    for (;;) {
        PR_TRY(compute_exact_step(solver, monitor));
        if ((!detects_separation && pr_is_converged(monitor, iterate)) ||
            solver->settings.descent_only || !pr_needs_exact_step(monitor, iterate, predictor_step))
            break;
        pr_search_line(iterate, 0);
        PR_TRY(check_for_separation(solver, monitor));
        predictor_step = iterate->loss->ops.measure_predictor_step(iterate->loss).max_abs;
        PR_TRY(pr_accept_iterate(iterate));
        iterate->iterations++;
        monitor->current.objective = monitor->current.excess = pr_compute_objective(iterate);
        if (detects_separation && pr_is_converged(monitor, iterate)) return PENREG_OK;
    }
    pr_backtrack(iterate, 0);
    pr_evaluate_iterate(iterate);
    return pr_accept_iterate(iterate);
}

static penreg_status run_outer_loop(pr_solver *solver, const pr_solve_params *params,
                                    double admit_ratio, const double *predicted_gradient,
                                    pr_solve_info *out)
{
    pr_iterate *iterate = &solver->iterate;
    const pr_solver_settings *settings = &solver->settings;
    const pr_stopping_criteria criteria = {.tol = params->tol,
                                           .max_iterations = settings->max_iterations,
                                           .descent_only = settings->descent_only,
                                           .detects_separation = settings->detects_separation};
    outer_loop loop = {pr_create_monitor(&criteria), admit_ratio, predicted_gradient};
    pr_convergence_monitor *monitor = &loop.monitor;
    PR_TRY(take_inexact_steps(solver, &loop));
    if (!params->is_intermediate && !pr_is_converged(monitor, iterate)) {
        if (monitor->current.gap > params->tol) /* The bound is not yet as tight as it can be. */
            PR_TRY(pr_measure_optimality(monitor, iterate, INFINITY));
        if (!pr_is_converged(monitor, iterate) && pr_can_converge(monitor, iterate))
            PR_TRY(take_exact_steps(solver, monitor));
    }
    *out = (pr_solve_info){.gap = pr_get_certified_gap(monitor, iterate),
                           .iterations = iterate->iterations,
                           .converged = pr_is_converged(monitor, iterate)};
    return out->converged ? PENREG_OK
                          : pr_detect_divergence(&settings->recession_test, &monitor->steps);
}

/* The move to the minimum norm changes the fit by rounding errors, so the gap is measured again. */
static penreg_status resolve_degeneracy(pr_solver *solver, const pr_solve_params *params,
                                        double admit_ratio, pr_solve_info *out)
{
    pr_iterate *iterate = &solver->iterate;
    bool has_moved = false;
    PR_TRY(pr_move_to_min_norm(iterate, &has_moved));
    if (has_moved) {
        pr_search_line(iterate, DBL_EPSILON * iterate->loss->null_value);
        PR_TRY(pr_accept_iterate(iterate));
        PR_TRY(run_outer_loop(solver, params, admit_ratio, iterate->neg_gradient, out));
    }
    if (iterate->penalty->has_l2 && params->lambda > 0) return PENREG_OK;
    const double max_cost =
        PR_NEGLIGIBLE_RANK_COST + PR_RANK_COST_FRACTION * solver->cost_at_lambda;
    return pr_compute_rank(iterate, pr_get_step_factor(solver->step_selector), max_cost,
                           &out->has_rank, &out->rank);
}

/* The working set gains the support of the initial point, and at lambda = 0 every column. */
static penreg_status apply_warm_start(pr_iterate *iterate, const double *initial_point)
{
    const pr_index_list used = iterate->penalty->used;
    for (int64_t k = 0; k < used.count; k++)
        iterate->is_working[used.data[k]] |=
            iterate->strength.lambda == 0 || (initial_point && initial_point[used.data[k]] != 0);
    pr_rebuild_working_set(iterate);
    PR_TRY(pr_update_gradient(iterate, iterate->working_set));
    if (!initial_point) return PENREG_OK;
    for (int64_t k = 0; k < iterate->working_set.count; k++) {
        const int64_t j = iterate->working_set.data[k];
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
        iterate->theta[j] = pr_clamp(initial_point[j], term.lower, term.upper);
    }
    iterate->phase = PR_MOVED;
    return PENREG_OK;
}

/* An exact Newton step needs only the right active set, which the predicted gradient selects. Any
 * other step gains from a better starting point. */
static penreg_status predict_solution(pr_solver *solver, const double *initial_point,
                                      const double **predicted_gradient)
{
    pr_iterate *iterate = &solver->iterate;
    *predicted_gradient = iterate->neg_gradient;
    if (initial_point || iterate->strength.lambda == 0)
        PR_TRY(apply_warm_start(iterate, initial_point));
    else if (pr_needs_extrapolation(solver->step_selector))
        pr_extrapolate_theta(solver->path_predictor, iterate);
    else
        *predicted_gradient = pr_predict_gradient(solver->path_predictor, iterate);
    if (iterate->phase == PR_ACCEPTED) return PENREG_OK;
    pr_search_line(iterate, 0);
    return pr_accept_iterate(iterate);
}

penreg_status pr_solve_at_lambda(pr_solver *solver, const pr_solve_params *params,
                                 pr_solve_info *out)
{
    pr_iterate *iterate = &solver->iterate;
    assert(iterate->phase == PR_ACCEPTED);
    iterate->strength.lambda = params->lambda;
    iterate->iterations = 0;
    solver->cost_at_lambda = 0;
    const double lambda_decrease =
        params->lambda > 0 ? 1 - params->next_lambda / params->lambda : 0;
    const double admit_ratio =
        pr_clamp(1 - PR_GRADIENT_SLOPE_BOUND * lambda_decrease, PR_MIN_ADMIT_RATIO, 1);
    const double *predicted_gradient = NULL;
    PR_TRY(predict_solution(solver, params->initial_point, &predicted_gradient));
    PR_TRY(run_outer_loop(solver, params, admit_ratio, predicted_gradient, out));
    if (!params->is_intermediate) PR_TRY(resolve_degeneracy(solver, params, admit_ratio, out));
    pr_update_cost_model(solver->step_selector);
    pr_evict_inactive(solver->screener, admit_ratio - lambda_decrease);
    pr_record_solution(solver->path_predictor, iterate);
    return PENREG_OK;
}

penreg_status pr_solver_init(pr_solver *solver, pr_arena *arena, pr_loss *loss,
                             const pr_representation *representation, const pr_penalty *penalty,
                             const pr_solver_settings *settings)
{
    *solver = (pr_solver){.settings = *settings};
    pr_iterate *iterate = &solver->iterate;
    PR_TRY(pr_iterate_init(iterate, arena, loss, penalty, settings->l2_unit));
    PR_TRY(pr_path_predictor_create(arena, penalty->cols, &solver->path_predictor));
    PR_TRY(pr_screener_create(iterate, representation, &solver->screener));
    const pr_step_settings step_settings = {.max_iterations = settings->max_iterations,
                                            .descent_only = settings->descent_only,
                                            .is_screened = pr_is_screened(iterate)};
    return pr_step_selector_create(iterate, &step_settings, &solver->step_selector);
}

penreg_status pr_fit_null_model(pr_solver *solver, pr_solve_info *out)
{
    pr_iterate *iterate = &solver->iterate;
    PR_TRY(iterate->loss->ops.load_columns(iterate->loss, iterate->working_set));
    pr_evaluate_iterate(iterate);
    PR_TRY(pr_accept_iterate(iterate));
    *out = (pr_solve_info){.converged = true};
    const bool has_unpenalized = iterate->penalty->unpenalized.count > 0;
    if (!has_unpenalized && iterate->loss->is_quadratic) return PENREG_OK;
    const double tol_ratio = solver->settings.detects_separation ? 1 : PR_NULL_FIT_TOL_RATIO;
    /* An intercept alone has a unique, well-conditioned optimum, and needs no certificate. */
    const pr_solve_params params = {.tol = tol_ratio * solver->settings.tol,
                                    .is_intermediate = !has_unpenalized};
    iterate->is_null_fit = true;
    PR_TRY(run_outer_loop(solver, &params, PR_ADMIT_ONLY_VIOLATORS, iterate->neg_gradient, out));
    iterate->is_null_fit = false;
    return PENREG_OK;
}

/* The error of a gradient entry in the null fit: rounding, and the inexactness of that fit. */
static double bound_null_gradient_error(const pr_iterate *iterate)
{
    const pr_index_list unpenalized = iterate->penalty->unpenalized;
    const double rounding_error = iterate->loss->gradient_error_bound;
    double max_violation = 0;
    for (int64_t k = 0; k < unpenalized.count; k++)
        max_violation = pr_max_double(
            max_violation,
            fabs(pr_get_column_violation(iterate, iterate->neg_gradient, unpenalized.data[k])));
    return pr_clamp(PR_NULL_FIT_VIOLATION_FACTOR * max_violation, rounding_error,
                    PR_MAX_NULL_FIT_ERROR_FACTOR * rounding_error);
}

penreg_status pr_compute_lambda_max(pr_solver *solver, double *out)
{
    const pr_iterate *iterate = &solver->iterate;
    assert(iterate->strength.lambda == 0); /* So the violations are those of the loss alone. */
    PR_TRY(pr_add_max_violator(solver->screener));
    const double error = bound_null_gradient_error(iterate);
    const pr_penalty_strength unit = {1, iterate->strength.l2_unit};
    *out = 0;
    for (int64_t k = 0; k < iterate->working_set.count; k++) {
        const int64_t j = iterate->working_set.data[k];
        const pr_scalar_penalty term = pr_get_column_penalty(iterate->penalty, unit, j);
        const double violation = fabs(pr_get_column_violation(iterate, iterate->neg_gradient, j));
        if (term.l1 > 0 && violation > error)
            *out = pr_max_double(*out, violation / (term.l1 + term.l2 * fabs(iterate->theta[j])));
    }
    return PENREG_OK;
}
