#include "solver/exact_active_set.h"

#include "linalg/ratio_test.h"

/* The limits only guard against cycling; a subproblem that reaches one gives no certificate. */
enum { MAX_REFINEMENTS = 20, MIN_STEP_LIMIT = 100, STEP_LIMIT_PER_COLUMN = 20 };
enum { ERROR_SAMPLE_COUNT = 3 };

typedef enum step_result { STEP_FULL, STEP_BLOCKED, STEP_FAILED } step_result;

typedef struct active_set {
    pr_subproblem *problem;
    pr_iterate *iterate;
    pr_basis *basis;
    step_result last_result;
    double last_full_length; /* To the minimum along the last direction. */
} active_set;

static pr_orthant_interval get_interval(const active_set *self, int64_t j)
{
    return pr_get_orthant_interval(pr_get_scalar_penalty(self->iterate, j), self->problem->sign[j]);
}

static double get_reduced_gradient(const active_set *self, int64_t j)
{
    const pr_iterate *iterate = self->iterate;
    return pr_compute_reduced_gradient(pr_get_scalar_penalty(iterate, j), iterate->theta[j],
                                       self->problem->sign[j], iterate->neg_gradient[j]);
}

static void reset_tolerances(pr_subproblem *problem, pr_index_list cols)
{
    for (int64_t k = 0; k < cols.count; k++)
        problem->tolerance[cols.data[k]] = problem->error[cols.data[k]].product;
}

/* Uniform on [-1, 1), from Knuth's linear congruential generator. */
static double draw_uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11U) * 0x1p-52 - 1;
}

/* Entry k of L^-1 g, times L_kk, is the slope along the k-th conjugate direction. Solving for
 * random vectors of the size of g's errors estimates the error of each such slope. */
static void estimate_slope_errors(pr_subproblem *problem, pr_index_list cols,
                                  pr_matrix_view triangle)
{
    double *sample = problem->workspace;
    reset_tolerances(problem, cols);
    for (int count = 0; count < ERROR_SAMPLE_COUNT; count++) {
        for (int64_t k = 0; k < cols.count; k++)
            sample[k] = draw_uniform(&problem->random_state) * problem->error[cols.data[k]].product;
        problem->loss->exec->kernels->solve_forward(triangle, pr_make_view(sample, cols.count, 1));
        for (int64_t k = 0; k < cols.count; k++) {
            double *tolerance = &problem->tolerance[cols.data[k]];
            *tolerance = pr_max_double(*tolerance, fabs(sample[k]) * pr_get_column(triangle, k)[k]);
        }
    }
}

/* The Newton direction on the basis, less each conjugate direction whose slope is rounding error: a
 * tiny pivot would magnify that into a long step. Returns the slope along the result. */
static double compute_newton_direction(const active_set *self)
{
    pr_subproblem *problem = self->problem;
    const pr_kernels *kernels = problem->loss->exec->kernels;
    const pr_index_list cols = self->basis->factor.cols;
    const pr_matrix_view triangle =
        pr_slice_rows(pr_slice_columns(self->basis->factor.storage, 0, cols.count), 0, cols.count);
    double *x = problem->direction;
    problem->newton_decrement = 0;
    if (cols.count == 0) return 0;
    estimate_slope_errors(problem, cols, triangle);
    for (int64_t k = 0; k < cols.count; k++)
        x[k] = get_reduced_gradient(self, cols.data[k]);
    kernels->solve_forward(triangle, pr_make_view(x, cols.count, 1));
    problem->newton_decrement = sqrt(kernels->dot(cols.count, x, x));
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        if (fabs(x[k]) * pr_get_column(triangle, k)[k] <= problem->tolerance[j]) x[k] = 0;
        /* If no step follows, this entry is rounding error, and later checks must accept it. */
        problem->tolerance[j] += fabs(get_reduced_gradient(self, j));
    }
    const double slope = kernels->dot(cols.count, x, x);
    kernels->solve_backward(triangle, x);
    return slope;
}

