#include "path/pca_reduction.h"

#include "matrix/dense_matrix.h"
#include "path/path_solver.h"
#include "path/spectrum_cache.h"

/* The components are U sqrt(e), divided by the square roots of the weights that A includes. */
static void fill_components(const pr_spectrum *spectrum, pr_matrix_view out)
{
    const pr_standard_form *standard_form = spectrum->standard_form;
    for (int64_t k = 0; k < spectrum->rank; k++) {
        const double singular_value = sqrt(spectrum->eigenvalues[k]);
        for (int64_t i = 0; i < standard_form->rows; i++)
            pr_get_column(out, k)[pr_get_index(standard_form->problem.data->row_weights.rows, i)] =
                singular_value * pr_get_column(spectrum->left, k)[i] /
                pr_get_weight(standard_form->sqrt_weights, i);
    }
}

/* See PR_MIN_COMPONENT_WEIGHT_RATIO. */
static bool has_even_weights(const pr_row_weights *row_weights)
{
    for (int64_t k = 0; row_weights->weights && k < row_weights->rows.count; k++)
        if (row_weights->weights[pr_get_index(row_weights->rows, k)] <
            PR_MIN_COMPONENT_WEIGHT_RATIO * row_weights->weights[row_weights->max_weight_row])
            return false;
    return true;
}

static penreg_status compute_components(pr_arena *arena, pr_problem_cache *problem,
                                        const penreg_options *options, const pr_plan *plan,
                                        const pr_exec_context *exec, pr_pca_reduction *out)
{
    *out = (pr_pca_reduction){0};
    if (plan->method != PR_PRINCIPAL_COMPONENTS || !has_even_weights(&problem->data->row_weights))
        return PENREG_OK;
    const pr_spectrum *spectrum = NULL;
    PR_TRY(pr_get_planned_spectrum(problem, options, plan, 0, exec, &spectrum));
    /* The components must be accurate at any lambda, the smallest included. */
    const bool is_accurate =
        spectrum->standard_form->problem.method == PR_BY_SVD
            ? spectrum->range.size <= PR_MAX_COMPONENT_CONDITION * spectrum->range.min
            : pr_meets_accuracy(spectrum->standard_form, spectrum->range, 0,
                                pr_max_double(options->tol, PR_MIN_DIRECT_TOL));
    if (spectrum->rank == 0 || !is_accurate) return PENREG_OK;
    const int64_t n = problem->data->x->rows;
    const pr_matrix_view components = pr_allocate_zero_matrix(arena, n, spectrum->rank);
    PR_TRY(arena->status);
    fill_components(spectrum, components);
    *out = (pr_pca_reduction){spectrum, pr_make_matrix_from_view(components), *problem->data,
                              *options};
    out->data.x = &out->x;
    out->options.standardize = false;
    out->options.max_nonzeros = 0;
    out->options.penalty_factors = out->options.start = out->options.lower = out->options.upper =
        (pr_double_array){NULL, 0};
    return PENREG_OK;
}

penreg_status pr_reduce_to_components(pr_arena *arena, pr_problem_cache *problem,
                                      const penreg_options *options, const penreg_path *path,
                                      const pr_exec_context *exec, pr_pca_reduction *out)
{
    pr_plan_input input = pr_describe_problem(problem, options);
    input.has_zero_lambda = pr_has_point(path, true);
    const pr_plan plan = pr_choose_plan(&input);
    return compute_components(arena, problem, options, &plan, exec, out);
}

static penreg_status map_to_original(pr_arena *arena, const pr_spectrum *spectrum,
                                     pr_path_slice reduced, penreg_path *path,
                                     const pr_exec_context *exec)
{
    pr_target_path *target_path = &path->target_paths[reduced.target];
    const pr_matrix_view spectral_coefficients =
        pr_allocate_matrix(arena, spectrum->rank, reduced.count);
    const pr_matrix_view solutions =
        pr_allocate_matrix(arena, spectrum->vectors.rows, reduced.count);
    double *centers = PR_ALLOC(arena, double, path->cols);
    const pr_matrix_view coefficients =
        pr_allocate_matrix(&target_path->arena, path->cols, reduced.count);
    PR_TRY(arena->status);
    PR_TRY(target_path->arena.status);
    PR_TRY(pr_expand_coefficients(reduced, exec, spectral_coefficients));
    pr_parallel_gemm(exec, 1, spectrum->vectors, PR_NO_TRANSPOSE, spectral_coefficients, 0,
                     solutions);
    PR_TRY(pr_from_standard_form(spectrum->standard_form, exec, solutions, coefficients));
    pr_get_centers(spectrum->standard_form, centers);
    for (int64_t k = 0; k < reduced.count; k++) {
        pr_point *point = &target_path->points[k];
        point->storage = PR_DENSE;
        point->values = pr_get_column(coefficients, k);
        point->intercept -= exec->kernels->dot(path->cols, centers, point->values);
    }
    return PENREG_OK;
}

static penreg_status solve_on_components(pr_arena *arena, const pr_fit_context *fit,
                                         const pr_exec_context *exec)
{
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    pr_pca_reduction reduction;
    PR_TRY(compute_components(arena, fit->problem, fit->options, &fit->plan, &silent_context,
                              &reduction));
    if (!reduction.spectrum) return pr_solve_path(fit, exec);
    pr_problem_cache problem = {.data = &reduction.data};
    penreg_path view = *fit->path; /* It shares the target paths. */
    view.cols = reduction.x.cols;
    const pr_plan_input input = pr_describe_problem(&problem, &reduction.options);
    const pr_fit_context reduced_fit = {.problem = &problem,
                                        .options = &reduction.options,
                                        .plan = pr_choose_plan(&input),
                                        .path = &view,
                                        .has_grids = fit->has_grids};
    const penreg_status status = pr_solve_path(&reduced_fit, exec);
    pr_problem_destroy(&problem);
    PR_TRY(status);
    for (int64_t t = 0; t < view.targets; t++) {
        pr_arena workspace = {0};
        const pr_path_slice all = {&view, t, 0, view.target_paths[t].length};
        if (all.count > 0)
            PR_TRY(pr_destroy_and_return(
                &workspace,
                map_to_original(&workspace, reduction.spectrum, all, fit->path, &silent_context)));
    }
    return PENREG_OK;
}

penreg_status pr_solve_path_on_components(const pr_fit_context *fit, const pr_exec_context *exec)
{
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, solve_on_components(&arena, fit, exec));
}
