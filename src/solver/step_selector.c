/* The choice follows the rule of base/regret.h: matrix-free steps earn credit for their cost, and a
 * factor is built once the credit covers what it costs beyond such a step. */
#include "solver/step_selector.h"

#include "solver/coordinate_descent.h"
#include "solver/projected_cg.h"
#include "solver/tuning.h"

struct pr_step_selector {
    pr_iterate *iterate;
    pr_step_settings settings;
    pr_newton_stepper stepper;
    bool uses_factor;
    int64_t leading_sweep_count; /* Before CG; it grows while projections fail. */
    double expected_passes;      /* Of one matrix-free step. */
    double cg_passes;            /* So far at this lambda. */
    double cost_credit;
};

penreg_status pr_step_selector_create(pr_iterate *iterate, const pr_step_settings *settings,
                                      pr_step_selector **out)
{
    pr_step_selector *selector = PR_ALLOC(iterate->arena, pr_step_selector, 1);
    PR_TRY(iterate->arena->status);
    *selector = (pr_step_selector){.iterate = iterate,
                                   .settings = *settings,
                                   .uses_factor = true,
                                   .expected_passes = PR_INITIAL_PASS_ESTIMATE};
    *out = selector;
    return pr_newton_stepper_init(&selector->stepper, iterate);
}

void pr_update_hessian(pr_step_selector *selector)
{
    pr_stepper_update_hessian(&selector->stepper);
}

void pr_invalidate_hessian(pr_step_selector *selector)
{
    selector->stepper.weight_regret = INFINITY;
}

const pr_cholesky *pr_get_step_factor(const pr_step_selector *selector)
{
    return &selector->stepper.factor;
}

bool pr_uses_matrix_free_steps(const pr_step_selector *selector)
{
    return !selector->uses_factor;
}

bool pr_needs_extrapolation(const pr_step_selector *selector)
{
    return !selector->settings.descent_only &&
           (!selector->iterate->loss->is_quadratic || !selector->uses_factor);
}

/* Without a factor, a current Hessian costs only one pass. */
static void update_quadratic_model(pr_step_selector *selector)
{
    pr_loss *loss = selector->iterate->loss;
    pr_update_hessian(selector);
    loss->ops.update_column_curvature(loss, pr_get_optimized_set(selector->iterate));
}

static bool has_iterations_left(const pr_step_selector *selector)
{
    return selector->iterate->iterations < selector->settings.max_iterations;
}

static double get_min_cg_forcing_term(const pr_step_selector *selector,
                                      const pr_outer_iteration *iteration)
{
    if (iteration->is_first && selector->settings.is_screened) return PR_FIRST_CG_FORCING_TERM;
    return selector->iterate->loss->is_quadratic ? 0 : PR_LIKELIHOOD_CG_FORCING_TERM;
}

static penreg_status take_cg_step(pr_step_selector *selector, const pr_outer_iteration *iteration,
                                  double forcing_term, double max_cost)
{
    pr_iterate *iterate = selector->iterate;
    const pr_loss *loss = iterate->loss;
    const pr_index_list cols = pr_get_optimized_set(iterate);
    const double cost_before = iterate->cost;
    const pr_cg_limits limits = {.tolerance =
                                     pr_max_double(PR_CG_FORCING_FACTOR * forcing_term,
                                                   get_min_cg_forcing_term(selector, iteration)) *
                                     iteration->max_kkt_violation,
                                 .max_cost = max_cost,
                                 .gradient_error = loss->gradient_error_bound};
    update_quadratic_model(selector);
    const int64_t sweep_count = selector->leading_sweep_count + iteration->is_stalled;
    for (int sweep = 0; sweep < sweep_count && has_iterations_left(selector); sweep++)
        pr_run_coordinate_sweep(iterate, cols);
    if (!has_iterations_left(selector)) return PENREG_OK;
    bool projection_failed = false;
    PR_TRY(pr_run_projected_cg(iterate, cols, limits, &projection_failed));
    iterate->iterations++;
    if (projection_failed)
        selector->leading_sweep_count = pr_min(
            selector->leading_sweep_count + PR_LEADING_SWEEP_INCREMENT, PR_MAX_LEADING_SWEEPS);
    const double cost = iterate->cost - cost_before;
    selector->cg_passes += cost / loss->ops.estimate_pass_cost(loss, cols);
    selector->cost_credit += cost;
    return PENREG_OK;
}

/* The factor by which the step should reduce the gradient. With an L1 term the gap is proportional
 * to the gradient; under ridge, to its square. */
static double compute_forcing_term(const pr_iterate *iterate, double required_gap_ratio)
{
    const bool is_ridge = !iterate->penalty->has_l1 && iterate->strength.lambda > 0;
    return PR_MAX_FORCING_TERM *
           pr_min_double(is_ridge ? sqrt(required_gap_ratio) : required_gap_ratio, 1);
}

/* What a Newton step would cost beyond a matrix-free one. */
static double estimate_extra_factor_cost(pr_step_selector *selector,
                                         const double *predicted_gradient)
{
    const pr_loss *loss = selector->iterate->loss;
    const double newton_cost = pr_prepare_newton_step(&selector->stepper, predicted_gradient);
    const double pass_cost =
        loss->ops.estimate_pass_cost(loss, selector->stepper.candidates) + PR_PASS_OVERHEAD;
    return pr_max_double(0, newton_cost - selector->expected_passes * pass_cost);
}

penreg_status pr_take_step(pr_step_selector *selector, const pr_outer_iteration *iteration)
{
    pr_iterate *iterate = selector->iterate;
    pr_cholesky *factor = &selector->stepper.factor;
    assert(iterate->phase == PR_ACCEPTED);
    if (selector->settings.descent_only || (iteration->is_stalled && factor->cols.count > 0)) {
        pr_cholesky_clear(factor);
        update_quadratic_model(selector);
        pr_run_coordinate_descent(iterate, selector->settings.max_iterations);
        return PENREG_OK;
    }
    const double forcing_term = compute_forcing_term(iterate, iteration->required_gap_ratio);
    const double extra_cost = estimate_extra_factor_cost(selector, iteration->predicted_gradient);
    selector->uses_factor = extra_cost <= selector->cost_credit;
    if (!selector->uses_factor)
        return take_cg_step(selector, iteration, forcing_term,
                            PR_CG_BUDGET_FACTOR * (extra_cost - selector->cost_credit));
    selector->cost_credit -= extra_cost;
    return pr_take_newton_step(&selector->stepper, iteration, forcing_term);
}

/* The credit loses what a factor would have cost at this lambda, in updates and solves. */
void pr_update_cost_model(pr_step_selector *selector)
{
    if (selector->cg_passes == 0) return;
    const pr_index_list cols = selector->stepper.candidates;
    const double factor_cost =
        pr_estimate_update_cost(selector->iterate->loss, cols.count / PR_TURNOVER_PERIOD, cols) +
        PR_STEPS_PER_LAMBDA * PR_SOLVES_PER_STEP * pr_square((double)cols.count);
    selector->cost_credit = pr_max_double(0, selector->cost_credit - factor_cost);
    selector->expected_passes = selector->cg_passes / PR_STEPS_PER_LAMBDA;
    selector->cg_passes = 0;
    selector->leading_sweep_count -= selector->leading_sweep_count > 0;
}
