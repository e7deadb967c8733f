/* A likelihood has no minimum if and only if the unpenalized columns have a direction along which
 * no row's loss rises and some row's falls. That depends only on which rows are at which boundary
 * of the range of y, and on which bounds are finite. Weights, offsets, large counts and saturation
 * can hide such a direction below the rounding error, so the solver searches for it in a simplified
 * problem that has the same answer. */
#include "path/separation.h"

#include "family/separation_family.h"
#include "matrix/outliers.h"
#include "solver/solver.h"

/* The steps end long before this; the cost is in passes over X, to choose a thread count. */
enum { MAX_ITERATIONS = 10000, PASS_ESTIMATE = 20 };

typedef struct separation_problem {
    pr_arena arena;
    const pr_fit_context *fit;
    const pr_family *family;
    bool
        is_zero_lambda; /* All columns are unpenalized, and not only those with a factor of zero. */
    pr_recession_test test;
    pr_data data;
    penreg_options options;
    pr_problem_cache problem;
    pr_representation representation;
    pr_penalty penalty;
} separation_problem;

static bool has_boundary_rows(const pr_data *data, const pr_family *family)
{
    for (int64_t i = 0; i < data->x->rows * data->targets; i++)
        if (pr_get_boundary_sign(family, data->y[i]) != 0) return true;
    return false;
}

/* Equal weights and no offset. */
static penreg_status simplify_rows(separation_problem *self)
{
    const pr_data *data = self->fit->problem->data;
    const int64_t n = data->x->rows;
    double *y = PR_ALLOC(&self->arena, double, n * data->targets);
    double *weights = data->row_weights.rows.count < n ? PR_ALLOC(&self->arena, double, n) : NULL;
    PR_TRY(self->arena.status);

    for (int64_t i = 0; i < n * data->targets; i++)
        y[i] = pr_get_boundary_sign(self->family, data->y[i]);
    for (int64_t i = 0; weights && i < n; i++)
        weights[i] = data->row_weights.weights[i] > 0;
    self->data = (pr_data){.x = data->x, .y = y, .targets = data->targets};
    return pr_init_row_weights(&self->arena, weights, n, &self->data.row_weights);
}

/* The unpenalized columns alone, with each finite bound moved to zero. */
static penreg_status simplify_options(separation_problem *self)
{
    const penreg_options *options = self->fit->options;
    const int64_t cols = self->data.x->cols;
    double *factors = PR_ALLOC(&self->arena, double, cols);
    double *lower = PR_ALLOC(&self->arena, double, cols);
    double *upper = PR_ALLOC(&self->arena, double, cols);
    PR_TRY(self->arena.status);
    for (int64_t j = 0; j < cols; j++) {
        const double factor = pr_get_column_option(options->penalty_factors, j, 1);
        factors[j] = factor == 0 || (self->is_zero_lambda && factor < INFINITY) ? 0 : INFINITY;
        lower[j] = isfinite(pr_get_lower_bound(options, j)) ? 0 : -INFINITY;
        upper[j] = isfinite(pr_get_upper_bound(options, j)) ? 0 : INFINITY;
    }
    self->options = (penreg_options){.intercept = options->intercept,
                                     .standardize = true,
                                     .penalty_factors = {factors, cols},
                                     .lower = {lower, cols},
                                     .upper = {upper, cols}};
    return PENREG_OK;
}

/* Whether sign * x, minus a threshold, is >= 0 where y >= 0 and <= 0 where y <= 0. Without an
 * intercept the threshold is 0. The test uses only comparisons, so it is exact. */
static bool is_separating_column(const separation_problem *self, int64_t target, const double *x,
                                 double sign)
{
    const pr_index_view rows = self->data.row_weights.rows;
    const double *y = self->data.y + target * self->data.x->rows;
    double min_threshold = self->options.intercept ? -INFINITY : 0;
    double max_threshold = self->options.intercept ? INFINITY : 0;
    for (int64_t i = 0; i < rows.count; i++) {
        const double boundary_sign = y[pr_get_index(rows, i)];
        if (boundary_sign <= 0) min_threshold = pr_max_double(min_threshold, sign * x[i]);
        if (boundary_sign >= 0) max_threshold = pr_min_double(max_threshold, sign * x[i]);
    }
    return min_threshold <= max_threshold;
}

