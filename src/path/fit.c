#include "path/fit.h"

#include "matrix/products_sparse.h"
#include "path/direct_path.h"
#include "path/least_squares.h"
#include "path/path_solver.h"
#include "path/pca_reduction.h"
#include "path/separation.h"

/* On the solvers' scale; it leaves room below DBL_MAX for a sum with the eigenvalues. */
static const double MAX_LAMBDA = 1e305;

static penreg_status set_grids(penreg_path *path, const penreg_options *options,
                               const pr_double_array *grids)
{
    for (int64_t t = 0; t < path->targets; t++) {
        const pr_double_array grid = grids ? grids[t] : options->lambdas;
        PR_TRY(pr_allocate_points(&path->target_paths[t], grid.count));
        for (int64_t k = 0; k < grid.count; k++) {
            PR_REQUIRE(grid.data[k] * pr_get_lambda_unit(options, path->weight) < MAX_LAMBDA,
                       PENREG_ERR_ARGUMENT, "lambdas[%" PRId64 "] is %g, which is too large", k,
                       grid.data[k]);
            path->target_paths[t].points[k].lambda = grid.data[k];
        }
    }
    return PENREG_OK;
}

/* Remove the largest lambda with too many non-zeros, and all below it. */
static penreg_status truncate_at_max_nonzeros(pr_arena *arena, penreg_path *path, int64_t target,
                                              int64_t max_nonzeros, const pr_exec_context *exec)
{
    pr_target_path *target_path = &path->target_paths[target];
    pr_point *points = target_path->points;
    double *counts = PR_ALLOC(arena, double, target_path->length);
    PR_TRY(arena->status);
    PR_TRY(pr_count_nonzeros((pr_path_slice){path, target, 0, target_path->length}, exec, counts));
    double cutoff = -INFINITY;
    for (int64_t k = 0; k < target_path->length; k++)
        if (counts[k] > (double)max_nonzeros) cutoff = pr_max_double(cutoff, points[k].lambda);
    int64_t kept_count = 0;
    for (int64_t k = 0; k < target_path->length; k++)
        if (points[k].lambda > cutoff) points[kept_count++] = points[k];
    target_path->length = kept_count;
    PR_REQUIRE(kept_count > 0, PENREG_ERR_ARGUMENT,
               "every fit has more than max_nonzeros = %" PRId64 " non-zeros", max_nonzeros);
    return PENREG_OK;
}

static penreg_status fit_penalized(pr_fit_context *fit, const pr_exec_context *exec)
{
    if (fit->plan.method == PR_ITERATIVE) return pr_solve_path(fit, exec);
    if (fit->plan.method == PR_PRINCIPAL_COMPONENTS) return pr_solve_path_on_components(fit, exec);
    bool is_accurate = false;
    PR_TRY(pr_fit_ridge(fit, exec, &is_accurate));
    fit->has_grids = fit->is_retry = true;
    return is_accurate ? PENREG_OK : pr_solve_path(fit, exec);
}

static penreg_status fill_path(pr_fit_context *fit, const pr_double_array *grids,
                               const pr_exec_context *exec)
{
    const penreg_options *options = fit->options;
    penreg_path *path = fit->path;
    if (fit->has_grids) PR_TRY(set_grids(path, options, grids));
    if (!pr_get_fit_family(options)->is_quadratic) PR_TRY(pr_check_separation(fit, exec));
    const bool has_zero = pr_has_point(path, true);
    if (has_zero && !fit->plan.factorizes_zero_lambda)
        PR_TRY(pr_solve_path(fit, exec));
    else if (!fit->has_grids || pr_has_point(path, false))
        PR_TRY(fit_penalized(fit, exec));
    if (has_zero && fit->plan.factorizes_zero_lambda) PR_TRY(pr_fit_least_squares(fit, exec));
    for (int64_t t = 0; options->max_nonzeros > 0 && t < path->targets; t++) {
        pr_arena arena = {0};
        PR_TRY(pr_destroy_and_return(
            &arena, truncate_at_max_nonzeros(&arena, path, t, options->max_nonzeros, exec)));
    }
    return PENREG_OK;
}

penreg_status pr_fit_path_with_plan(pr_problem_cache *problem, const penreg_options *options,
                                    const pr_double_array *grids, const pr_plan *plan,
                                    const pr_exec_context *exec, penreg_path **out)
{
    PR_TRY(pr_path_create(pr_get_column_count(problem), pr_get_target_count(problem), out));
    penreg_path *path = *out;
    path->weight = pr_get_weight_sum(problem);
    path->l1_ratio = options->l1_ratio;
    path->family = (penreg_family)options->family;
    path->has_offset = problem->data ? problem->data->offset != NULL : problem->moments->has_offset;
    pr_fit_context fit = {.problem = problem,
                          .options = options,
                          .plan = *plan,
                          .path = path,
                          .has_grids = grids || options->lambdas.count > 0};
    return pr_path_free_on_error(fill_path(&fit, grids, exec), out);
}

penreg_status pr_fit_path(pr_problem_cache *problem, const penreg_options *options,
                          const pr_double_array *grids, const pr_exec_context *exec,
                          penreg_path **out)
{
    *out = NULL;
    pr_plan_input input = pr_describe_problem(problem, options);
    for (int64_t t = 0; grids && t < input.targets; t++)
        for (int64_t k = 0; k < grids[t].count; k++)
            input.has_zero_lambda |= grids[t].data[k] == 0;
    if (pr_needs_product_count(&input))
        PR_TRY(pr_count_sparse_products(problem->data->x, pr_estimate_pass_count(&input),
                                        &input.sparse_product_count));
    const pr_plan plan = pr_choose_plan(&input);
    return pr_fit_path_with_plan(problem, options, grids, &plan, exec, out);
}
