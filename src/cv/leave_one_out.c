#include "cv/leave_one_out.h"

#include <assert.h>

#include "base/index_list.h"
#include "cv/influence.h"
#include "cv/loo_block.h"
#include "path/fit.h"

/* Validation errors need fewer digits than coefficients, so the spectrum is tested at this tol. */
static const double CLOSED_FORM_TOLERANCE = 1e-4;
/* The closed form and the refits each report this fraction of the progress. */
static const double STAGE_PROGRESS = 0.5;
/* Multiply-adds of the thin matrix products on a block, per unit of cost. */
static const double BLOCK_PRODUCT_SPEEDUP = 4;

typedef struct loo_scorer {
    pr_loo_problem loo;
    const penreg_cv *cv;
    int64_t chunk_count;           /* Ranges of rows that are scored in parallel. */
    pr_running_stats *error_stats; /* max_length x targets x chunk_count */
    bool *needs_refit;             /* For each row with positive weight. */
    atomic_bool is_undefined;      /* Some error is not finite. */
} loo_scorer;

typedef struct row_chunk {
    pr_loo_block block;
    pr_index_list refitted_rows; /* Within the block. */
    double *weight_buffer;
    pr_error_weights error_weights; /* Zero at the refitted rows. */
    pr_running_stats *error_stats;  /* max_length x targets */
} row_chunk;

static void exclude_refitted_rows(const loo_scorer *scorer, row_chunk *chunk)
{
    const pr_loo_block *block = &chunk->block;
    chunk->refitted_rows.count = 0;
    for (int64_t i = 0; i < block->rows.count; i++) {
        const bool is_refitted = scorer->needs_refit[block->first_row + i];
        if (is_refitted) pr_append(&chunk->refitted_rows, i);
        chunk->weight_buffer[i] = is_refitted ? 0 : block->weights[i];
    }
    chunk->error_weights = pr_normalize_weights(block->rows.count, chunk->weight_buffer);
}

/* Converts the residuals at point l of the slice to errors, in place, and accumulates them. */
static void record_errors(loo_scorer *scorer, const row_chunk *chunk, pr_path_slice slice,
                          int64_t l)
{
    const pr_loo_block *block = &chunk->block;
    const pr_kernels *kernels = block->exec->kernels;
    const pr_curve *curve = &scorer->cv->curves[slice.target];
    const int64_t n = block->rows.count;
    const int64_t row_count = scorer->loo.data->x->rows;
    double *errors = pr_get_column(block->residuals, l);
    for (int64_t k = 0; k < chunk->refitted_rows.count; k++)
        errors[chunk->refitted_rows.data[k]] = 0;
    for (int64_t k = 0; curve->predictions && k < n; k++) {
        const int64_t i = pr_get_index(block->rows, k);
        curve->predictions[(slice.first + l) * row_count + i] =
            scorer->loo.data->y[slice.target * row_count + i] - errors[k];
    }
    if (scorer->cv->metric == PENREG_METRIC_ABSOLUTE)
        for (int64_t k = 0; k < n; k++)
            errors[k] = fabs(errors[k]);
    else
        kernels->scale(n, 1, errors, errors, 0, errors);
    if (curve->fold_errors)
        pr_copy(n, errors,
                curve->fold_errors + (slice.first + l) * scorer->cv->folds + block->first_row);
    const pr_running_stats stats = pr_summarize_errors(kernels, &chunk->error_weights, errors);
    if (!isfinite(stats.mean)) scorer->is_undefined = true;
    pr_merge_running_stats(&chunk->error_stats[slice.target * scorer->loo.max_length + l], stats);
}

static penreg_status score_block(loo_scorer *scorer, row_chunk *chunk, double fraction)
{
    const pr_loo_problem *loo = &scorer->loo;
    const pr_loo_block *block = &chunk->block;
    exclude_refitted_rows(scorer, chunk);
    for (int64_t t = 0; t < loo->path->targets; t++) {
        const pr_path_slice slice = pr_loo_get_slice(loo, t);
        pr_loo_compute_residuals(loo, block, slice);
        for (int64_t l = 0; l < slice.count; l++)
            record_errors(scorer, chunk, slice, l);
        PR_TRY(pr_report_progress(block->exec, fraction / (double)loo->path->targets,
                                  (double)(block->rows.count * slice.count * loo->spectrum->rank)));
    }
    return PENREG_OK;
}

