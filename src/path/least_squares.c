#include "path/least_squares.h"

#include "base/index_list.h"
#include "direct/normal_equations.h"
#include "path/direct_points.h"
#include "path/spectrum_cache.h"

static void set_zero_lambda_points(pr_target_path *target_path, const pr_point *point)
{
    for (int64_t k = 0; k < target_path->length; k++)
        if (target_path->points[k].lambda == 0) target_path->points[k] = *point;
}

static penreg_status try_normal_equations(pr_arena *arena, const pr_fit_context *fit,
                                          const pr_exec_context *exec, bool *is_solved)
{
    penreg_path *path = fit->path;
    pr_representation representation;
    pr_penalty penalty;
    pr_least_squares_solution solution;
    PR_TRY(pr_get_representation(fit->problem, fit->options->intercept, PR_FROM_GRAM, false, exec,
                                 &representation));
    PR_TRY(
        pr_create_penalty(arena, fit->options, representation.scales->scale, path->cols, &penalty));
    if (penalty.used.count == 0) return PENREG_OK;
    PR_TRY(pr_solve_normal_equations(arena, exec, fit->problem->data, representation.gram,
                                     penalty.used, &solution));
    *is_solved = solution.is_solved;
    for (int64_t t = 0; *is_solved && t < path->targets; t++) {
        pr_target_path *target_path = &path->target_paths[t];
        /* As with the SVD, the remaining error is within that of evaluating the objective. */
        pr_point point = {.intercept = solution.intercepts[t],
                          .gap = solution.gaps[t],
                          .df = (double)(penalty.used.count + fit->options->intercept),
                          .converged = true,
                          .storage = PR_DENSE,
                          .values = PR_ALLOC_ZEROS(&target_path->arena, double, path->cols)};
        PR_TRY(target_path->arena.status);
        PR_REQUIRE(isfinite(point.intercept), PENREG_ERR_NUMERICAL,
                   "the coefficients overflow at lambda = 0");
        pr_scatter(pr_get_column(solution.coefficients, t), penalty.used, point.values);
        pr_set_fit_statistics(path, &point, solution.rss[t] / 2,
                              representation.gram->y[t].sum_squares / 2);
        set_zero_lambda_points(target_path, &point);
    }
    return PENREG_OK;
}

/* Any rank and conditioning: by the SVD of the rows, or by the eigenvectors of the moments. */
static penreg_status solve_by_projection(pr_point_builder *builder, pr_standard_form *standard_form)
{
    pr_problem_cache *problem = builder->fit->problem;
    const penreg_options *options = builder->fit->options;
    penreg_path *path = builder->fit->path;
    pr_representation representation;
    PR_TRY(pr_check_order(pr_min(pr_get_row_count(problem), path->cols)));
    PR_TRY(pr_get_representation(problem, options->intercept,
                                 problem->data ? PR_FROM_ROWS : PR_FROM_GRAM, false, builder->exec,
                                 &representation));
    pr_ridge_problem ridge_problem;
    PR_TRY(pr_create_ridge_problem(&builder->arena, problem, options, &representation,
                                   problem->data ? PR_BY_SVD : PR_BY_GRAM, &ridge_problem));
    ridge_problem.penalty.unpenalized = ridge_problem.penalty.used;
    PR_TRY(pr_to_standard_form(&builder->arena, builder->exec, &ridge_problem, standard_form));
    PR_TRY(pr_read_centers(builder));
    for (int64_t t = 0; t < path->targets; t++) {
        pr_target_path *target_path = &path->target_paths[t];
        pr_point point = {.lambda = 0};
        double *values = PR_ALLOC_ZEROS(&target_path->arena, double, path->cols);
        PR_TRY(target_path->arena.status);
        const pr_ridge_fit fit = {.rss = pr_max_double(0, standard_form->sum_squares[t])};
        pr_describe_point(builder, t, &fit, &point);
        /* The SVD is backward stable, so its error is within that of evaluating the objective. */
        point.converged |= !pr_has_lost_objective(standard_form, t, 0, &fit) &&
                           standard_form->unpenalized.error_bound[t] <=
                               DBL_EPSILON * standard_form->total_sum_squares[t];
        PR_TRY(pr_store_dense_point(builder, t, values, &point));
        set_zero_lambda_points(target_path, &point);
    }
    return PENREG_OK;
}

penreg_status pr_fit_least_squares(const pr_fit_context *fit, const pr_exec_context *exec)
{
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    bool is_solved = false;
    if (fit->plan.tries_normal_equations) {
        pr_arena arena = {0};
        PR_TRY(pr_destroy_and_return(
            &arena, try_normal_equations(&arena, fit, &silent_context, &is_solved)));
    }
    if (is_solved) return PENREG_OK;
    pr_standard_form standard_form;
    pr_point_builder builder = {
        .fit = fit, .exec = &silent_context, .standard_form = &standard_form};
    return pr_destroy_and_return(&builder.arena, solve_by_projection(&builder, &standard_form));
}
