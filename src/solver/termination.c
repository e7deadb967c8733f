#include "solver/termination.h"

pr_convergence_monitor pr_create_monitor(const pr_stopping_criteria *criteria)
{
    pr_convergence_monitor monitor = {.criteria = *criteria};
    pr_restart_monitor(&monitor);
    return monitor;
}

void pr_restart_monitor(pr_convergence_monitor *monitor)
{
    monitor->best = (pr_optimality){.objective = INFINITY, .gap = INFINITY};
    monitor->last_gap = INFINITY;
    monitor->step_count = monitor->stall_count = 0;
}

penreg_status pr_measure_optimality(pr_convergence_monitor *monitor, pr_iterate *iterate,
                                    double certify_below)
{
    return pr_measure_gap(iterate, !monitor->criteria.detects_separation, certify_below,
                          &monitor->current);
}

void pr_record_step(pr_convergence_monitor *monitor)
{
    monitor->last_gap = monitor->current.gap;
    monitor->step_count++;
}

void pr_record_certificate(pr_convergence_monitor *monitor, const pr_iterate *iterate,
                           const pr_certificate *certificate)
{
    pr_set_excess(iterate->loss, pr_min_double(certificate->excess, monitor->current.excess),
                  &monitor->current);
    monitor->objective_error =
        (monitor->step_count == 0 ? PR_FIRST_ROUNDING_ALLOWANCE : 1) * certificate->objective_error;
    monitor->has_certificate = isfinite(certificate->excess);
}

/* A Gram matrix with rows behind it gets no allowance: the fit is repeated on those rows. */
static double get_allowed_excess(const pr_convergence_monitor *monitor, const pr_loss *loss)
{
    double rounding_error = loss->has_residual ? monitor->objective_error : 0;
    if (loss->has_only_moments) /* One error each in the excess, the objective and the minimum. */
        rounding_error =
            pr_min_double(3 * loss->gram_error, PR_MAX_MOMENTS_ERROR * loss->null_value);
    return monitor->criteria.tol * monitor->current.objective + rounding_error;
}

static bool needs_first_step(const pr_convergence_monitor *monitor)
{
    return monitor->criteria.detects_separation && monitor->steps.count == 0;
}

static bool have_steps_converged(const pr_convergence_monitor *monitor)
{
    return !needs_first_step(monitor) && monitor->steps.last <= PR_MAX_FINAL_PREDICTOR_STEP;
}

bool pr_is_converged(const pr_convergence_monitor *monitor, const pr_iterate *iterate)
{
    if (monitor->criteria.detects_separation)
        return monitor->has_certificate && have_steps_converged(monitor);
    return monitor->current.excess <= get_allowed_excess(monitor, iterate->loss);
}

bool pr_can_converge(const pr_convergence_monitor *monitor, const pr_iterate *iterate)
{
    return iterate->loss->gram_error <= get_allowed_excess(monitor, iterate->loss) &&
           iterate->iterations < monitor->criteria.max_iterations;
}

static void count_stalls(pr_convergence_monitor *monitor, const pr_loss *loss)
{
    const pr_optimality *current = &monitor->current;
    pr_optimality *best = &monitor->best;
    const double objective_error = PR_PROGRESS_ERROR_FACTOR * loss->value_error_bound +
                                   PR_OBJECTIVE_RESOLUTION * current->objective;
    const bool has_improved = current->gap < PR_PROGRESS_GAP_RATIO * best->gap ||
                              current->objective < best->objective - objective_error;
    monitor->stall_count = has_improved ? 0 : monitor->stall_count + 1;
    if (!has_improved) return;
    best->objective = pr_min_double(current->objective, best->objective);
    best->gap = pr_min_double(current->gap, best->gap);
}

/* The error of a Gram matrix takes up part of tol. */
static double get_target_gap(const pr_convergence_monitor *monitor, const pr_loss *loss)
{
    if (!(loss->gram_error > 0)) return monitor->criteria.tol;
    return pr_max_double(monitor->criteria.tol - loss->gram_error / monitor->current.objective, 0);
}

bool pr_should_continue(pr_convergence_monitor *monitor, const pr_iterate *iterate)
{
    const pr_loss *loss = iterate->loss;
    const pr_optimality *current = &monitor->current;
    if (current->gap <= get_target_gap(monitor, loss) && have_steps_converged(monitor))
        return false;
    const bool is_at_rounding_level = current->max_kkt_violation <= loss->gradient_error_bound &&
                                      !(current->gap < monitor->last_gap / 2);
    if (is_at_rounding_level && !needs_first_step(monitor)) return false;
    count_stalls(monitor, loss);
    if (iterate->iterations >= monitor->criteria.max_iterations) return false;
    if (monitor->criteria.descent_only) return monitor->stall_count <= PR_MAX_DESCENT_STALL_COUNT;
    return monitor->stall_count <= PR_MAX_STALL_COUNT &&
           monitor->step_count < PR_MAX_OUTER_ITERATIONS;
}

bool pr_needs_exact_step(pr_convergence_monitor *monitor, const pr_iterate *iterate,
                         double predictor_step)
{
    count_stalls(monitor, iterate->loss);
    if (predictor_step >= PR_MIN_PROGRESS_PREDICTOR_STEP) monitor->stall_count = 0;
    return monitor->stall_count <= PR_MAX_EXACT_STALL_COUNT &&
           monitor->step_count++ < PR_MAX_EXACT_STEP_COUNT && pr_can_converge(monitor, iterate);
}

double pr_get_certified_gap(const pr_convergence_monitor *monitor, const pr_iterate *iterate)
{
    const double min_objective = monitor->current.objective - iterate->loss->gram_error;
    const double excess = monitor->current.excess;
    if (excess < min_objective) return excess / min_objective;
    return excess > 0 ? 1.0 : 0.0;
}
