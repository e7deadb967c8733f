#include "path/plan.h"

#include "path/tuning.h"

static double count_fits(const pr_plan_input *input)
{
    return (double)input->lambda_count * (double)input->targets;
}

double pr_estimate_pass_count(const pr_plan_input *input)
{
    return pr_min_double(PR_BASE_PASSES + PR_PASSES_PER_FIT * count_fits(input), PR_MAX_PASSES);
}

static bool allows_factorization(const pr_plan_input *input)
{
    return input->is_quadratic && !input->descent_only && !input->has_bounds;
}

static bool prefers_direct_ridge(const pr_plan_input *input)
{
    if (input->has_l1 || !allows_factorization(input)) return false;
    if (!input->has_rows || input->needs_spectrum) return true;
    const double rows = (double)input->rows;
    const double order = pr_min_double(rows, (double)input->cols);
    if (order > PR_MAX_DIRECT_ORDER) return false;
    if (input->traits.has_dense_blocks) return true;
    const double fit_count = count_fits(input);
    const double product_cost = order < rows
                                    ? input->traits.gram_cost
                                    : rows * rows * (double)input->cols / 2 / PR_BLAS3_SPEEDUP;
    const double solve_cost =
        pow(order, 3) * (fit_count > 1 ? PR_EIGENDECOMPOSITION_COST : PR_CHOLESKY_COST);
    const double iterative_cost = fit_count * PR_PASSES_PER_RIDGE_FIT * input->traits.pass_cost;
    return product_cost + solve_cost <= PR_NEGLIGIBLE_DIRECT_COST + iterative_cost;
}

static bool prefers_principal_components(const pr_plan_input *input)
{
    if (input->is_quadratic || input->has_l1 || input->descent_only || input->has_bounds ||
        input->has_unpenalized || input->has_zero_lambda)
        return false;
    const int64_t max_rows =
        input->traits.has_dense_blocks ? PR_MAX_DENSE_PCA_ROWS : PR_MAX_SPARSE_PCA_ROWS;
    return (double)input->cols >= PR_MIN_PCA_ASPECT * (double)input->rows &&
           input->rows <= max_rows;
}

static bool prefers_dense_gram(const pr_plan_input *input)
{
    if (!input->has_rows) return true;
    const pr_matrix_traits *traits = &input->traits;
    if (!input->is_quadratic || input->rows <= input->cols) return false;
    /* Direct least squares needs the rows, to refine its solution. */
    if (traits->has_dense_blocks && allows_factorization(input) && !input->has_positive_lambda)
        return false;
    if (input->has_moments || prefers_direct_ridge(input)) return true;
    const double cols = (double)input->cols;
    const double passes = pr_estimate_pass_count(input);
    if (!traits->has_dense_blocks)
        return cols * cols <= traits->pass_cost && traits->gram_cost <= passes * traits->pass_cost;
    return cols <= PR_MAX_GRAM_ORDER &&
           (cols / 2 / PR_BLAS3_SPEEDUP <= passes || passes > PR_LONG_PATH_PASSES);
}

static bool supports_svd(const pr_plan_input *input)
{
    return input->has_rows && (input->traits.has_dense_blocks ||
                               input->rows * input->cols <= PR_MAX_DENSIFIED_ENTRIES);
}

bool pr_needs_product_count(const pr_plan_input *input)
{
    return !input->has_moments && input->traits.supports_sparse_gram && input->is_quadratic &&
           input->rows >= PR_MIN_SPARSE_GRAM_ASPECT * input->cols &&
           !(prefers_direct_ridge(input) && (supports_svd(input) || !input->has_zero_lambda));
}

static pr_representation_kind choose_representation(const pr_plan_input *input)
{
    const bool uses_gram = prefers_dense_gram(input);
    const double max_product_count =
        uses_gram ? pr_square((double)input->cols) / PR_SPARSE_GRAM_ENTRY_COST
                  : input->traits.stored_entries;
    if (pr_needs_product_count(input) && input->sparse_product_count < max_product_count)
        return PR_FROM_SPARSE_GRAM;
    return uses_gram ? PR_FROM_GRAM : PR_FROM_ROWS;
}

pr_plan pr_choose_plan(const pr_plan_input *input)
{
    const pr_representation_kind representation = choose_representation(input);
    return (pr_plan){
        .method = prefers_direct_ridge(input)           ? PR_DIRECT_RIDGE
                  : prefers_principal_components(input) ? PR_PRINCIPAL_COMPONENTS
                                                        : PR_ITERATIVE,
        .representation = representation,
        .quantizes = input->has_l1 && input->traits.supports_quantization &&
                     input->cols >= PR_MIN_QUANTIZED_COLUMNS && !input->is_fold,
        /* Sparse steps are too small to divide among threads. */
        .partitions_grid = representation == PR_FROM_SPARSE_GRAM ||
                           (representation == PR_FROM_ROWS && !input->traits.has_dense_blocks),
        .factorization = !input->has_rows || input->rows > input->cols ? PR_BY_GRAM : PR_BY_KERNEL,
        .tries_normal_equations =
            input->has_rows && input->rows > input->cols && input->cols <= PR_MAX_DIRECT_ORDER,
        .supports_svd = supports_svd(input),
        .factorizes_zero_lambda =
            allows_factorization(input) && (!input->has_rows || supports_svd(input))};
}
