/* The choice of method, and the optimality of each method when it is forced. */
#include "api/arguments.h"
#include "path/fit.h"

/* Last, since its type `problem` would be shadowed by parameters in the headers above. */
#include "context.h"

/* A default lasso path on dense rows. */
static pr_plan_input make_dense_input(int64_t rows, int64_t cols)
{
    const double entries = (double)(rows * cols);
    return (pr_plan_input){.rows = rows,
                           .cols = cols,
                           .targets = 1,
                           .has_rows = true,
                           .traits = {.stored_entries = entries,
                                      .pass_cost = entries,
                                      .gram_cost = entries * (double)cols / 8,
                                      .has_dense_blocks = true,
                                      .supports_quantization = true},
                           .sparse_product_count = INFINITY,
                           .is_quadratic = true,
                           .has_l1 = true,
                           .lambda_count = 100,
                           .has_positive_lambda = true};
}

static pr_plan_input make_sparse_input(int64_t rows, int64_t cols, double entries_per_row)
{
    pr_plan_input input = make_dense_input(rows, cols);
    const double entries = (double)rows * entries_per_row;
    input.traits = (pr_matrix_traits){.stored_entries = entries,
                                      .pass_cost = 2 * entries,
                                      .gram_cost = entries * entries_per_row,
                                      .supports_sparse_gram = true};
    return input;
}

TEST(a_gram_matrix_needs_tall_data_and_squared_error)
{
    pr_plan_input input = make_dense_input(10000, 100);
    assert_int_equal(pr_choose_plan(&input).method, PR_ITERATIVE);
    assert_int_equal(pr_choose_plan(&input).representation, PR_FROM_GRAM);
    input.is_quadratic = false;
    assert_int_equal(pr_choose_plan(&input).representation, PR_FROM_ROWS);
    input = make_dense_input(100, 10000);
    assert_int_equal(pr_choose_plan(&input).representation, PR_FROM_ROWS);
}

TEST(a_large_gram_matrix_is_chosen_for_a_path_but_not_for_one_lambda)
{
    pr_plan_input input = make_dense_input(10000, 2000);
    assert_int_equal(pr_choose_plan(&input).representation, PR_FROM_GRAM);
    input.lambda_count = 1;
    assert_int_equal(pr_choose_plan(&input).representation, PR_FROM_ROWS);
}

TEST(only_an_l1_term_outside_a_fold_is_quantized)
{
    pr_plan_input input = make_dense_input(100, 10000);
    assert_true(pr_choose_plan(&input).quantizes);
    input.is_fold = true;
    assert_false(pr_choose_plan(&input).quantizes);
    input.is_fold = input.has_l1 = false;
    assert_false(pr_choose_plan(&input).quantizes);
}

TEST(ridge_factorizes_the_smaller_product_unless_it_has_bounds)
{
    pr_plan_input input = make_dense_input(100, 10000);
    input.has_l1 = false;
    assert_int_equal(pr_choose_plan(&input).method, PR_DIRECT_RIDGE);
    assert_int_equal(pr_choose_plan(&input).factorization, PR_BY_KERNEL);
    input.cols = 10;
    assert_int_equal(pr_choose_plan(&input).factorization, PR_BY_GRAM);
    input.has_bounds = true;
    assert_int_equal(pr_choose_plan(&input).method, PR_ITERATIVE);
    assert_false(pr_choose_plan(&input).factorizes_zero_lambda);
}

TEST(large_sparse_ridge_is_iterative_unless_the_spectrum_is_needed)
{
    pr_plan_input input = make_sparse_input(10000, 50000, 20);
    input.has_l1 = false;
    assert_int_equal(pr_choose_plan(&input).method, PR_ITERATIVE);
    assert_false(pr_choose_plan(&input).supports_svd);
    input.needs_spectrum = true;
    assert_int_equal(pr_choose_plan(&input).method, PR_DIRECT_RIDGE);
}

TEST(a_wide_ridge_likelihood_uses_principal_components_while_every_column_is_penalized)
{
    pr_plan_input input = make_dense_input(100, 10000);
    input.has_l1 = input.is_quadratic = false;
    assert_int_equal(pr_choose_plan(&input).method, PR_PRINCIPAL_COMPONENTS);
    input.has_unpenalized = true;
    assert_int_equal(pr_choose_plan(&input).method, PR_ITERATIVE);
}

TEST(a_sparse_gram_matrix_needs_fewer_entries_than_x)
{
    pr_plan_input input = make_sparse_input(1000000, 20000, 3);
    assert_true(pr_needs_product_count(&input));
    input.sparse_product_count = 1e6;
    assert_int_equal(pr_choose_plan(&input).representation, PR_FROM_SPARSE_GRAM);
    assert_true(pr_choose_plan(&input).partitions_grid);
    input.sparse_product_count = 4e6;
    assert_int_equal(pr_choose_plan(&input).representation, PR_FROM_ROWS);
}

