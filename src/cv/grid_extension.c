#include "cv/grid_extension.h"

#include <assert.h>

/* One step adds two decades. A minimum at the edge extends the grid down to at most
 * MAX_EDGE_DECADES below lambda_max. */
enum { POINTS_PER_DECADE = 10, EXTENSION_STEP = 20, MAX_EDGE_DECADES = 10 };

/* Extension below the default grid, in decades. With an L1 term, a minimum at the edge may
 * always add MIN_EDGE_DECADES, since one column can inflate lambda_max arbitrarily. A plateau may
 * add MAX_PLATEAU_DECADES, which takes 1e-4 lambda_max down to its rounding error. */
enum { MIN_EDGE_DECADES = 4, MAX_PLATEAU_DECADES = 12 };

/* Keeps a point count that is an integer in exact arithmetic from being rounded down. */
static const double COUNT_ROUNDING_MARGIN = 1e-6;

static int64_t count_edge_points(const penreg_options *options, const pr_target_path *target_path)
{
    const double span =
        target_path->points[0].lambda / target_path->points[target_path->length - 1].lambda;
    const bool has_unequal_l1 =
        options->l1_ratio > 0 && (options->penalty_factors.count > 0 || !options->standardize);
    const double decades =
        pr_max_double(MAX_EDGE_DECADES - log10(span), has_unequal_l1 ? MIN_EDGE_DECADES : 0);
    return (int64_t)(POINTS_PER_DECADE * decades + COUNT_ROUNDING_MARGIN);
}

/* The grid of the first fit, followed, if it is a default grid, by its possible extension. */
static penreg_status plan_grid(pr_arena *arena, const pr_grid_extension *extension, int64_t target)
{
    const pr_target_path *target_path = &extension->cv->path->target_paths[target];
    const penreg_options *options = extension->options;
    const int64_t length = target_path->length;
    const bool is_extensible =
        options->lambdas.count == 0 && options->grid_ratio == 0 && length == options->grid_size;
    const int64_t edge_points = is_extensible ? count_edge_points(options, target_path) : 0;
    const bool is_tall = is_extensible && pr_count_residual_df(extension->problem, options) > 0;
    const int64_t capacity =
        length + (is_tall ? (int64_t)POINTS_PER_DECADE * MAX_PLATEAU_DECADES : edge_points);
    double *lambdas = PR_ALLOC(arena, double, capacity);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < length; k++)
        lambdas[k] = target_path->points[k].lambda;
    const double last_lambda = target_path->points[length - 1].lambda;
    for (int64_t k = length; k < capacity; k++)
        lambdas[k] = last_lambda * pow(10, (double)(length - 1 - k) / POINTS_PER_DECADE);
    extension->grids[target] = (pr_double_array){.data = lambdas, .count = capacity};
    extension->accepted_lengths[target] = length;
    extension->edge_limits[target] = length + edge_points;
    return PENREG_OK;
}

penreg_status pr_grid_extension_init(pr_arena *arena, pr_problem_cache *problem,
                                     const penreg_options *options, const penreg_cv *cv,
                                     pr_grid_extension *out)
{
    assert(cv->path);
    const int64_t targets = cv->path->targets;
    *out = (pr_grid_extension){.problem = problem,
                               .options = options,
                               .cv = cv,
                               .grids = PR_ALLOC(arena, pr_double_array, targets),
                               .requested_grids = PR_ALLOC(arena, pr_double_array, targets),
                               .scored_lengths = PR_ALLOC_ZEROS(arena, int64_t, targets),
                               .accepted_lengths = PR_ALLOC(arena, int64_t, targets),
                               .edge_limits = PR_ALLOC(arena, int64_t, targets),
                               .tested_lengths = PR_ALLOC_ZEROS(arena, int64_t, targets),
                               .plateau_queries = PR_ALLOC(arena, pr_plateau_query, targets)};
    PR_TRY(arena->status);
    for (int64_t t = 0; t < targets; t++)
        PR_TRY(plan_grid(arena, out, t));
    return PENREG_OK;
}

