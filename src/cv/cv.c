/* The cross-validation driver: fit all rows, score the folds on that grid, and extend the grid
 * while the minimum is at its edge or on a plateau. */
#include "cv/cv.h"

#include <assert.h>

#include "cv/grid_extension.h"
#include "cv/leave_one_out.h"

enum { MAX_EAGER_TARGETS = 4 }; /* See should_extend_eagerly(). */

/* Progress fractions of the context's setup, and of the fit that precedes the closed form. */
static const double SETUP_PROGRESS = 0.1;
static const double CLOSED_FORM_FIT_PROGRESS = 0.5;

/* The cross-validation of one L1 ratio. */
typedef struct grid_search {
    pr_cv_context *cv_context;
    penreg_options options;
    penreg_cv *cv;
    pr_arena arena;
    pr_grid_extension extension;
    pr_fold_report *reports; /* For each target. */
    bool has_closed_form;
} grid_search;

static pr_curve allocate_curve(penreg_cv *cv, const penreg_options *options, int64_t capacity)
{
    pr_arena *arena = &cv->arena;
    pr_curve curve = {.mean = PR_ALLOC(arena, double, capacity),
                      .se = PR_ALLOC(arena, double, capacity)};
    if (options->keep_fold_errors)
        curve.fold_errors = PR_ALLOC(arena, double, capacity * cv->folds);
    if (options->keep_predictions) curve.predictions = PR_ALLOC(arena, double, capacity * cv->rows);
    return curve;
}

static penreg_status init_curves(grid_search *search)
{
    penreg_cv *cv = search->cv;
    const int64_t targets = cv->path->targets;
    search->reports = PR_ALLOC(&search->arena, pr_fold_report, targets);
    PR_TRY(search->arena.status);
    cv->curves = PR_ALLOC_ZEROS(&cv->arena, pr_curve, targets);
    if (search->options.keep_predictions) cv->fold_of_row = PR_ALLOC(&cv->arena, int32_t, cv->rows);
    PR_TRY(cv->arena.status);
    if (search->options.keep_predictions)
        memcpy(cv->fold_of_row, search->cv_context->splits.fold_of_row,
               (size_t)cv->rows * sizeof(int32_t));
    for (int64_t t = 0; t < targets; t++) {
        const int64_t capacity = search->extension.grids[t].count;
        PR_TRY(pr_init_report(&search->arena, cv, capacity, &search->reports[t]));
        cv->curves[t] = allocate_curve(cv, &search->options, capacity);
    }
    return cv->arena.status;
}

/* Averages at all points, since a fold that is excluded at a new point is excluded at every
 * point. */
static penreg_status average_folds(pr_arena *arena, const grid_search *search, int64_t target,
                                   const pr_kernels *kernels)
{
    const pr_curve *curve = &search->cv->curves[target];
    const int64_t fold_count = search->cv->folds;
    double repeats = 1;
    PR_TRY(pr_exclude_folds(search->cv, target, &search->reports[target]));
    PR_TRY(pr_count_repeats(&search->cv_context->splits, curve->is_excluded, &repeats));
    double *weights = PR_ALLOC(arena, double, fold_count);
    double *errors = PR_ALLOC(arena, double, fold_count);
    PR_TRY(arena->status);
    for (int64_t fold = 0; fold < fold_count; fold++)
        weights[fold] =
            pr_is_excluded(curve, fold) ? 0 : search->cv_context->splits.test_weights[fold];
    const pr_error_weights error_weights = pr_normalize_weights(fold_count, weights);
    for (int64_t k = 0; k < search->cv->path->target_paths[target].length; k++) {
        for (int64_t fold = 0; fold < fold_count; fold++)
            errors[fold] =
                pr_is_excluded(curve, fold) ? 0 : curve->fold_errors[k * fold_count + fold];
        pr_set_error(curve, k, pr_summarize_errors(kernels, &error_weights, errors), repeats);
    }
    return PENREG_OK;
}

/* Fills the new fold errors with NaN, because a fold without a fit writes none. If the closed
 * form scored the earlier points without storing fold errors, they are scored again. */