/* Returns the least of them. */
static double compute_breakpoints(const active_set *self, pr_index_list cols, double *breakpoints)
{
    double max_length = INFINITY;
    for (int64_t k = 0; k < cols.count; k++) {
        const pr_orthant_interval interval = get_interval(self, cols.data[k]);
        breakpoints[k] =
            pr_get_breakpoint(self->iterate->theta[cols.data[k]], self->problem->direction[k],
                              interval.low, interval.high);
        max_length = pr_min_double(max_length, breakpoints[k]);
    }
    return max_length;
}

static void move_theta(const active_set *self, pr_index_list cols, const double *breakpoints,
                       double length)
{
    const pr_subproblem *problem = self->problem;
    problem->loss->ops.step_along_direction(problem->loss, length);
    for (int64_t k = 0; k < cols.count; k++) {
        const pr_orthant_interval interval = get_interval(self, cols.data[k]);
        const double direction = problem->direction[k];
        double *theta = &self->iterate->theta[cols.data[k]];
        problem->is_leaving[k] = breakpoints[k] <= length;
        *theta = problem->is_leaving[k]
                     ? pr_get_blocking_end(direction, interval.low, interval.high)
                     : pr_clamp(*theta + length * direction, interval.low, interval.high);
    }
    self->iterate->phase = PR_TRACKED;
}

/* Move to the minimum along the direction, or to the first breakpoint. A null direction has no
 * minimum, and so must be blocked. */
static penreg_status take_step(active_set *self, pr_index_list cols, double slope,
                               bool is_null_direction)
{
    pr_subproblem *problem = self->problem;
    double curvature = 0;
    PR_TRY(problem->loss->ops.set_direction(problem->loss, cols, problem->direction, &curvature));
    for (int64_t k = 0; k < cols.count; k++)
        curvature += problem->shift[cols.data[k]] * problem->direction[k] * problem->direction[k];
    const double max_length = compute_breakpoints(self, cols, problem->workspace);
    const double full_length = curvature > 0 ? slope / curvature : INFINITY;
    const double length = pr_min_double(full_length, max_length);
    const bool is_blocked = max_length <= full_length;
    self->last_result = STEP_FAILED;
    if (!isfinite(length) || (is_null_direction && !is_blocked)) return PENREG_OK;
    move_theta(self, cols, problem->workspace, length);
    if (is_blocked) pr_basis_remove(self->basis, problem->is_leaving);
    reset_tolerances(problem, problem->cols);
    self->last_result = is_blocked ? STEP_BLOCKED : STEP_FULL;
    self->last_full_length = full_length;
    return PENREG_OK;
}

/* The violation that the deflated column would have with the basis exactly optimal, and its
 * rounding error, which includes those of the columns on which it depends. */
static double compute_deflated_violation(const active_set *self, double *error)
{
    const pr_deflation *deflation = &self->basis->deflation;
    const int64_t j = deflation->cols.data[deflation->cols.count - 1];
    double neg_gradient = self->iterate->neg_gradient[j];
    *error = 0;
    for (int64_t k = 0; k < deflation->cols.count; k++) {
        const int64_t other = deflation->cols.data[k];
        const pr_gradient_error other_error = self->problem->error[other];
        if (other != j) neg_gradient += deflation->direction[k] * get_reduced_gradient(self, other);
        *error += fabs(deflation->direction[k]) *
                  (deflation->is_dependent ? other_error.data : other_error.product);
    }
    return pr_compute_kkt_violation(pr_get_scalar_penalty(self->iterate, j),
                                    self->iterate->theta[j], neg_gradient);
}

/* List the columns outside the basis that violate their KKT condition, or might after the step that
 * was left out, by descending violation over norm. Returns their count. */
