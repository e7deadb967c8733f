/* Gaussian fits whose answer is known in closed form, or follows from a symmetry. */
#include "support/suite.h"

static vector get_solution_at_lambda_8(void)
{
    if (current_variant.l1_ratio == 0) return VECTOR(5, 1.5, -1, 0.25);
    return current_variant.l1_ratio == 1 ? VECTOR(5, 2, -1, 0) : VECTOR(5, 5.0 / 3, -1, 0);
}

TEST_EACH(PENALTY, orthogonal_design_matches_closed_form)
{
    problem p = make_orthogonal();
    assert_close(solve_at_lambda(p, 8), get_solution_at_lambda_8(), 1e-12);
    assert_int_equal(count_nonzeros(solve_at_lambda(p, 8)),
                     count_nonzeros(get_solution_at_lambda_8()));
    p.per_observation = true;
    assert_close(solve_at_lambda(p, 1), get_solution_at_lambda_8(), 1e-12);
}

TEST(simple_api_matches_closed_form)
{
    const problem p = make_orthogonal();
    const vector model = make_zeros(4);
    assert_ok(penreg_lasso(p.x.data, p.y.data, 8, 3, 8, model.data, model.data + 1));
    assert_close(model, VECTOR(5, 2, -1, 0), 1e-9);
    assert_ok(penreg_ridge(p.x.data, p.y.data, 8, 3, 8, model.data, model.data + 1));
    assert_close(model, VECTOR(5, 1.5, -1, 0.25), 1e-9);
    assert_ok(penreg_elastic_net(p.x.data, p.y.data, 8, 3, 8, 0.5, model.data, model.data + 1));
    const double divisor = 1 + 0.5 / sqrt(9 + 4 + 0.25 + 0.0625); /* The root is the sd of y. */
    assert_close(model, VECTOR(5, 2.5 / divisor, -1.5 / divisor, 0), 1e-9);
}

TEST(default_is_standardized_lasso_with_intercept)
{
    const problem p = make_correlated(40, 6, 1);
    penreg_path *path = NULL;
    assert_ok(penreg_fit(create_data(p), NULL, &path));
    assert_int_equal(penreg_path_length(scope_path(path), 0), 100);
    assert_true(is_path_optimal(p, path, 0));
}

TEST_EACH(PENALTY | SHAPE, fit_is_optimal_for_every_combination_of_scaling_options)
{
    for (int flags = 0; flags < 16; flags++) {
        problem p = make_sample();
        p.weights = add_weights_and_offset(p).weights;
        p.grid_size = 8;
        p.intercept = flags & 1;
        p.standardize = flags & 2;
        p.per_observation = flags & 4;
        p.scale_response = flags & 8;
        fit_and_verify(p);
    }
}

TEST(scale_response_makes_the_elastic_net_proportional_to_y)
{
    problem p = make_correlated(40, 8, 1);
    p.l1_ratio = 0.5;
    p.scale_response = true;
    const vector expected = scale_and_shift(solve_at_lambda(p, 9), 1000, 0);
    p.y = scale_and_shift(p.y, 1000, 0);
    assert_close(solve_at_lambda(p, 9000), expected, 1e-6);
}

TEST_EACH(PENALTY, scaling_a_column_changes_only_its_coefficient)
{
    const vector scales = VECTOR(1e-100, 1e-9, 1e9, 1e100);
    for (int64_t k = 0; k < scales.length; k++) {
        const problem p = make_correlated(40, 5, 1);
        const vector expected = solve_at_lambda(p, 4);
        set_column(p, 0, scale_and_shift(get_column(p, 0), scales.data[k], 0));
        const vector actual = solve_at_lambda(p, 4);
        actual.data[1] *= scales.data[k];
        assert_close(actual, expected, 1e-6);
    }
}

TEST_EACH(PENALTY | SHAPE, large_means_change_only_the_intercept)
{
    problem p = make_sample();
    const vector expected = get_coefficients(solve_at_lambda(p, 4));
    p.x = scale_and_shift(p.x, 1, 1e8);
    p.y = scale_and_shift(p.y, 1, 1e8);
    assert_close(get_coefficients(solve_at_lambda(p, 4)), expected, 1e-5);
}

TEST(ridge_is_linear_in_y)
{
    problem p = make_orthogonal();
    p.l1_ratio = 0;
    p.y = scale_and_shift(p.y, 1000, 0);
    assert_close(solve_at_lambda(p, 8), VECTOR(5000, 1500, -1000, 250), 1e-12);
}

TEST(lasso_is_equivariant_to_scaling_y)
{
    const vector scales = VECTOR(1e-100, 1e-9, 1e9, 1e100);
    const vector expected = solve_at_lambda(make_correlated(30, 60, 1), 2);
    for (int64_t k = 0; k < scales.length; k++) {
        problem p = make_correlated(30, 60, 1);
        p.y = scale_and_shift(p.y, scales.data[k], 0);
        assert_close(solve_at_lambda(p, 2 * scales.data[k]),
                     scale_and_shift(expected, scales.data[k], 0), 1e-5);
    }
}