static penreg_status prepare_fold_errors(grid_search *search, int64_t target)
{
    const int64_t fold_count = search->cv->folds;
    pr_curve *curve = &search->cv->curves[target];
    if (!curve->fold_errors) {
        const int64_t capacity = search->extension.grids[target].count;
        curve->fold_errors = PR_ALLOC(&search->arena, double, capacity *fold_count);
        search->extension.scored_lengths[target] = 0;
    }
    PR_TRY(search->arena.status);
    pr_fill(
        (search->cv->path->target_paths[target].length - search->extension.scored_lengths[target]) *
            fold_count,
        NAN, curve->fold_errors + search->extension.scored_lengths[target] * fold_count);
    return PENREG_OK;
}

static penreg_status score_new_points(grid_search *search, const pr_exec_context *exec)
{
    const penreg_cv *cv = search->cv;
    for (int64_t t = 0; cv->fold_of_row && t < cv->path->targets; t++)
        pr_fill((cv->path->target_paths[t].length - search->extension.scored_lengths[t]) * cv->rows,
                NAN, cv->curves[t].predictions + search->extension.scored_lengths[t] * cv->rows);
    const pr_scoring_request request = {.cv_context = search->cv_context,
                                        .options = &search->options,
                                        .cv = cv,
                                        .first = search->extension.scored_lengths,
                                        .reports = search->reports,
                                        .report_arena = &search->arena};
    if (search->has_closed_form)
        PR_TRY(pr_score_leave_one_out(&request, exec, &search->has_closed_form));
    if (search->has_closed_form) return PENREG_OK;
    for (int64_t t = 0; t < cv->path->targets; t++)
        PR_TRY(prepare_fold_errors(search, t));
    PR_TRY(pr_refit_folds(&request, pr_make_range(cv->folds), exec));
    for (int64_t t = 0; t < cv->path->targets; t++) {
        pr_arena arena = {0};
        if (search->extension.scored_lengths[t] < cv->path->target_paths[t].length)
            PR_TRY(pr_destroy_and_return(&arena, average_folds(&arena, search, t, exec->kernels)));
    }
    return PENREG_OK;
}

/* For few targets, scoring the whole extension is cheaper than the risk of factorizing every
 * fold twice. The closed form factorizes no folds, except for the influential rows of wide data. */
static bool should_extend_eagerly(const grid_search *search)
{
    const pr_problem_cache *problem = &search->cv_context->problem;
    const bool has_expensive_folds =
        !search->has_closed_form ||
        (search->options.standardize && pr_get_row_count(problem) <= pr_get_column_count(problem));
    return search->cv->path->targets <= MAX_EAGER_TARGETS &&
           search->extension.edge_limits[0] > search->extension.accepted_lengths[0] &&
           search->options.max_nonzeros == 0 && has_expensive_folds &&
           pr_is_direct_ridge(problem, &search->options);
}

static penreg_status fit_requested_points(grid_search *search, const pr_exec_context *exec)
{
    penreg_cv *cv = search->cv;
    pr_path_free(cv->path);
    PR_TRY(pr_fit_path(&search->cv_context->problem, &search->options,
                       search->extension.requested_grids, exec, &cv->path));
    for (int64_t t = 0; t < cv->path->targets; t++)
        search->extension.scored_lengths[t] =
            pr_min(search->extension.scored_lengths[t], cv->path->target_paths[t].length);
    return PENREG_OK;
}

static penreg_status finalize_curve(const grid_search *search, int64_t target)
{
    pr_target_path *target_path = &search->cv->path->target_paths[target];
    pr_curve *curve = &search->cv->curves[target];
    assert(search->extension.accepted_lengths[target] <= search->extension.scored_lengths[target]);
    target_path->length = search->extension.accepted_lengths[target];
    PR_REQUIRE(pr_find_min_error(target_path, curve, target_path->length) >= 0,
               PENREG_ERR_NUMERICAL, "the mean error of target %" PRId64 " is NaN at every lambda",
               target);
    if (!search->options.keep_fold_errors) curve->fold_errors = NULL;
    return pr_report_convergence(search->cv, target, &search->reports[target],
                                 search->cv_context->nonconverged_fit);
}