static penreg_status score_chunk(pr_arena *arena, loo_scorer *scorer, int64_t index,
                                 const pr_exec_context *exec)
{
    const pr_loo_problem *loo = &scorer->loo;
    const int64_t row_count = loo->data->row_weights.rows.count;
    const int64_t start = pr_get_chunk_start(row_count, scorer->chunk_count, index);
    const int64_t end = pr_get_chunk_start(row_count, scorer->chunk_count, index + 1);
    const int64_t block_rows =
        pr_ceil_div(end - start, pr_ceil_div(end - start, PR_LOO_BLOCK_ROWS));
    row_chunk chunk = {.block = pr_loo_allocate_block(arena, loo, block_rows, exec),
                       .refitted_rows = pr_allocate_list(arena, block_rows),
                       .weight_buffer = PR_ALLOC(arena, double, block_rows),
                       .error_stats =
                           scorer->error_stats + index * loo->max_length * loo->data->targets};
    PR_TRY(arena->status);
    for (int64_t first_row = start; first_row < end; first_row += block_rows) {
        const int64_t count = pr_min(block_rows, end - first_row);
        PR_TRY(pr_loo_load_block(loo, &chunk.block, first_row, count, scorer->needs_refit));
        PR_TRY(score_block(scorer, &chunk, (double)count / (double)(end - start)));
    }
    return PENREG_OK;
}

static penreg_status run_chunk_task(void *context, int64_t index, const pr_exec_context *exec)
{
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, score_chunk(&arena, context, index, exec));
}

static penreg_status score_all_rows(pr_arena *arena, loo_scorer *scorer,
                                    const pr_exec_context *exec)
{
    const int64_t rank = scorer->loo.spectrum->rank;
    const int64_t row_count = scorer->loo.spectrum->standard_form->rows;
    const int64_t point_count = scorer->loo.max_length * scorer->loo.data->targets;
    const double cost =
        (double)(row_count * rank) * (double)(rank + point_count) / BLOCK_PRODUCT_SPEEDUP;
    scorer->chunk_count = pr_min(pr_get_thread_count(exec, cost), row_count);
    scorer->error_stats =
        PR_ALLOC_ZEROS(arena, pr_running_stats, scorer->chunk_count * point_count);
    PR_TRY(arena->status);
    return pr_run_tasks(exec, scorer->chunk_count, cost, run_chunk_task, scorer);
}

/* Merges the errors of the refitted rows, which are the fold errors of `refits`. */
static void merge_refits(const loo_scorer *scorer, const penreg_cv *refits, pr_index_list rows,
                         const pr_error_weights *weights, const pr_kernels *kernels)
{
    for (int64_t t = 0; t < scorer->loo.data->targets; t++) {
        double *fold_errors = scorer->cv->curves[t].fold_errors;
        for (int64_t k = scorer->loo.first[t]; k < scorer->cv->path->target_paths[t].length; k++) {
            double *errors = refits->curves[t].fold_errors + k * rows.count;
            if (fold_errors) pr_scatter(errors, rows, fold_errors + k * scorer->cv->folds);
            pr_merge_running_stats(
                &scorer->error_stats[t * scorer->loo.max_length + k - scorer->loo.first[t]],
                pr_summarize_errors(kernels, weights, errors));
        }
    }
}

static penreg_status refit_flagged_rows(pr_arena *arena, const loo_scorer *scorer,
                                        pr_scoring_request request, const pr_exec_context *exec)
{
    pr_index_list rows = pr_allocate_list(arena, scorer->cv->folds);
    PR_TRY(arena->status);
    pr_list_set_flags(scorer->needs_refit, scorer->cv->folds, &rows);
    if (rows.count == 0) return PENREG_OK;
    penreg_cv refits = *scorer->cv;
    refits.folds = rows.count;
    refits.curves = PR_ALLOC(arena, pr_curve, scorer->loo.data->targets);
    double *weights = PR_ALLOC(arena, double, rows.count);
    PR_TRY(arena->status);
    for (int64_t t = 0; t < scorer->loo.data->targets; t++) {
        refits.curves[t] = scorer->cv->curves[t];
        refits.curves[t].fold_errors =
            PR_ALLOC(arena, double, rows.count * scorer->cv->path->target_paths[t].length);
    }
    PR_TRY(arena->status);
    request.cv = &refits;
    PR_TRY(pr_refit_folds(&request, pr_view_list(rows), exec));
    pr_gather(request.cv_context->splits.test_weights, rows, weights);
    const pr_error_weights error_weights = pr_normalize_weights(rows.count, weights);
    merge_refits(scorer, &refits, rows, &error_weights, exec->kernels);
    return PENREG_OK;
}

