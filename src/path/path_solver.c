#include "path/path_solver.h"

#include "path/path_worker.h"
#include "path/ridge_range.h"
#include "path/tuning.h"

/* The fractions of the progress that computing a Gram matrix, or any other preparation, takes. */
static const double GRAM_PROGRESS = 0.7;
static const double PREPARATION_PROGRESS = 0.1;

typedef struct partition_tasks {
    pr_path_context *context;
    int64_t partition_count; /* For each target. */
    pr_arena *result_arenas; /* For each task. */
} partition_tasks;

static penreg_status run_grid_task(void *context, int64_t target, const pr_exec_context *exec)
{
    return pr_build_target_grid(context, target, exec);
}

static penreg_status run_partition_task(void *context, int64_t task, const pr_exec_context *exec)
{
    const partition_tasks *tasks = context;
    const int64_t count = tasks->partition_count;
    const pr_grid_partition partition = {
        .target = task / count, .index = task % count, .count = count};
    return pr_solve_partition(tasks->context, partition, &tasks->result_arenas[task], exec);
}

static int64_t count_partitions(const pr_fit_context *fit, int thread_count)
{
    if (!fit->plan.partitions_grid || fit->is_retry) return 1;
    const int64_t length =
        fit->has_grids ? fit->path->target_paths[0].length : fit->options->grid_size;
    const int64_t max_count = pr_min(PR_MAX_PARTITIONS, length / PR_MIN_PARTITION_LENGTH);
    return pr_max(1, pr_min(thread_count / fit->path->targets, max_count));
}

static penreg_status run_partitions(pr_arena *arena, pr_path_context *context,
                                    const pr_exec_context *exec)
{
    pr_fit_context *fit = &context->fit;
    const int64_t targets = fit->path->targets;
    const double pass_cost = context->representation.kind == PR_FROM_ROWS
                                 ? pr_get_matrix_traits(fit->problem->data->x).pass_cost
                                 : pr_square((double)fit->path->cols);
    const double cost = (double)targets * (PR_PASSES_PER_PATH * pass_cost + PR_PATH_OVERHEAD);
    const int64_t count = count_partitions(fit, pr_get_thread_count(exec, cost));
    partition_tasks tasks = {context, count, PR_ALLOC_ZEROS(arena, pr_arena, count * targets)};
    PR_TRY(arena->status);
    if (count > 1 && !fit->has_grids) {
        const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
        PR_TRY(pr_run_tasks(&silent_context, targets, cost, run_grid_task, context));
        fit->has_grids = true;
    }
    const penreg_status status =
        pr_run_tasks(exec, count * targets, cost, run_partition_task, &tasks);
    for (int64_t task = 0; task < count * targets; task++)
        pr_arena_merge(&fit->path->target_paths[task / count].arena, &tasks.result_arenas[task]);
    return status;
}

static penreg_status solve_targets(pr_arena *arena, pr_path_context *context,
                                   const pr_exec_context *exec)
{
    const pr_fit_context *fit = &context->fit;
    const penreg_options *options = fit->options;
    const bool computes_gram = fit->plan.representation == PR_FROM_GRAM && !fit->problem->moments;
    const double progress = computes_gram ? GRAM_PROGRESS : PREPARATION_PROGRESS;
    const pr_exec_context preparation_context = pr_create_subcontext(exec, progress);
    const pr_exec_context solver_context = pr_create_subcontext(exec, 1 - progress);
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    PR_TRY(pr_get_representation(fit->problem, options->intercept, fit->plan.representation,
                                 fit->plan.quantizes, &preparation_context,
                                 &context->representation));
    const pr_scales *scales = context->representation.scales;
    PR_TRY(pr_create_penalty(arena, options, scales->scale, fit->path->cols, &context->penalty));
    PR_TRY(pr_point_format_init(&context->point_format, arena, fit->path, options, scales));
    if (!fit->has_grids && !context->penalty.has_l1)
        PR_TRY(pr_estimate_ridge_range(fit, &context->representation, &context->penalty,
                                       &silent_context, &context->ridge_range));
    return run_partitions(arena, context, &solver_context);
}

/* A Gram matrix squares the condition number. Where that defeats a fit, the rows are tried. */
penreg_status pr_solve_path(const pr_fit_context *fit, const pr_exec_context *exec)
{
    pr_arena arena = {0};
    pr_path_context first = {.fit = *fit};
    PR_TRY(pr_destroy_and_return(&arena, solve_targets(&arena, &first, exec)));
    const bool has_failed = first.has_nonconverged || first.has_inexact_grid;
    if (!has_failed || fit->plan.representation == PR_FROM_ROWS || !fit->problem->data)
        return PENREG_OK;
    pr_path_context retry = {.fit = *fit};
    retry.fit.plan.representation = PR_FROM_ROWS;
    retry.fit.has_grids = retry.fit.is_retry = !first.has_inexact_grid;
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    return pr_destroy_and_return(&arena, solve_targets(&arena, &retry, &silent_context));
}
