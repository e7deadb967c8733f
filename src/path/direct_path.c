#include "path/direct_path.h"

#include "path/direct_points.h"
#include "path/grid.h"
#include "path/spectrum_cache.h"

/* Set the shifts. If default_spectrum is not NULL, the default grids are built from it first. */
static penreg_status prepare_grids(pr_point_builder *builder, const pr_spectrum *default_spectrum)
{
    const penreg_options *options = builder->fit->options;
    const penreg_path *path = builder->fit->path;
    const pr_lambda_range range =
        default_spectrum ? pr_get_ridge_range(default_spectrum) : (pr_lambda_range){0, 0};
    builder->point_count = 0;
    builder->min_shift = INFINITY;
    builder->max_shift = 0;
    for (int64_t t = 0; t < path->targets; t++) {
        pr_target_path *target_path = &path->target_paths[t];
        target_path->ridge_unit =
            pr_get_lambda_unit(options, path->weight) *
            pr_get_l2_unit(options, builder->standard_form->total_sum_squares[t], path->weight);
        if (default_spectrum)
            PR_TRY(pr_build_default_grid(target_path, options, range, target_path->ridge_unit));
        for (int64_t k = 0; k < target_path->length; k++) {
            const double shift = target_path->points[k].lambda * target_path->ridge_unit;
            if (target_path->points[k].lambda == 0) continue;
            builder->point_count++;
            builder->min_shift = pr_min_double(builder->min_shift, shift);
            builder->max_shift = pr_max_double(builder->max_shift, shift);
        }
    }
    return PENREG_OK;
}

static bool has_one_shift(const pr_point_builder *builder)
{
    const pr_fit_context *fit = builder->fit;
    for (int64_t t = 0; t < fit->path->targets; t++)
        if (fit->path->target_paths[t].length != 1) return false;
    return builder->point_count == fit->path->targets && builder->min_shift == builder->max_shift &&
           builder->standard_form->penalized.cols.count > 0 && !fit->problem->ridge.is_decomposed &&
           !fit->problem->prefers_spectrum && builder->standard_form->problem.method != PR_BY_SVD;
}

static penreg_status try_cholesky_solve(pr_point_builder *builder, bool *is_solved)
{
    pr_one_lambda_solution solution;
    PR_TRY(pr_solve_one_lambda(&builder->arena, builder->exec, builder->standard_form,
                               builder->min_shift, &solution));
    *is_solved = pr_meets_accuracy(builder->standard_form, solution.range, builder->min_shift,
                                   builder->fit->options->tol);
    if (!*is_solved) return PENREG_OK;
    builder->eigenvalue_range = solution.range;
    for (int64_t t = 0; t < builder->standard_form->targets; t++)
        pr_describe_point(builder, t, &solution.fits[t],
                          builder->fit->path->target_paths[t].points);
    PR_TRY(pr_read_centers(builder));
    return pr_store_solutions(builder, solution.solutions);
}

static penreg_status solve_ridge(pr_point_builder *builder,
                                 const pr_exec_context *reduction_context)
{
    pr_problem_cache *problem = builder->fit->problem;
    const penreg_options *options = builder->fit->options;
    const pr_plan *plan = &builder->fit->plan;
    const bool has_grids = builder->fit->has_grids;
    const pr_spectrum *spectrum = NULL;
    PR_TRY(pr_prepare_standard_form(problem, options, plan, reduction_context));
    if (!has_grids)
        PR_TRY(pr_get_approximate_spectrum(problem, options, plan, builder->exec, &spectrum));
    PR_TRY(prepare_grids(builder, spectrum));
    bool is_solved = false;
    if (has_one_shift(builder)) PR_TRY(try_cholesky_solve(builder, &is_solved));
    if (is_solved) return PENREG_OK;
    PR_TRY(pr_get_planned_spectrum(problem, options, plan, builder->min_shift, builder->exec,
                                   &spectrum));
    if (!has_grids) /* A more accurate factorization may have found smaller eigenvalues. */
        PR_TRY(prepare_grids(builder, spectrum));
    return pr_store_spectrum(builder, spectrum);
}

penreg_status pr_fit_ridge(const pr_fit_context *fit, const pr_exec_context *exec,
                           bool *is_accurate)
{
    const pr_exec_context reduction_context = pr_create_subcontext(exec, 0.7);
    const pr_exec_context storage_context = pr_create_subcontext(exec, 0.3);
    pr_point_builder builder = {
        .fit = fit, .exec = &storage_context, .standard_form = &fit->problem->ridge.standard_form};
    PR_TRY(pr_destroy_and_return(&builder.arena, solve_ridge(&builder, &reduction_context)));
    *is_accurate = true;
    for (int64_t t = 0; t < fit->path->targets; t++) {
        for (int64_t k = 0; k < fit->path->target_paths[t].length; k++) {
            const pr_point *point = &fit->path->target_paths[t].points[k];
            *is_accurate &= point->converged || point->lambda == 0;
        }
    }
    return PENREG_OK;
}