static void set_errors(const loo_scorer *scorer)
{
    const int64_t targets = scorer->loo.data->targets;
    for (int64_t t = 0; t < targets; t++) {
        for (int64_t l = 0; l < scorer->cv->path->target_paths[t].length - scorer->loo.first[t];
             l++) {
            pr_running_stats stats = {0};
            for (int64_t chunk = 0; chunk < scorer->chunk_count; chunk++)
                pr_merge_running_stats(
                    &stats,
                    scorer->error_stats[(chunk * targets + t) * scorer->loo.max_length + l]);
            pr_set_error(&scorer->cv->curves[t], scorer->loo.first[t] + l, stats, 1);
        }
    }
}

static penreg_status score_and_refit(pr_arena *arena, loo_scorer *scorer,
                                     const pr_scoring_request *request, double min_shift,
                                     const pr_exec_context *exec)
{
    pr_loo_problem *loo = &scorer->loo;
    const pr_exec_context stage_exec = pr_create_subcontext(exec, STAGE_PROGRESS);
    scorer->needs_refit = PR_ALLOC_ZEROS(arena, bool, scorer->cv->folds);
    PR_TRY(arena->status);
    if (loo->options->standardize)
        PR_TRY(pr_flag_influential_rows(loo->data, loo->spectrum->standard_form, exec,
                                        scorer->needs_refit));
    PR_TRY(pr_loo_problem_init(arena, loo, min_shift, &stage_exec));
    PR_TRY(score_all_rows(arena, scorer, &stage_exec));
    if (scorer->is_undefined) return PENREG_OK;
    PR_TRY(refit_flagged_rows(arena, scorer, *request, &stage_exec));
    set_errors(scorer);
    return PENREG_OK;
}

static double find_min_shift(const pr_loo_problem *loo)
{
    double min_shift = DBL_MAX;
    for (int64_t t = 0; t < loo->path->targets; t++) {
        const pr_target_path *target_path = &loo->path->target_paths[t];
        for (int64_t k = loo->first[t]; k < target_path->length; k++)
            min_shift =
                pr_min_double(min_shift, target_path->points[k].lambda * target_path->ridge_unit);
    }
    return min_shift;
}

static bool is_closed_form_valid(const pr_loo_problem *loo, double min_shift)
{
    const pr_standard_form *form = loo->spectrum->standard_form;
    /* The limit as lambda -> 0 equals the minimum-norm fit at 0 only without penalty factors. */
    const bool has_limit = min_shift > 0 || loo->options->penalty_factors.count == 0;
    return has_limit &&
           (form->problem.method == PR_BY_SVD ||
            pr_meets_accuracy(form, loo->spectrum->range, min_shift, CLOSED_FORM_TOLERANCE));
}

penreg_status pr_score_leave_one_out(const pr_scoring_request *request, const pr_exec_context *exec,
                                     bool *is_done)
{
    pr_problem_cache *problem = &request->cv_context->problem;
    assert(request->cv_context->has_rows && request->cv->folds == pr_get_row_count(problem));
    loo_scorer scorer = {.loo = {.data = problem->data,
                                 .options = request->options,
                                 .path = request->cv->path,
                                 .first = request->first},
                         .cv = request->cv};
    pr_loo_problem *loo = &scorer.loo;
    for (int64_t t = 0; t < loo->path->targets; t++)
        loo->max_length = pr_max(loo->max_length, pr_loo_get_slice(loo, t).count);
    *is_done = true;
    if (loo->max_length == 0) return PENREG_OK;
    const double min_shift = find_min_shift(loo);
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    PR_TRY(pr_get_spectrum(problem, loo->options, min_shift, &silent_context, &loo->spectrum));
    *is_done = is_closed_form_valid(loo, min_shift);
    if (!*is_done) return PENREG_OK;
    pr_arena arena = {0};
    PR_TRY(
        pr_destroy_and_return(&arena, score_and_refit(&arena, &scorer, request, min_shift, exec)));
    *is_done = !scorer.is_undefined;
    return PENREG_OK;
}
