#include "path/problem_cache.h"

void pr_problem_destroy(pr_problem_cache *problem)
{
    pr_arena_destroy(&problem->ridge.arena);
    pr_moments_free(problem->own_moments);
    pr_arena_destroy(&problem->arena);
}

pr_plan_input pr_describe_problem(const pr_problem_cache *problem, const penreg_options *options)
{
    const pr_double_array lambdas = options->lambdas;
    pr_plan_input input = {.rows = pr_get_row_count(problem),
                           .cols = pr_get_column_count(problem),
                           .targets = pr_get_target_count(problem),
                           .has_rows = problem->data != NULL,
                           .has_moments = problem->moments != NULL,
                           .sparse_product_count = INFINITY,
                           .is_fold = problem->is_fold,
                           .needs_spectrum = problem->prefers_spectrum,
                           .is_quadratic = pr_get_fit_family(options)->is_quadratic,
                           .has_l1 = options->l1_ratio > 0,
                           .has_bounds = pr_has_bounds(options),
                           .has_unpenalized = pr_has_unpenalized(options),
                           .descent_only = options->solver == PENREG_SOLVER_DESCENT,
                           .lambda_count = lambdas.count ? lambdas.count : options->grid_size,
                           .has_positive_lambda = lambdas.count == 0};
    if (problem->data) input.traits = pr_get_matrix_traits(problem->data->x);
    for (int64_t k = 0; k < lambdas.count; k++) {
        input.has_zero_lambda |= lambdas.data[k] == 0;
        input.has_positive_lambda |= lambdas.data[k] > 0;
    }
    return input;
}

bool pr_is_direct_ridge(const pr_problem_cache *problem, const penreg_options *options)
{
    const pr_plan_input input = pr_describe_problem(problem, options);
    return pr_choose_plan(&input).method == PR_DIRECT_RIDGE;
}

bool pr_uses_gram(const pr_problem_cache *problem, const penreg_options *options)
{
    const pr_plan_input input = pr_describe_problem(problem, options);
    return pr_choose_plan(&input).representation == PR_FROM_GRAM;
}

static penreg_status prepare_rows(pr_problem_cache *problem, bool has_intercept, bool quantizes,
                                  const pr_exec_context *exec)
{
    const bool needs_quantization = quantizes && !problem->quantized;
    if (problem->row_scales.scale && !needs_quantization) return PENREG_OK;
    if (needs_quantization) problem->quantized = &problem->own_quantized;
    return pr_compute_column_stats(&problem->arena, problem->data, exec, has_intercept,
                                   &problem->row_scales,
                                   needs_quantization ? &problem->own_quantized : NULL);
}

static penreg_status prepare_dense_gram(pr_problem_cache *problem, bool has_intercept,
                                        const pr_exec_context *exec)
{
    if (problem->gram.cols > 0) return PENREG_OK;
    if (!problem->moments) {
        PR_TRY(pr_compute_moments(problem->data, exec, &problem->own_moments));
        problem->moments = problem->own_moments;
    }
    PR_TRY(pr_build_dense_gram(&problem->arena, exec, problem->moments, has_intercept,
                               &problem->gram));
    problem->gram.has_only_moments = !problem->data;
    return PENREG_OK;
}

static penreg_status prepare_sparse_gram(pr_problem_cache *problem, bool has_intercept,
                                         const pr_exec_context *exec)
{
    if (problem->sparse_gram.cols > 0) return PENREG_OK;
    return pr_build_sparse_gram(&problem->arena, exec, problem->data, has_intercept,
                                &problem->sparse_gram);
}

penreg_status pr_get_representation(pr_problem_cache *problem, bool has_intercept,
                                    pr_representation_kind kind, bool quantizes,
                                    const pr_exec_context *exec, pr_representation *out)
{
    *out = (pr_representation){.kind = kind, .data = problem->data, .has_intercept = has_intercept};
    if (kind == PR_FROM_ROWS) {
        PR_TRY(prepare_rows(problem, has_intercept, quantizes, exec));
        out->scales = &problem->row_scales;
        out->quantized = problem->quantized;
        return PENREG_OK;
    }
    out->gram = kind == PR_FROM_GRAM ? &problem->gram : &problem->sparse_gram;
    out->scales = &out->gram->scales;
    return kind == PR_FROM_GRAM ? prepare_dense_gram(problem, has_intercept, exec)
                                : prepare_sparse_gram(problem, has_intercept, exec);
}