static penreg_status run_search(grid_search *search, const pr_exec_context *exec)
{
    penreg_cv *cv = search->cv;
    pr_problem_cache *problem = &search->cv_context->problem;
    const double fraction =
        search->has_closed_form ? CLOSED_FORM_FIT_PROGRESS : 1 / (double)(cv->folds + 1);
    const pr_exec_context full_fit_exec = pr_create_subcontext(exec, fraction);
    const pr_exec_context folds_exec = pr_create_subcontext(exec, 1 - fraction);
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    PR_TRY(pr_fit_path(problem, &search->options, NULL, &full_fit_exec, &cv->path));
    PR_TRY(
        pr_grid_extension_init(&search->arena, problem, &search->options, cv, &search->extension));
    PR_TRY(init_curves(search));
    if (should_extend_eagerly(search)) {
        pr_request_edge_points(&search->extension);
        PR_TRY(fit_requested_points(search, &silent_context));
    }
    PR_TRY(score_new_points(search, &folds_exec));
    for (;;) {
        bool has_new_points = false;
        PR_TRY(pr_extend_grids(&search->extension, &silent_context, &has_new_points));
        if (!has_new_points) break;
        PR_TRY(fit_requested_points(search, &silent_context));
        PR_TRY(score_new_points(search, &silent_context));
    }
    for (int64_t t = 0; t < cv->path->targets; t++)
        PR_TRY(finalize_curve(search, t));
    return PENREG_OK;
}

static penreg_status cross_validate_ratio(pr_cv_context *cv_context, const penreg_options *options,
                                          double l1_ratio, const pr_exec_context *exec,
                                          penreg_cv **out)
{
    PR_TRY(pr_cv_create(out));
    const pr_problem_cache *problem = &cv_context->problem;
    grid_search search = {.cv_context = cv_context, .options = *options, .cv = *out};
    search.options.l1_ratio = l1_ratio;
    search.cv->rows = cv_context->has_rows ? problem->data->x->rows : problem->moments->rows;
    search.cv->folds = cv_context->splits.count;
    search.cv->metric = (penreg_metric)options->metric;
    search.has_closed_form =
        cv_context->has_rows && cv_context->splits.folds->kind == PR_FOLDS_LEAVE_ONE_OUT &&
        l1_ratio == 0 && pr_get_fit_family(options)->is_quadratic && !pr_has_bounds(options);
    cv_context->problem.prefers_spectrum = search.has_closed_form;
    if (search.has_closed_form) search.options.solver = PENREG_SOLVER_AUTO;
    return pr_destroy_and_return(&search.arena, run_search(&search, exec));
}

static penreg_status cross_validate_ratios(pr_cv_context *cv_context, const pr_cv_source *source,
                                           const penreg_options *options,
                                           const pr_exec_context *exec, penreg_cv **out)
{
    const pr_double_array ratios = options->l1_ratios;
    penreg_options first_options = *options;
    first_options.l1_ratio = pr_get_column_option(ratios, 0, options->l1_ratio);
    const pr_exec_context setup_exec = pr_create_subcontext(exec, SETUP_PROGRESS);
    const pr_exec_context ratio_exec =
        pr_create_subcontext(exec, (1 - SETUP_PROGRESS) / (double)pr_max(ratios.count, 1));
    PR_TRY(pr_cv_context_init(cv_context, source, &first_options, &setup_exec));
    if (ratios.count <= 1)
        return cross_validate_ratio(cv_context, options, first_options.l1_ratio, &ratio_exec, out);
    PR_TRY(pr_cv_create(out));
    penreg_cv *cv = *out;
    cv->candidates = PR_ALLOC_ZEROS(&cv->arena, penreg_cv *, ratios.count);
    PR_TRY(cv->arena.status);
    cv->candidate_count = ratios.count;
    for (int64_t k = 0; k < ratios.count; k++)
        PR_TRY(cross_validate_ratio(cv_context, options, ratios.data[k], &ratio_exec,
                                    &cv->candidates[k]));
    return PENREG_OK;
}

penreg_status pr_cross_validate(const pr_cv_source *source, const penreg_options *options,
                                const pr_exec_context *exec, penreg_cv **out)
{
    pr_cv_context cv_context = {0};
    *out = NULL;
    const penreg_status status = cross_validate_ratios(&cv_context, source, options, exec, out);
    pr_cv_context_destroy(&cv_context);
    PR_TRY(pr_cv_free_on_error(status, out));
    PR_REQUIRE(!*cv_context.nonconverged_fit, PENREG_NOT_CONVERGED,
               "%s did not converge to tol = %g", cv_context.nonconverged_fit, options->tol);
    return PENREG_OK;
}