/* Whether a single column separates the rows, in a direction that its bounds allow. */
static penreg_status find_separating_column(pr_arena *arena, const separation_problem *self,
                                            int64_t target, const pr_exec_context *exec,
                                            bool *is_found)
{
    const pr_index_view rows = self->data.row_weights.rows;
    const pr_matrix_view column = pr_allocate_matrix(arena, rows.count, 1);
    PR_TRY(arena->status);
    *is_found = false;
    for (int64_t k = 0; k < self->penalty.used.count && !*is_found; k++) {
        const int64_t j = self->penalty.used.data[k];
        pr_read_block(self->data.x, exec, rows,
                      pr_slice_indices(pr_view_list(self->penalty.used), k, 1), column);
        *is_found = (isinf(pr_get_upper_bound(&self->options, j)) &&
                     is_separating_column(self, target, column.data, 1)) ||
                    (isinf(pr_get_lower_bound(&self->options, j)) &&
                     is_separating_column(self, target, column.data, -1));
        PR_TRY(pr_report_progress(exec, 0, (double)rows.count));
    }
    return PENREG_OK;
}

/* The null model moves just the unpenalized columns. */
static penreg_status solve_surrogate(pr_arena *arena, const separation_problem *self,
                                     int64_t target, const pr_exec_context *exec)
{
    /* Rounding can end the steps before they outgrow the outliers, so an exact proof of separation
     * takes precedence over that confirmation. */
    pr_recession_test test = self->test;
    bool is_separated = false;
    if (test.has_outliers) PR_TRY(find_separating_column(arena, self, target, exec, &is_separated));
    test.has_outliers &= !is_separated;
    const pr_family surrogate = pr_create_separation_family(self->family);
    const pr_solver_settings settings = {.tol = PR_RECESSION_TOLERANCE,
                                         .max_iterations = MAX_ITERATIONS,
                                         .l2_unit = 1,
                                         .detects_separation = true,
                                         .recession_test = test};
    pr_loss *loss = NULL;
    pr_solver solver;
    pr_solve_info info;
    PR_TRY(pr_create_loss(arena, exec, &self->representation, &surrogate, target, &loss));
    PR_TRY(pr_solver_init(&solver, arena, loss, &self->representation, &self->penalty, &settings));
    return pr_fit_null_model(&solver, &info);
}

static penreg_status check_target(void *context, int64_t target, const pr_exec_context *exec)
{
    const separation_problem *self = context;
    pr_arena arena = {0};
    const penreg_status status =
        pr_destroy_and_return(&arena, solve_surrogate(&arena, self, target, exec));
    return pr_add_target_to_message(status, self->fit->path, target);
}

static penreg_status check_targets(separation_problem *self, const pr_exec_context *exec)
{
    const double cost = PASS_ESTIMATE * (double)(self->data.targets * self->data.x->rows *
                                                 self->penalty.used.count);
    return pr_run_tasks(exec, self->data.targets, cost, check_target, self);
}

/* A row with an outlier moves so much further than the others that it seems to be separated from
 * them. Such a result is confirmed by following the steps beyond what the outlier explains. */
static penreg_status detect_separation(separation_problem *self, const pr_exec_context *exec)
{
    PR_TRY(simplify_rows(self));
    PR_TRY(simplify_options(self));
    self->problem.data = &self->data;
    PR_TRY(pr_get_representation(&self->problem, self->options.intercept, PR_FROM_ROWS, false, exec,
                                 &self->representation));
    PR_TRY(pr_create_penalty(&self->arena, &self->options, self->representation.scales->scale,
                             self->data.x->cols, &self->penalty));
    const penreg_status status = check_targets(self, exec);
    if (status != PENREG_ERR_NO_SOLUTION) return status;
    PR_TRY(
        pr_measure_outlier_ratio(&self->data, exec, self->penalty.used, &self->test.outlier_ratio));
    self->test.has_outliers = self->test.outlier_ratio >= PR_MIN_OUTLIER_RATIO;
    return self->test.has_outliers ? check_targets(self, exec) : status;
}

static penreg_status check_columns(const pr_fit_context *fit, bool is_zero_lambda,
                                   const pr_exec_context *exec)
{
    separation_problem self = {.fit = fit,
                               .family = pr_get_family(fit->path->family),
                               .is_zero_lambda = is_zero_lambda,
                               .test.column_description = is_zero_lambda
                                                              ? "at lambda = 0 the columns"
                                                              : "the unpenalized columns"};
    if (!has_boundary_rows(fit->problem->data, self.family)) return PENREG_OK;
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    const penreg_status status = detect_separation(&self, &silent_context);
    pr_problem_destroy(&self.problem);
    return pr_destroy_and_return(&self.arena, status);
}

penreg_status pr_check_separation(const pr_fit_context *fit, const pr_exec_context *exec)
{
    if (pr_has_unpenalized(fit->options)) PR_TRY(check_columns(fit, false, exec));
    return pr_has_point(fit->path, true) ? check_columns(fit, true, exec) : PENREG_OK;
}