TEST(moments_alone_use_the_gram_matrix_for_any_shape)
{
    pr_plan_input input = make_dense_input(10, 100);
    input.has_rows = false;
    input.has_moments = true;
    input.traits = (pr_matrix_traits){0};
    const pr_plan plan = pr_choose_plan(&input);
    assert_int_equal(plan.representation, PR_FROM_GRAM);
    assert_int_equal(plan.factorization, PR_BY_GRAM);
    assert_false(plan.supports_svd);
}

/* What a forced fit has computed, which shows that the plan was followed. */
typedef struct fit_trace {
    bool has_dense_gram, has_sparse_gram, has_row_scales, is_quantized, has_spectrum;
    pr_ridge_method factorization;
    double iteration_count;
} fit_trace;

static fit_trace fit_with_plan_and_verify(problem p, pr_plan plan)
{
    p.grid_size = 8;
    const penreg_options *options = create_options(p);
    const pr_exec_context *exec = create_exec_context(1, BEST_KERNELS);
    pr_input input;
    assert_ok(pr_init_input(&input, create_data(p), options, exec));
    pr_problem_cache cache = {.data = &input.data};
    penreg_path *path = NULL;
    const penreg_status status = pr_fit_path_with_plan(&cache, options, NULL, &plan, exec, &path);
    fit_trace trace = {.has_dense_gram = cache.gram.cols > 0,
                       .has_sparse_gram = cache.sparse_gram.cols > 0,
                       .has_row_scales = cache.row_scales.scale != NULL,
                       .is_quantized = cache.quantized != NULL,
                       .has_spectrum = cache.ridge.is_decomposed,
                       .factorization = cache.ridge.standard_form.problem.method};
    pr_problem_destroy(&cache);
    pr_arena_destroy(&input.arena);
    assert_ok(status);
    assert_true(is_path_optimal(p, scope_path(path), 0));
    const vector iterations = get_path_field(path, PENREG_PATH_ITERATIONS, 0);
    for (int64_t k = 0; k < iterations.length; k++)
        trace.iteration_count += iterations.data[k];
    return trace;
}

TEST_EACH(SHAPE, every_representation_gives_optimal_fits)
{
    const problem p = make_sample();
    fit_trace trace = fit_with_plan_and_verify(p, (pr_plan){.representation = PR_FROM_ROWS});
    assert_true(trace.has_row_scales && !trace.has_dense_gram && !trace.is_quantized);
    trace = fit_with_plan_and_verify(p, (pr_plan){.representation = PR_FROM_GRAM});
    assert_true(trace.has_dense_gram && !trace.has_row_scales);
    trace = fit_with_plan_and_verify(convert_storage(p, CSC),
                                     (pr_plan){.representation = PR_FROM_SPARSE_GRAM});
    assert_true(trace.has_sparse_gram && !trace.has_row_scales);
}

TEST_EACH(FAMILY | SHAPE, safe_screening_gives_optimal_fits_at_any_size)
{
    const pr_plan plan = {.representation = PR_FROM_ROWS, .quantizes = true};
    assert_true(fit_with_plan_and_verify(add_constraints(make_sample()), plan).is_quantized);
}

TEST_EACH(SHAPE, every_factorization_gives_optimal_ridge_fits)
{
    static const pr_ridge_method METHODS[] = {PR_BY_GRAM, PR_BY_KERNEL, PR_BY_SVD};
    problem p = make_sample();
    p.l1_ratio = 0;
    for (size_t k = 0; k < sizeof METHODS / sizeof *METHODS; k++) {
        const pr_plan plan = {.method = PR_DIRECT_RIDGE, .factorization = METHODS[k]};
        const fit_trace trace = fit_with_plan_and_verify(p, plan);
        assert_int_equal(trace.factorization, METHODS[k]);
        assert_double_exact(trace.iteration_count, 0);
    }
    assert_true(fit_with_plan_and_verify(p, (pr_plan){.method = PR_ITERATIVE}).iteration_count > 0);
}

TEST_EACH(FAMILY, principal_components_give_optimal_ridge_fits)
{
    problem p = make_integer(30, 45, 1, 1);
    p.l1_ratio = 0;
    p.lambdas = VECTOR(10, 1);
    pr_plan plan = {.method = PR_PRINCIPAL_COMPONENTS, .factorization = PR_BY_KERNEL};
    assert_true(fit_with_plan_and_verify(p, plan).has_spectrum);
    plan.method = PR_ITERATIVE;
    assert_false(fit_with_plan_and_verify(p, plan).has_spectrum);
}
