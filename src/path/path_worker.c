#include "path/path_worker.h"

#include <stdlib.h>

#include "path/tuning.h"

typedef struct path_worker {
    pr_path_context *context;
    const penreg_options *options;
    pr_grid_partition partition;
    pr_target_path *target_path;
    pr_arena *result_arena;
    pr_arena arena;
    pr_solver solver;
    double lambda_unit;    /* Converts the user's lambda to the solver's. */
    double current_lambda; /* Of the solver's solution; 0 without an L1 term. */
} path_worker;

/* A distant lambda is reached faster through loose fits, each of which changes the support little.
 */
static penreg_status run_continuation(path_worker *worker, double lambda)
{
    const pr_index_list *support = &worker->solver.iterate.support;
    double ratio = PR_CONTINUATION_RATIO;
    while (lambda > 0 && lambda < PR_CONTINUATION_RATIO * ratio * worker->current_lambda &&
           support->count + PR_SMALL_SUPPORT_CHANGE < worker->context->penalty.used.count) {
        const int64_t previous_count = support->count;
        worker->current_lambda *= ratio;
        const pr_solve_params params = {.lambda = worker->current_lambda,
                                        .next_lambda =
                                            pr_max_double(ratio * worker->current_lambda, lambda),
                                        .tol = PR_CONTINUATION_TOL,
                                        .is_intermediate = true};
        pr_solve_info info;
        PR_TRY(pr_solve_at_lambda(&worker->solver, &params, &info));
        if (llabs(support->count - previous_count) < PR_SMALL_SUPPORT_CHANGE)
            ratio *=
                pr_min_double(1 - PR_CONTINUATION_OFFSET, sqrt(ratio) + PR_CONTINUATION_OFFSET);
        else
            ratio = pr_min_double(sqrt(ratio), PR_CONTINUATION_RATIO);
    }
    return PENREG_OK;
}

/* The user's warm start, as theta; NULL if there is none. */
static penreg_status read_initial_point(path_worker *worker, const double **out)
{
    const int64_t cols = worker->context->penalty.cols;
    *out = NULL;
    if (worker->options->start.count == 0) return PENREG_OK;
    double *theta = PR_ALLOC(&worker->arena, double, cols);
    PR_TRY(worker->arena.status);
    worker->solver.iterate.loss->exec->kernels->scale(
        cols, 1, worker->context->representation.scales->scale,
        worker->options->start.data + worker->partition.target * cols, 0, theta);
    *out = theta;
    return PENREG_OK;
}

static penreg_status solve_point(path_worker *worker, const pr_solve_params *params,
                                 pr_point *point)
{
    pr_path_context *context = worker->context;
    pr_solve_info info;
    if (!params->initial_point) PR_TRY(run_continuation(worker, params->lambda));
    PR_TRY(pr_solve_at_lambda(&worker->solver, params, &info));
    if (context->penalty.has_l1 &&
        (params->initial_point || params->lambda < worker->current_lambda))
        worker->current_lambda = params->lambda;
    if (!info.converged) context->has_nonconverged = true;
    return pr_store_solver_point(worker->result_arena, &context->point_format,
                                 &worker->solver.iterate, &info, point);
}

/* Copies all but lambda, which other partitions may be reading. */
static void copy_solution(const pr_point *from, pr_point *to)
{
    _Static_assert(offsetof(pr_point, intercept) == sizeof from->lambda, "lambda must be first");
    memcpy(&to->intercept, &from->intercept, sizeof *to - offsetof(pr_point, intercept));
}

/* List the partition's points by descending lambda, on the solver's scale. Returns their count. */
static int64_t sort_points(const path_worker *worker, pr_sort_entry *order)
{
    const pr_fit_context *fit = &worker->context->fit;
    const pr_point *points = worker->target_path->points;
    int64_t count = 0;
    for (int64_t k = 0; k < worker->target_path->length; k++)
        if ((points[k].lambda > 0 || !fit->plan.factorizes_zero_lambda) &&
            !(fit->is_retry && points[k].converged))
            order[count++] = (pr_sort_entry){points[k].lambda * worker->lambda_unit, k};
    pr_sort_descending(order, count);
    int64_t own_count = 0;
    for (int64_t k = 0, distinct_count = 0; k < count; k++) {
        const bool is_own = distinct_count % worker->partition.count == worker->partition.index;
        distinct_count += k + 1 < count && order[k + 1].key != order[k].key;
        if (is_own) order[own_count++] = order[k];
    }
    return own_count;
}

