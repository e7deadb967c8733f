#include "solver/projected_cg.h"

#include "linalg/ratio_test.h"
#include "solver/tuning.h"

/* The arrays follow the order of cols. A free column stays between low and high, where its reduced
 * gradient is neg_gradient - l2 theta - linear. An inactive one has a preconditioner of zero, and
 * so no direction. */
typedef struct cg_state {
    pr_iterate *iterate;
    const pr_kernels *kernels;
    pr_index_list cols;
    pr_index_list inactive, crossing; /* Indices into cols. */
    double *theta, *low, *high, *l2, *linear;
    double *preconditioner; /* The inverse diagonal of the Hessian. */
    double *reduced_neg_gradient, *last_reduced_neg_gradient, *descent, *direction;
    double gradient_error;
    double preconditioned_norm; /* Squared, of the last reduced gradient. */
    bool has_changed;           /* The free set, since the last restart. */
    int stable_iterations;      /* Since its last change. */
    bool restarts, projection_failed;
} cg_state;

static penreg_status allocate_state(pr_arena *arena, cg_state *cg)
{
    double **arrays[] = {&cg->theta,
                         &cg->low,
                         &cg->high,
                         &cg->l2,
                         &cg->linear,
                         &cg->preconditioner,
                         &cg->reduced_neg_gradient,
                         &cg->last_reduced_neg_gradient,
                         &cg->descent,
                         &cg->direction};
    const int64_t count = sizeof arrays / sizeof *arrays;
    const pr_matrix_view workspace =
        pr_allocate_zero_matrix(arena, pr_ceil_div(cg->cols.count, 8) * 8, count);
    cg->inactive = pr_allocate_list(arena, cg->cols.count);
    cg->crossing = pr_allocate_list(arena, cg->cols.count);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < count; k++)
        *arrays[k] = pr_get_column(workspace, k);
    cg->kernels = cg->iterate->loss->exec->kernels;
    cg->restarts = true;
    return PENREG_OK;
}

static double dot(const cg_state *cg, const double *x, const double *y)
{
    return cg->kernels->dot(cg->cols.count, x, y);
}

static void record_change(cg_state *cg)
{
    cg->has_changed = true;
    cg->stable_iterations = 0;
}

static void set_free(cg_state *cg, int64_t k, double sign)
{
    const int64_t j = cg->cols.data[k];
    const pr_scalar_penalty term = pr_get_scalar_penalty(cg->iterate, j);
    const pr_orthant_interval interval = pr_get_orthant_interval(term, sign);
    cg->low[k] = interval.low;
    cg->high[k] = interval.high;
    cg->linear[k] = interval.linear;
    cg->preconditioner[k] = 1 / (cg->iterate->loss->curvature[j] + term.l2);
}

static void set_inactive(cg_state *cg, int64_t k)
{
    cg->low[k] = cg->high[k] = cg->theta[k];
    cg->preconditioner[k] = cg->direction[k] = 0;
    pr_append(&cg->inactive, k);
}

/* On entry reduced_neg_gradient holds the gradient of the loss. Inactive violators become free. The
 * other inactive columns get the linear term that makes their reduced gradient zero. */
static void activate_violators(cg_state *cg)
{
    const pr_index_list inactive = cg->inactive;
    cg->inactive.count = 0;
    for (int64_t i = 0; i < inactive.count; i++) {
        const int64_t k = inactive.data[i];
        const double theta = cg->theta[k];
        const double violation =
            pr_compute_kkt_violation(pr_get_scalar_penalty(cg->iterate, cg->cols.data[k]), theta,
                                     cg->reduced_neg_gradient[k]);
        if (fabs(violation) > PR_ENTRY_ERROR_FRACTION * cg->gradient_error) {
            set_free(cg, k, theta != 0 ? theta : violation);
            record_change(cg);
        } else {
            cg->linear[k] = cg->reduced_neg_gradient[k] - cg->l2[k] * theta;
            pr_append(&cg->inactive, k);
        }
    }
}

/* Returns the largest magnitude. */
static double compute_reduced_gradient(cg_state *cg)
{
    const int64_t m = cg->cols.count;
    double *previous = cg->last_reduced_neg_gradient;
    cg->last_reduced_neg_gradient = cg->reduced_neg_gradient;
    cg->reduced_neg_gradient = previous;
    cg->iterate->loss->ops.compute_neg_gradient(cg->iterate->loss, cg->cols,
                                                cg->reduced_neg_gradient);
    activate_violators(cg);
    cg->kernels->axpy(m, -1, NULL, cg->linear, cg->reduced_neg_gradient);
    if (cg->iterate->penalty->has_l2)
        cg->kernels->axpy(m, -1, cg->l2, cg->theta, cg->reduced_neg_gradient);
    return cg->kernels->compute_sums(m, NULL, cg->reduced_neg_gradient, 0).max_abs;
}

