#include "cv/refit.h"

#include <assert.h>

#include "cv/score.h"
#include "path/fit.h"
#include "path/pca_reduction.h"

/* The fractions of a fold's progress. */
static const double FIT_PROGRESS = 0.9;
static const double SCORE_PROGRESS = 0.1;

/* For the choice of a thread count: a fold's setup costs about as much as this many path points,
 * and a point costs one pass over the data plus this many multiply-adds of overhead. */
enum { SETUP_COST_IN_POINTS = 10, POINT_OVERHEAD_COST = 3000 };

typedef struct fold_batch {
    pr_scoring_request request;
    pr_index_view folds;
    pr_splits splits;
    penreg_options options;
    pr_double_array *grids;
    pr_arena *message_arenas; /* For each fold. */
    /* For a subset of the folds of tall data, the moments of the rows that none of them tests, and
     * the weights of the other rows. */
    bool has_common_moments;
    penreg_moments *common_moments;
    double *subset_weights;
} fold_batch;

/* The resources of one running fold. */
typedef struct fold_fit {
    int64_t task, fold;
    pr_arena arena;
    pr_data train, test;
    penreg_moments *train_moments;
    penreg_path *path;
} fold_fit;

static penreg_status compute_weighted_moments(pr_arena *arena, pr_data data, const double *weights,
                                              const pr_exec_context *exec, penreg_moments **out)
{
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    PR_TRY(pr_init_row_weights(arena, weights, data.x->rows, &data.row_weights));
    return data.row_weights.rows.count > 0 ? pr_compute_moments(&data, &silent_context, out)
                                           : pr_moments_create(data.x->cols, data.targets, out);
}

static penreg_status merge_subset_moments(const fold_batch *batch, const pr_exec_context *exec,
                                          fold_fit *fit)
{
    const int64_t n = batch->splits.data->x->rows;
    double *weights = PR_ALLOC(&fit->arena, double, n);
    PR_TRY(fit->arena.status);
    for (int64_t i = 0; i < n; i++)
        weights[i] = batch->splits.fold_of_row[i] == fit->fold ? 0 : batch->subset_weights[i];
    PR_TRY(compute_weighted_moments(&fit->arena, fit->train, weights, exec, &fit->train_moments));
    return pr_moments_merge(fit->train_moments, batch->common_moments, exec->kernels);
}

static penreg_status prepare_fold(const fold_batch *batch, const pr_exec_context *exec,
                                  fold_fit *fit)
{
    const pr_cv_context *cv_context = batch->request.cv_context;
    if (cv_context->has_rows) {
        PR_TRY(pr_get_split_rows(&fit->arena, &batch->splits, fit->fold, PR_TRAINING_ROWS,
                                 &fit->train));
        PR_TRY(pr_get_split_rows(&fit->arena, &batch->splits, fit->fold, PR_TEST_ROWS, &fit->test));
    }
    if (cv_context->has_fold_moments)
        return pr_merge_training_moments(cv_context, fit->fold, exec, &fit->train_moments);
    return batch->has_common_moments ? merge_subset_moments(batch, exec, fit) : PENREG_OK;
}

static penreg_status fit_and_score(const fold_batch *batch, const pr_exec_context *exec,
                                   fold_fit *fit)
{
    const pr_cv_context *cv_context = batch->request.cv_context;
    const pr_exec_context training_exec = pr_create_subcontext(exec, FIT_PROGRESS);
    const pr_exec_context testing_exec = pr_create_subcontext(exec, SCORE_PROGRESS);
    pr_problem_cache problem = {
        .data = cv_context->has_rows ? &fit->train : NULL,
        .moments = fit->train_moments,
        .quantized = batch->options.l1_ratio > 0 ? cv_context->problem.quantized : NULL,
        .is_fold = true};
    const penreg_status status =
        pr_fit_path(&problem, &batch->options, batch->grids, &training_exec, &fit->path);
    pr_problem_destroy(&problem);
    PR_TRY(status);
    for (int64_t t = 0; t < fit->path->targets; t++)
        pr_record_convergence(&batch->request.reports[t], fit->fold, &fit->path->target_paths[t],
                              batch->request.first[t]);
    const pr_scoring scoring = {
        .path = fit->path,
        .has_rows = cv_context->has_rows,
        .has_moments = cv_context->has_fold_moments,
        .test = &fit->test,
        .test_moments = cv_context->has_fold_moments ? cv_context->fold_moments[fit->fold] : NULL,
        .cv = batch->request.cv,
        .fold = fit->fold,
        .error_index = fit->task,
        .first = batch->request.first};
    return pr_score_fold(&scoring, &testing_exec);
}