static penreg_status solve_points(path_worker *worker, const pr_exec_context *exec)
{
    pr_point *points = worker->target_path->points;
    pr_sort_entry *order = PR_ALLOC(&worker->arena, pr_sort_entry, worker->target_path->length);
    pr_solve_params params = {.tol = worker->options->tol};
    PR_TRY(worker->arena.status);
    PR_TRY(read_initial_point(worker, &params.initial_point));
    const int64_t count = sort_points(worker, order);
    if (count == 0) return pr_report_progress(exec, 1, 0);
    for (int64_t k = 0; k < count; k++) {
        pr_point *point = &points[order[k].index];
        params.lambda = order[k].key;
        params.next_lambda = order[pr_min(k + 1, count - 1)].key;
        if (k > 0 && point->lambda == points[order[k - 1].index].lambda)
            copy_solution(&points[order[k - 1].index], point);
        else
            PR_TRY(solve_point(worker, &params, point));
        params.initial_point = NULL;
        if (worker->options->max_nonzeros > 0 && point->count > worker->options->max_nonzeros)
            return pr_report_progress(exec, (double)(count - k) / (double)count, 0);
        PR_TRY(pr_report_progress(exec, 1 / (double)count, 0));
    }
    return PENREG_OK;
}

static penreg_status build_default_grid(const path_worker *worker)
{
    const pr_path_context *context = worker->context;
    const pr_iterate *iterate = &worker->solver.iterate;
    const double curvature =
        iterate->loss->null_curvature / iterate->loss->weight / iterate->strength.l2_unit;
    const pr_lambda_range range =
        context->penalty.has_l1
            ? pr_get_l1_range(iterate, pr_get_row_count(context->fit.problem),
                              worker->options->l1_ratio, worker->current_lambda, curvature)
            : (pr_lambda_range){curvature * context->ridge_range.max,
                                curvature * context->ridge_range.min};
    return pr_build_default_grid(worker->target_path, worker->options, range, worker->lambda_unit);
}

/* Leaves the solver at the null model, and the target with a grid. */
static penreg_status start_worker(path_worker *worker, const pr_exec_context *exec)
{
    pr_path_context *context = worker->context;
    const penreg_options *options = worker->options;
    pr_loss *loss = NULL;
    PR_TRY(pr_create_loss(&worker->arena, exec, &context->representation,
                          pr_get_fit_family(options), worker->partition.target, &loss));
    worker->lambda_unit = pr_get_lambda_unit(options, loss->weight);
    const pr_solver_settings settings = {
        .tol = options->tol,
        .max_iterations = options->max_iterations,
        .descent_only = options->solver == PENREG_SOLVER_DESCENT,
        .l2_unit = pr_get_l2_unit(options, 2 * loss->null_value, loss->weight)};
    pr_solve_info null_model;
    PR_TRY(pr_solver_init(&worker->solver, &worker->arena, loss, &context->representation,
                          &context->penalty, &settings));
    PR_TRY(pr_fit_null_model(&worker->solver, &null_model));
    if (context->penalty.has_l1 && !(context->fit.has_grids && options->start.count > 0))
        PR_TRY(pr_compute_lambda_max(&worker->solver, &worker->current_lambda));
    if (context->fit.has_grids) return PENREG_OK;
    if (!null_model.converged && null_model.gap > options->tol) context->has_inexact_grid = true;
    return build_default_grid(worker);
}

static path_worker create_worker(pr_path_context *context, pr_grid_partition partition)
{
    return (path_worker){.context = context,
                         .options = context->fit.options,
                         .partition = partition,
                         .target_path = &context->fit.path->target_paths[partition.target]};
}

static penreg_status finish_worker(path_worker *worker, penreg_status status)
{
    pr_arena_destroy(&worker->arena);
    return pr_add_target_to_message(status, worker->context->fit.path, worker->partition.target);
}

penreg_status pr_build_target_grid(pr_path_context *context, int64_t target,
                                   const pr_exec_context *exec)
{
    path_worker worker = create_worker(context, (pr_grid_partition){target, 0, 1});
    return finish_worker(&worker, start_worker(&worker, exec));
}

penreg_status pr_solve_partition(pr_path_context *context, pr_grid_partition partition,
                                 pr_arena *result_arena, const pr_exec_context *exec)
{
    assert(context->fit.has_grids || partition.count == 1);
    path_worker worker = create_worker(context, partition);
    worker.result_arena = result_arena;
    if (context->fit.has_grids && worker.target_path->length == 0)
        return pr_report_progress(exec, 1, 0);
    const penreg_status status = start_worker(&worker, exec);
    return finish_worker(&worker, status ? status : solve_points(&worker, exec));
}