TEST_EACH(PENALTY, column_that_is_constant_up_to_rounding_gets_exactly_zero)
{
    const problem p = make_correlated(41, 4, 1);
    const vector nearly_constant = make_filled(41, 0.3);
    nearly_constant.data[7] = 0.1 + 0.2;
    const problem padded = add_column(add_column(p, make_filled(41, 0.1)), nearly_constant);
    for (int lambda = 0; lambda <= 4; lambda += 4) {
        const vector actual = solve_at_lambda(padded, lambda);
        assert_close(get_slice(actual, 0, 5), solve_at_lambda(p, lambda), 1e-6);
        assert_close(get_slice(actual, 5, 2), make_zeros(2), 0);
    }
}

TEST(constant_column_is_penalized_without_intercept)
{
    problem p = add_column(make_orthogonal(), make_filled(8, 1));
    p.intercept = false;
    assert_close(solve_at_lambda(p, 8), VECTOR(0, 2, -1, 0, 4), 1e-12);
}

TEST(constant_response_is_fitted_without_intercept)
{
    problem p = disable_preprocessing(make_problem(make_filled(8, 1), make_filled(8, 17)));
    p.l1_ratio = 0;
    assert_close(solve_at_lambda(p, 8), VECTOR(0, 8.5), 1e-12);
}

static void assert_null_model(problem p, double mean)
{
    const penreg_path *path = fit_path(p);
    const vector lambdas = get_lambdas(path);
    assert_true(lambdas.length > 0 && is_all_finite(lambdas));
    assert_at_most(compute_max_abs(get_path_coefficients(path, 0)), 1e-14);
    assert_close(get_path_field(path, PENREG_PATH_INTERCEPT, 0), make_filled(lambdas.length, mean),
                 1e-14);
    assert_at_most(compute_max_abs(get_path_field(path, PENREG_PATH_GAP, 0)), 1e-7);
    assert_true(is_all_finite(get_path_field(path, PENREG_PATH_EXPLAINED, 0)));
}

TEST_EACH(PENALTY, uncorrelated_response_gives_null_model)
{
    assert_null_model(make_problem(make_orthogonal().x, make_filled(8, 7)), 7);
    assert_null_model(make_problem(make_orthogonal().x, scale_and_shift(make_interaction(), 1, 7)),
                      7);
    assert_null_model(make_problem(make_filled(24, 2), make_orthogonal().y), 5);
    assert_null_model(make_problem(make_zeros(24), make_zeros(8)), 0);
}

TEST(single_column_and_single_row_are_fitted)
{
    assert_close(solve_at_lambda(select_columns(make_orthogonal(), INDICES(0)), 8), VECTOR(5, 2),
                 1e-12);
    assert_close(solve_at_lambda(select_rows(make_orthogonal(), INDICES(0)), 8),
                 VECTOR(6.75, 0, 0, 0), 1e-12);
}

TEST_EACH(PENALTY, lambda_zero_resolves_nearly_collinear_columns)
{
    const vector a = get_column(make_orthogonal(), 0);
    const vector b = add_scaled(a, 0.01, get_column(make_orthogonal(), 1));
    const problem p = make_problem(concatenate(a, b), add_scaled(scale_and_shift(a, -2, 0), 3, b));
    assert_close(solve_at_lambda(p, 0), VECTOR(0, -2, 3), 1e-10);
}

TEST_EACH(PENALTY, lambda_zero_minimizes_norm_of_scaled_coefficients)
{
    problem p =
        add_column(make_orthogonal(), scale_and_shift(get_column(make_orthogonal(), 0), 2, 0));
    assert_close(solve_at_lambda(p, 0), VECTOR(5, 1.5, -2, 0.5, 0.75), 1e-10);
    p.standardize = false;
    assert_close(solve_at_lambda(p, 0), VECTOR(5, 0.6, -2, 0.5, 1.2), 1e-10);
}

TEST_EACH(PENALTY, lambda_zero_on_wide_data_is_the_limit_of_ridge)
{
    problem p = make_correlated(12, 30, 1);
    const vector actual = solve_at_lambda(p, 0);
    assert_close(compute_linear_predictor(p, actual), p.y, 1e-11);
    p.l1_ratio = 0;
    assert_close(actual, solve_at_lambda(p, 1e-9), 1e-8);
}

TEST(elastic_net_gives_duplicate_columns_equal_coefficients)
{
    problem p = select_columns(make_orthogonal(), INDICES(0, 0));
    p.l1_ratio = 0.5;
    const double coefficient = (24 - 0.004) / (16 + 0.004);
    assert_close(solve_at_lambda(p, 0.008), VECTOR(5, coefficient, coefficient), 1e-5);
}

TEST(lasso_coefficients_of_duplicate_columns_have_correct_sum)
{
    const vector actual =
        solve_at_lambda(select_columns(make_orthogonal(), INDICES(0, 1, 0, 0)), 8);
    assert_near(actual.data[1] + actual.data[3] + actual.data[4], 2, 1e-9);
}