/* Fits and scores one target, through single-target views of the batch. */
static penreg_status fit_one_target(fold_batch batch, int64_t target, const pr_exec_context *exec,
                                    fold_fit fit)
{
    const int64_t cols = fit.train.x->cols;
    penreg_cv cv = *batch.request.cv;
    cv.curves += target;
    batch.request.cv = &cv;
    batch.request.first += target;
    batch.request.reports += target;
    batch.grids += target;
    if (batch.options.start.count > 0)
        batch.options.start =
            (pr_double_array){.data = batch.options.start.data + target * cols, .count = cols};
    fit.train.y = fit.test.y = fit.train.y + target * fit.train.x->rows;
    fit.train.targets = fit.test.targets = 1;
    const penreg_status status = fit_and_score(&batch, exec, &fit);
    pr_path_free(fit.path);
    return status;
}

/* After PENREG_ERR_NO_SOLUTION: records the targets without a finite fit, and scores the
 * others. */
static penreg_status fit_targets_separately(const fold_batch *batch, const pr_exec_context *exec,
                                            const fold_fit *fit)
{
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    for (int64_t t = 0; t < fit->train.targets; t++) {
        const penreg_status status = fit->train.targets > 1
                                         ? fit_one_target(*batch, t, &silent_context, *fit)
                                         : PENREG_ERR_NO_SOLUTION;
        if (status != PENREG_ERR_NO_SOLUTION) {
            PR_TRY(status);
            continue;
        }
        char *cause = PR_ALLOC(&batch->message_arenas[fit->task], char, PR_MESSAGE_SIZE);
        PR_TRY(batch->message_arenas[fit->task].status);
        memcpy(cause, pr_get_message(), PR_MESSAGE_SIZE);
        batch->request.reports[t].no_fit_causes[fit->fold] = cause;
    }
    return PENREG_OK;
}

static penreg_status run_fold(void *context, int64_t task, const pr_exec_context *exec)
{
    const fold_batch *batch = context;
    fold_fit fit = {.task = task, .fold = pr_get_index(batch->folds, task)};
    penreg_status status = prepare_fold(batch, exec, &fit);
    status = status ? status : fit_and_score(batch, exec, &fit);
    if (status == PENREG_ERR_NO_SOLUTION && batch->request.reports->allows_no_fit)
        status = fit_targets_separately(batch, exec, &fit);
    pr_path_free(fit.path);
    pr_moments_free(fit.train_moments);
    pr_arena_destroy(&fit.arena);
    PR_REQUIRE(status >= 0 || status == PENREG_ERR_CANCELLED, status,
               "in the training rows of fold %" PRId64 ": %s", fit.fold, pr_get_message());
    return status;
}