/* The next direction, by the Polak-Ribiere formula. Returns the slope along it. */
static double update_direction(cg_state *cg)
{
    const int64_t m = cg->cols.count;
    cg->kernels->scale(m, 1, cg->preconditioner, cg->reduced_neg_gradient, 0, cg->descent);
    const double squared_norm = dot(cg, cg->descent, cg->reduced_neg_gradient);
    const double projection = dot(cg, cg->direction, cg->reduced_neg_gradient);
    double beta = (squared_norm - dot(cg, cg->descent, cg->last_reduced_neg_gradient)) /
                  cg->preconditioned_norm;
    if (cg->restarts || cg->stable_iterations > PR_STABLE_CG_ITERATIONS || !(beta > 0) ||
        beta * projection < -PR_MAX_SLOPE_LOSS * squared_norm) {
        beta = 0;
        cg->has_changed = false;
        cg->stable_iterations = 0;
    }
    cg->stable_iterations += cg->has_changed;
    cg->preconditioned_norm = squared_norm;
    cg->kernels->scale(m, beta, NULL, cg->direction, 0, cg->direction);
    cg->kernels->axpy(m, 1, NULL, cg->descent, cg->direction);
    return squared_norm + beta * projection;
}

static double get_end_point(const cg_state *cg, int64_t k)
{
    return pr_get_blocking_end(cg->direction[k], cg->low[k], cg->high[k]);
}

static void list_crossings(cg_state *cg, double length)
{
    cg->crossing.count = 0;
    for (int64_t k = 0; k < cg->cols.count; k++) {
        const double end = cg->theta[k] + length * cg->direction[k];
        if (end < cg->low[k] || end > cg->high[k]) pr_append(&cg->crossing, k);
    }
}

/* Projecting a column back on its interval costs about its curvature times the square of the
 * overshoot. The step is shortened until that is less than half its gain. Along a linear dependence
 * this stops at the first breakpoint. */
static double limit_step(const cg_state *cg, double length, double slope, double curvature)
{
    double min_breakpoint = length;
    for (int64_t i = 0; i < cg->crossing.count; i++) {
        const int64_t k = cg->crossing.data[i];
        min_breakpoint =
            pr_min_double(min_breakpoint, pr_get_breakpoint(cg->theta[k], cg->direction[k],
                                                            cg->low[k], cg->high[k]));
    }
    while (length > min_breakpoint) {
        double objective_increase = 0;
        for (int64_t i = 0; i < cg->crossing.count; i++) {
            const int64_t k = cg->crossing.data[i];
            const double end = cg->theta[k] + length * cg->direction[k];
            objective_increase +=
                pr_square(end - pr_clamp(end, cg->low[k], cg->high[k])) / cg->preconditioner[k];
        }
        if (objective_increase <= length * (slope - length * curvature / 2)) return length;
        length *= PR_STEP_SHRINKAGE;
    }
    return min_breakpoint * (1 + PR_ROUNDING_ERROR);
}

/* Returns by how much the projection raised the objective. */
static double take_projected_step(cg_state *cg, double length)
{
    pr_loss *loss = cg->iterate->loss;
    loss->ops.step_along_direction(loss, length);
    cg->kernels->axpy(cg->cols.count, length, NULL, cg->direction, cg->theta);
    double objective_increase = 0;
    for (int64_t i = 0; i < cg->crossing.count; i++) {
        const int64_t k = cg->crossing.data[i];
        const int64_t j = cg->cols.data[k];
        if (cg->theta[k] > cg->low[k] && cg->theta[k] < cg->high[k]) continue;
        const double correction = get_end_point(cg, k) - cg->theta[k];
        const double slope =
            loss->ops.get_neg_gradient(loss, j) - cg->l2[k] * cg->theta[k] - cg->linear[k];
        objective_increase += correction * (correction / cg->preconditioner[k] / 2 - slope);
        loss->ops.update_coordinate(loss, j, correction);
        cg->theta[k] = get_end_point(cg, k);
        set_inactive(cg, k);
        record_change(cg);
    }
    return objective_increase;
}

