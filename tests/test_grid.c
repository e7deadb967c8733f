/* The lambdas of a path: the user's, and the default grid. */
#include "support/suite.h"

static void assert_grid(problem p, double lambda_max, double lambda_min, int64_t size)
{
    const vector actual = get_lambdas(fit_path(p));
    const vector expected = make_geometric(lambda_max, lambda_min, size);
    assert_int_equal(actual.length, size);
    for (int64_t k = 0; k < size; k++)
        assert_near(actual.data[k], expected.data[k], 1e-6);
}

TEST(lambdas_are_returned_in_input_order)
{
    problem p = make_orthogonal();
    p.lambdas = VECTOR(8, 1e6, 0, 8);
    const penreg_path *path = fit_path(p);
    assert_bitwise_equal(get_lambdas(path), p.lambdas);
    assert_close(get_path_coefficients(path, 0), VECTOR(2, -1, 0, 0, 0, 0, 3, -2, 0.5, 2, -1, 0),
                 1e-9);
}

TEST(lasso_grid_spans_four_decades_below_lambda_max)
{
    problem p = make_orthogonal();
    assert_grid(p, 24, 24e-4, 100);
    p.per_observation = true;
    assert_grid(p, 3, 3e-4, 100);
}

TEST(lasso_grid_spans_two_decades_on_wide_data)
{
    problem p = select_columns(make_orthogonal(), make_cycle(9, 3));
    assert_grid(p, 24, 0.24, 100);
    p.factors = concatenate(make_filled(8, 1), VECTOR(INFINITY));
    assert_grid(p, 24, 24e-4, 100);
}

TEST(zero_weight_rows_do_not_affect_grid_ratio)
{
    problem p = select_rows(select_columns(make_orthogonal(), make_cycle(9, 3)), make_cycle(16, 8));
    p.weights = concatenate(make_filled(8, 1), make_zeros(8));
    assert_grid(p, 24, 0.24, 100);
}

/* The Gram matrix of make_orthogonal() is 8 I, so its trace is 24. */
TEST(strong_l2_part_shifts_the_grid_down)
{
    problem p = make_orthogonal();
    p.l1_ratio = 0.5;
    assert_grid(p, 48, 16e-4, 100);
    p.l1_ratio = 0.001;
    assert_grid(p, 2400 / 0.999, 8e-4 / 0.999, 100);
}

TEST(ridge_grid_covers_the_singular_values)
{
    problem p = make_orthogonal();
    p.l1_ratio = 0;
    p.standardize = false;
    set_column(p, 0, scale_and_shift(get_column(p, 0), 10, 0));
    assert_grid(p, 100 * 800, 0.08, 100);
}

TEST(grid_size_and_grid_ratio_are_applied)
{
    problem p = make_orthogonal();
    p.grid_size = 7;
    p.grid_ratio = 0.25;
    assert_grid(p, 24, 6, 7);
    p.grid_size = 1;
    assert_grid(p, 24, 24, 1);
    p.grid_size = 3;
    p.l1_ratio = 0;
    assert_grid(p, 800, 200, 3);
}

TEST(lambda_max_accounts_for_penalty_factors)
{
    problem p = make_orthogonal();
    p.factors = VECTOR(0, 1, 1);
    assert_near(get_lambdas(fit_path(p)).data[0], 16, 1e-9);
    assert_close(get_model(fit_path(p), 0, 0), VECTOR(5, 3, 0, 0), 1e-12);
    p.factors = VECTOR(4, 4, 0.5);
    assert_near(get_lambdas(fit_path(p)).data[0], 8, 1e-9);
}

TEST(lambda_max_ignores_columns_with_active_bound_at_zero)
{
    problem p = make_orthogonal();
    p.y = scale_and_shift(p.y, -1, 0);
    p.lower = VECTOR(0);
    assert_near(get_lambdas(fit_path(p)).data[0], 16, 1e-9);
}

TEST_EACH(FAMILY | SHAPE, only_the_first_fit_has_no_nonzeros)
{
    problem p = add_weights_and_offset(make_sample());
    p.grid_size = 2;
    p.grid_ratio = 0.999;
    assert_close(get_path_field(fit_and_verify(p), PENREG_PATH_NONZEROS, 0), VECTOR(0, 1), 0);
}

TEST_EACH(FAMILY | SHAPE, max_nonzeros_truncates_the_path)
{
    problem p = make_sample();
    p.grid_size = 30;
    const penreg_path *full = fit_path(p);
    p.max_nonzeros = 4;
    const penreg_path *capped = fit_and_verify(p);
    const int64_t length = penreg_path_length(capped, 0);
    assert_at_most(compute_max_abs(get_path_field(capped, PENREG_PATH_NONZEROS, 0)), 4);
    assert_true(length < 30 && get_path_field(full, PENREG_PATH_NONZEROS, 0).data[length] > 4);
    assert_bitwise_equal(get_lambdas(capped), get_slice(get_lambdas(full), 0, length));
}

TEST(max_nonzeros_keeps_the_order_of_the_lambdas_that_remain)
{
    problem p = make_orthogonal();
    p.lambdas = VECTOR(8, 1, 30, 20);
    p.max_nonzeros = 2;
    assert_bitwise_equal(get_lambdas(fit_and_verify(p)), VECTOR(8, 30, 20));
    p.lambdas = VECTOR(1);
    assert_bad_argument(try_fit(p, NULL), "every fit has more than max_nonzeros = 2");
}