static int64_t sort_candidates(const active_set *self, pr_sort_entry *out)
{
    const pr_subproblem *problem = self->problem;
    int64_t count = 0;
    for (int64_t k = 0; k < problem->cols.count; k++) {
        const int64_t j = problem->cols.data[k];
        const pr_scalar_penalty term = pr_get_scalar_penalty(self->iterate, j);
        const double theta = self->iterate->theta[j];
        const double neg_gradient = self->iterate->neg_gradient[j];
        const double norm = sqrt(problem->loss->curvature[j]);
        const double slack = norm * problem->newton_decrement +
                             (problem->loss->has_residual ? 0 : 2 * problem->error[j].product);
        const double violation =
            pr_max_double(pr_compute_kkt_violation(term, theta, neg_gradient + slack),
                          -pr_compute_kkt_violation(term, theta, neg_gradient - slack));
        if (!self->basis->factor.is_member[j] && violation > problem->tolerance[j])
            out[count++] = (pr_sort_entry){violation / norm, j};
    }
    pr_sort_descending(out, count);
    return count;
}

/* Move along the deflated column j. Even without a step it joins the basis, since another column
 * may differ from it with a far smaller error. */
static penreg_status enter_column(active_set *self, int64_t j, double violation, double error)
{
    pr_subproblem *problem = self->problem;
    const pr_deflation *deflation = &self->basis->deflation;
    problem->sign[j] = self->iterate->theta[j] != 0 ? self->iterate->theta[j] : violation;
    if (fabs(violation) <= error) return pr_basis_append(self->basis);
    problem->loss->exec->kernels->scale(deflation->cols.count, copysign(1, violation), NULL,
                                        deflation->direction, 0, problem->direction);
    PR_TRY(take_step(self, deflation->cols, fabs(violation), deflation->is_dependent));
    return self->last_result == STEP_FULL ? pr_basis_append(self->basis) : PENREG_OK;
}

/* With the basis optimal, enter the first candidate whose violation survives deflation. */
static penreg_status add_violator(active_set *self, bool *has_violator)
{
    pr_subproblem *problem = self->problem;
    const pr_deflation *deflation = &self->basis->deflation;
    pr_sort_entry *candidates = self->iterate->workspace.sort_entries;
    const int64_t count = sort_candidates(self, candidates);
    *has_violator = false;
    for (int64_t k = 0; k < count; k++) {
        const int64_t j = candidates[k].index;
        PR_TRY(pr_basis_deflate(self->basis, j, problem->shift[j]));
        double error = 0;
        const double violation = compute_deflated_violation(self, &error);
        problem->assumes_null_direction |= deflation->is_dependent;
        *has_violator =
            !(fabs(violation) <= (deflation->is_dependent ? error : problem->error[j].product));
        if (*has_violator) return enter_column(self, j, violation, error);
        /* Its violation is the rounding error of the basis, which later checks must accept. */
        problem->tolerance[j] += 2 * candidates[k].key * sqrt(problem->loss->curvature[j]);
    }
    return PENREG_OK;
}

penreg_status pr_solve_by_active_set(pr_subproblem *subproblem, bool *is_solved)
{
    active_set self = {
        .problem = subproblem, .iterate = subproblem->iterate, .last_result = STEP_FULL};
    PR_TRY(pr_get_basis(self.iterate, &self.basis));
    PR_TRY(pr_basis_select(self.basis, subproblem->free_set, subproblem->shift));
    subproblem->assumes_null_direction |= self.basis->dependent.count > 0;
    const int64_t step_limit = MIN_STEP_LIMIT + STEP_LIMIT_PER_COLUMN * subproblem->cols.count;
    int refinement_count = 0;
    *is_solved = false;
    for (int64_t count = 0; count < step_limit && self.last_result != STEP_FAILED; count++) {
        PR_TRY(pr_update_subproblem_gradient(subproblem));
        const double slope = compute_newton_direction(&self);
        if (slope > 0) {
            PR_TRY(take_step(&self, self.basis->factor.cols, slope, false));
            refinement_count = self.last_result == STEP_FULL ? refinement_count + 1 : 0;
            const bool is_accurate = fabs(self.last_full_length - 1) <= PR_MAX_NEWTON_LENGTH_ERROR;
            if (refinement_count > MAX_REFINEMENTS || !is_accurate) break;
            continue;
        }
        bool has_violator = false;
        PR_TRY(add_violator(&self, &has_violator));
        refinement_count = 0;
        *is_solved = !has_violator;
        if (*is_solved) break;
    }
    return PENREG_OK;
}