void pr_request_edge_points(const pr_grid_extension *extension)
{
    for (int64_t t = 0; t < extension->cv->path->targets; t++) {
        assert(extension->scored_lengths[t] == 0);
        extension->requested_grids[t] =
            (pr_double_array){.data = extension->grids[t].data, .count = extension->edge_limits[t]};
    }
}

/* Extends the accepted grid while the minimum error is at its last point. */
static void extend_at_edge(const pr_grid_extension *extension, int64_t target)
{
    const pr_target_path *target_path = &extension->cv->path->target_paths[target];
    const int64_t limit = pr_min(extension->edge_limits[target], extension->grids[target].count);
    int64_t *accepted_length = &extension->accepted_lengths[target];
    while (*accepted_length <= target_path->length && *accepted_length < limit &&
           pr_find_min_error(target_path, &extension->cv->curves[target], *accepted_length) ==
               *accepted_length - 1)
        *accepted_length = pr_min(*accepted_length + EXTENSION_STEP, limit);
}

/* Applies both extension rules until each target's grid is final or has unscored points. */
static penreg_status apply_extension_rules(const pr_grid_extension *extension,
                                           const pr_exec_context *exec)
{
    const penreg_path *path = extension->cv->path;
    for (bool is_extended = true; is_extended;) {
        for (int64_t t = 0; t < path->targets; t++) {
            extend_at_edge(extension, t);
            const int64_t length = extension->accepted_lengths[t];
            const bool needs_test = length <= path->target_paths[t].length &&
                                    length < extension->grids[t].count &&
                                    length != extension->tested_lengths[t];
            extension->plateau_queries[t] =
                (pr_plateau_query){.is_candidate = needs_test, .index = length - 1};
            if (needs_test) extension->tested_lengths[t] = length;
        }
        PR_TRY(pr_find_plateaus(extension->problem, extension->options, path, exec,
                                extension->plateau_queries));
        is_extended = false;
        for (int64_t t = 0; t < path->targets; t++) {
            if (!extension->plateau_queries[t].is_candidate) continue;
            extension->accepted_lengths[t] =
                pr_min(extension->accepted_lengths[t] + EXTENSION_STEP, extension->grids[t].count);
            is_extended = true;
        }
    }
    return PENREG_OK;
}

static void mark_scored(const pr_grid_extension *extension, int64_t target)
{
    const int64_t length = extension->cv->path->target_paths[target].length;
    /* A path that is shorter than requested was truncated by max_nonzeros. */
    if (extension->scored_lengths[target] > 0 && length < extension->requested_grids[target].count)
        extension->grids[target].count = length;
    extension->scored_lengths[target] = length;
    extension->accepted_lengths[target] =
        pr_min(extension->accepted_lengths[target], extension->grids[target].count);
}

/* Sets the grid to fit next, and returns whether it has new points. For direct ridge, extra
 * points are cheap compared with another factorization, so all up to the edge limit are
 * requested. */
static bool request_points(const pr_grid_extension *extension, int64_t target)
{
    int64_t count = pr_max(extension->accepted_lengths[target], extension->scored_lengths[target]);
    const bool has_new_points = count > extension->scored_lengths[target];
    if (has_new_points && pr_is_direct_ridge(extension->problem, extension->options))
        count =
            pr_max(count, pr_min(extension->edge_limits[target], extension->grids[target].count));
    extension->requested_grids[target] =
        (pr_double_array){.data = extension->grids[target].data, .count = count};
    return has_new_points;
}

penreg_status pr_extend_grids(const pr_grid_extension *extension, const pr_exec_context *exec,
                              bool *has_new_points)
{
    const int64_t targets = extension->cv->path->targets;
    for (int64_t t = 0; t < targets; t++)
        mark_scored(extension, t);
    PR_TRY(apply_extension_rules(extension, exec));
    *has_new_points = false;
    for (int64_t t = 0; t < targets; t++)
        *has_new_points |= request_points(extension, t);
    return PENREG_OK;
}