static penreg_status compute_common_moments(pr_arena *arena, fold_batch *batch,
                                            const pr_exec_context *exec)
{
    const pr_data *data = batch->splits.data;
    bool *is_in_subset = PR_ALLOC_ZEROS(arena, bool, batch->splits.count);
    double *common_weights = PR_ALLOC_ZEROS(arena, double, data->x->rows);
    batch->subset_weights = PR_ALLOC_ZEROS(arena, double, data->x->rows);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < batch->folds.count; k++)
        is_in_subset[pr_get_index(batch->folds, k)] = true;
    for (int64_t k = 0; k < data->row_weights.rows.count; k++) {
        const int64_t i = pr_get_index(data->row_weights.rows, k);
        double *weights =
            is_in_subset[batch->splits.fold_of_row[i]] ? batch->subset_weights : common_weights;
        weights[i] = pr_get_weight(data->row_weights.weights, i);
    }
    batch->has_common_moments = true;
    return compute_weighted_moments(arena, *data, common_weights, exec, &batch->common_moments);
}

/* The lambdas of each target's unscored points. */
static penreg_status build_grids(pr_arena *arena, fold_batch *batch)
{
    const penreg_path *path = batch->request.cv->path;
    const int64_t *first = batch->request.first;
    batch->grids = PR_ALLOC(arena, pr_double_array, path->targets);
    for (int64_t t = 0; t < path->targets; t++) {
        const int64_t count = path->target_paths[t].length - first[t];
        double *lambdas = PR_ALLOC(arena, double, count);
        PR_TRY(arena->status);
        for (int64_t k = 0; k < count; k++)
            lambdas[k] = path->target_paths[t].points[first[t] + k].lambda;
        batch->grids[t] = (pr_double_array){.data = lambdas, .count = count};
    }
    return PENREG_OK;
}

static double estimate_batch_cost(const fold_batch *batch)
{
    const penreg_path *path = batch->request.cv->path;
    int64_t point_count = SETUP_COST_IN_POINTS;
    for (int64_t t = 0; t < path->targets; t++)
        point_count += batch->grids[t].count;
    const double pass_cost = batch->request.cv_context->has_fold_moments
                                 ? pr_square((double)path->cols)
                                 : pr_estimate_pass_cost(batch->splits.data->x);
    return (double)batch->folds.count * (double)point_count * (pass_cost + POINT_OVERHEAD_COST);
}

static penreg_status run_batch(pr_arena *arena, fold_batch *batch, const pr_exec_context *exec)
{
    const penreg_path *path = batch->request.cv->path;
    PR_TRY(build_grids(arena, batch));
    pr_cv_context *cv_context = batch->request.cv_context;
    const bool is_subset = batch->folds.count < batch->splits.count;
    if (is_subset && pr_uses_gram(&cv_context->problem, &batch->options))
        PR_TRY(compute_common_moments(arena, batch, exec));
    /* Without per-fold standardization, all folds share one PCA reduction. */
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    pr_pca_reduction reduction = {.spectrum = NULL};
    if (!batch->options.standardize && !is_subset)
        PR_TRY(pr_reduce_to_components(arena, &cv_context->problem, &batch->options, path,
                                       &silent_context, &reduction));
    if (reduction.spectrum) {
        batch->splits.data = &reduction.data;
        batch->options = reduction.options;
    }
    return pr_run_tasks(exec, batch->folds.count, estimate_batch_cost(batch), run_fold, batch);
}

penreg_status pr_refit_folds(const pr_scoring_request *request, pr_index_view folds,
                             const pr_exec_context *exec)
{
    assert(request->cv->folds == folds.count);
    assert(folds.count == request->cv_context->splits.count ||
           request->cv_context->splits.is_partition);
    pr_arena arena = {0};
    fold_batch batch = {.request = *request,
                        .folds = folds,
                        .splits = request->cv_context->splits,
                        .options = *request->options,
                        .message_arenas = PR_ALLOC_ZEROS(&arena, pr_arena, folds.count)};
    PR_TRY(arena.status);
    batch.options.max_nonzeros = 0; /* The fit to all rows has fixed the grid length. */
    const penreg_status status = run_batch(&arena, &batch, exec);
    for (int64_t k = 0; k < folds.count; k++)
        pr_arena_merge(request->report_arena, &batch.message_arenas[k]);
    pr_moments_free(batch.common_moments);
    return pr_destroy_and_return(&arena, status);
}