static penreg_status run_iterations(cg_state *cg, pr_cg_limits limits, double *max_kkt_violation)
{
    pr_loss *loss = cg->iterate->loss;
    const double cost = 2 * loss->ops.estimate_pass_cost(loss, cg->cols);
    cg->gradient_error = limits.gradient_error;
    *max_kkt_violation = compute_reduced_gradient(cg);
    const double max_iterations =
        pr_clamp(limits.max_cost / cost, PR_MIN_CG_ITERATIONS, PR_MAX_CG_ITERATIONS);
    const double target =
        pr_max_double(limits.tolerance, PR_CG_ERROR_FRACTION * limits.gradient_error);
    for (int count = 0; count < max_iterations; count++) {
        if (!(*max_kkt_violation > target) || cg->projection_failed) break;
        const double slope = update_direction(cg);
        double curvature = 0;
        PR_TRY(loss->ops.set_direction(loss, cg->cols, cg->direction, &curvature));
        if (cg->iterate->penalty->has_l2)
            curvature +=
                cg->kernels->compute_sums(cg->cols.count, cg->l2, cg->direction, 0).sum_squares;
        const double full_length =
            slope < PR_MAX_STEP_LENGTH * curvature ? slope / curvature : PR_MAX_STEP_LENGTH;
        list_crossings(cg, full_length);
        const double length = limit_step(cg, full_length, slope, curvature);
        if (!(length < PR_MAX_STEP_LENGTH)) break;
        cg->restarts = length < PR_MIN_STEP_FRACTION * full_length;
        cg->projection_failed =
            take_projected_step(cg, length) > length * (slope - length * curvature / 2);
        *max_kkt_violation = compute_reduced_gradient(cg);
        cg->iterate->cost += cost;
        PR_TRY(pr_report_progress(loss->exec, 0, cost));
    }
    return PENREG_OK;
}

static penreg_status minimize_model(pr_arena *arena, cg_state *cg, pr_cg_limits limits)
{
    pr_iterate *iterate = cg->iterate;
    PR_TRY(allocate_state(arena, cg));
    pr_gather(iterate->theta, cg->cols, cg->theta);
    for (int64_t k = 0; k < cg->cols.count; k++) {
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, cg->cols.data[k]);
        cg->l2[k] = term.l2;
        if (pr_is_free(term, cg->theta[k]))
            set_free(cg, k, cg->theta[k]);
        else
            set_inactive(cg, k);
    }
    double max_kkt_violation = 0;
    PR_TRY(run_iterations(cg, limits, &max_kkt_violation));
    for (int64_t k = 0; k < cg->cols.count; k++)
        iterate->theta[cg->cols.data[k]] = pr_clamp(cg->theta[k], cg->low[k], cg->high[k]);
    return PENREG_OK;
}

penreg_status pr_run_projected_cg(pr_iterate *iterate, pr_index_list cols, pr_cg_limits limits,
                                  bool *projection_failed)
{
    pr_arena arena = {0};
    cg_state cg = {.iterate = iterate, .cols = cols};
    assert(pr_is_residual_current(iterate));
    iterate->phase = PR_TRACKED;
    const penreg_status status = minimize_model(&arena, &cg, limits);
    *projection_failed = cg.projection_failed;
    return pr_destroy_and_return(&arena, status);
}

/* Remove theta from the model, and solve for the gradient that it had. From zero, conjugate
 * gradients converge to the solution of minimum norm in the preconditioner's metric. */
static penreg_status solve_min_norm(pr_arena *arena, cg_state *cg, double *theta)
{
    pr_loss *loss = cg->iterate->loss;
    PR_TRY(allocate_state(arena, cg));
    for (int64_t k = 0; k < cg->cols.count; k++) {
        const double norm = cg->iterate->penalty->norm[cg->cols.data[k]];
        cg->preconditioner[k] = 1 / (loss->null_curvature * norm * norm);
        cg->low[k] = -INFINITY;
        cg->high[k] = INFINITY;
    }
    double curvature = 0;
    double max_kkt_violation = 0;
    loss->ops.compute_neg_gradient(loss, cg->cols, cg->linear);
    PR_TRY(loss->ops.set_direction(loss, cg->cols, theta, &curvature));
    loss->ops.step_along_direction(loss, -1);
    PR_TRY(run_iterations(cg, (pr_cg_limits){0, INFINITY, loss->gradient_error_bound},
                          &max_kkt_violation));
    if (max_kkt_violation <= loss->gradient_error_bound) pr_copy(cg->cols.count, cg->theta, theta);
    return PENREG_OK;
}

penreg_status pr_solve_min_norm_cg(pr_iterate *iterate, pr_index_list cols, double *theta)
{
    pr_arena arena = {0};
    cg_state cg = {.iterate = iterate, .cols = cols};
    assert(iterate->phase == PR_ACCEPTED);
    iterate->phase = PR_MOVED;
    return pr_destroy_and_return(&arena, solve_min_norm(&arena, &cg, theta));
}
