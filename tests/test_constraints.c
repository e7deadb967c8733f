/* Weights, offsets, penalty factors and bounds. */
#include "support/suite.h"

TEST_EACH(PENALTY | FAMILY | SHAPE, fit_with_weights_offset_factors_and_bounds_is_optimal)
{
    problem p = add_constraints(add_weights_and_offset(make_sample()));
    p.grid_size = 20;
    fit_and_verify(p);
    p.per_observation = true;
    fit_and_verify(disable_preprocessing(p));
}

TEST_EACH(PENALTY | FAMILY | SHAPE, integer_weights_equal_repeated_rows)
{
    problem p = make_sample();
    const vector counts = to_vector(make_cycle(p.rows, 4));
    const vector expected = solve_at_lambda(select_rows(p, repeat_indices(counts)), 5);
    p.weights = counts;
    assert_close(solve_at_lambda(p, 5), expected, 1e-5);
    assert_close(solve_at_lambda(convert_storage(p, CSC), 5), expected, 1e-5);
    assert_close(get_path_field(fit_path(p), PENREG_PATH_WEIGHT, 0), VECTOR(compute_sum(counts)),
                 1e-15);
}

TEST_EACH(PENALTY | FAMILY, outlier_in_zero_weight_row_is_ignored)
{
    problem p = add_weights_and_offset(make_sample());
    const vector expected = solve_at_lambda(p, 2);
    assert_double_exact(p.weights.data[3], 0);
    get_column(p, 0).data[3] = 1e30;
    assert_close(solve_at_lambda(p, 2), expected, 1e-5);
    assert_close(solve_at_lambda(convert_storage(p, CSC), 2), expected, 1e-5);
}

TEST_EACH(PENALTY, fit_is_invariant_to_scaling_weights_and_lambda)
{
    problem p = add_weights_and_offset(make_sample());
    const vector expected = solve_at_lambda(p, 2);
    p.weights = scale_and_shift(p.weights, 1e-30, 0);
    assert_close(solve_at_lambda(p, 2e-30), expected, 1e-6);
    p.weights = scale_and_shift(p.weights, 1e60, 0);
    assert_close(solve_at_lambda(p, 2e30), expected, 1e-6);
}

TEST(invalid_weights_are_rejected)
{
    problem p = make_orthogonal();
    p.weights = make_filled(8, 1);
    p.weights.data[6] = -1;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "weight*-1*row 6");
    p.weights.data[6] = INFINITY;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "weight*inf*row 6");
    p.weights.data[6] = NAN;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "weight*nan*row 6");
    p.weights = make_zeros(8);
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "weight");
}

TEST(null_clears_weights_and_offset)
{
    penreg_data *data = create_data(add_weights_and_offset(make_orthogonal()));
    assert_ok(penreg_data_set_weights(data, NULL, 0));
    assert_ok(penreg_data_set_offset(data, NULL, 0));
    penreg_path *path = NULL;
    assert_ok(penreg_fit(data, NULL, &path));
    assert_true(is_path_optimal(make_orthogonal(), scope_path(path), 0));
}

TEST_EACH(PENALTY, gaussian_offset_is_subtracted_from_y)
{
    problem p = add_weights_and_offset(make_sample());
    const vector actual = solve_at_lambda(p, 3);
    p.y = add_scaled(p.y, -1, p.offset);
    p.offset.length = 0;
    assert_close(actual, solve_at_lambda(p, 3), 1e-6);
}

TEST(penalty_factors_are_not_rescaled)
{
    problem p = make_orthogonal();
    p.factors = VECTOR(2, INFINITY, 0);
    assert_close(solve_at_lambda(p, 8), VECTOR(5, 1, 0, 0.5), 1e-12);
    p.l1_ratio = 0;
    assert_close(solve_at_lambda(p, 8), VECTOR(5, 1, 0, 0.5), 1e-12);
}

TEST_EACH(PENALTY, all_columns_may_be_unpenalized_or_excluded)
{
    problem p = make_orthogonal();
    p.factors = make_zeros(3);
    assert_close(solve_at_lambda(p, 8), VECTOR(5, 3, -2, 0.5), 1e-12);
    fit_and_verify(p);
    p.factors = make_filled(3, INFINITY);
    assert_close(solve_at_lambda(p, 0), VECTOR(5, 0, 0, 0), 1e-12);
    fit_and_verify(p);
}

TEST_EACH(PENALTY, excluded_column_is_zero_at_lambda_zero)
{
    problem p = make_orthogonal();
    p.factors = VECTOR(1, INFINITY, 1);
    assert_close(solve_at_lambda(p, 0), VECTOR(5, 3, 0, 0.5), 1e-12);
}

/* The dummies have equal scales, so the least norm is where their coefficients sum to zero. */
TEST_EACH(PENALTY | FAMILY | SHAPE, collinear_unpenalized_dummies_get_minimum_norm_solution)
{
    problem p = make_sample();
    p.factors = concatenate(make_filled(p.cols, 1), make_zeros(3));
    for (int level = 0; level < 3; level++) {
        p = add_column(p, make_zeros(p.rows));
        for (int64_t i = level; i < p.rows; i += 3)
            get_column(p, p.cols - 1).data[i] = 1;
    }
    const vector dummies = get_slice(solve_at_lambda(p, 3), p.cols - 2, 3);
    assert_int_equal(count_nonzeros(dummies), 3);
    assert_at_most(fabs(compute_sum(dummies)), 1e-8 * compute_max_abs(dummies));
}

TEST_EACH(PENALTY, bounds_hold_exactly_in_the_units_of_x)
{
    problem p = make_orthogonal();
    set_column(p, 0, scale_and_shift(get_column(p, 0), 10, 0));
    p.lower = VECTOR(0);
    p.upper = VECTOR(0.1, 9, 9);
    const vector actual = solve_at_lambda(p, 0.8);
    assert_close(get_slice(actual, 1, 2), VECTOR(0.1, 0), 0);
    assert_near(actual.data[3], (4 - 0.8 * p.l1_ratio) / (8.8 - 0.8 * p.l1_ratio), 1e-9);
}

TEST_EACH(PENALTY, bounds_may_exclude_zero_or_fix_a_coefficient)
{
    problem p = make_orthogonal();
    p.lower = VECTOR(-INFINITY, 1, 0.25);
    p.upper = VECTOR(-0.5, 2, 0.25);
    assert_close(solve_at_lambda(p, 8), VECTOR(5, -0.5, 1, 0.25), 1e-12);
    fit_and_verify(p);
}

TEST_EACH(PENALTY, constant_column_gets_zero_clamped_to_its_bounds)
{
    problem p = add_column(make_orthogonal(), make_filled(8, 2));
    p.lower = VECTOR(-9, -9, -9, 1);
    assert_close(solve_at_lambda(p, 0), VECTOR(3, 3, -2, 0.5, 1), 1e-12);
}

TEST_EACH(PENALTY | FAMILY, bounds_apply_at_lambda_zero)
{
    problem p = make_sample();
    p.lower = VECTOR(0);
    assert_double_exact(solve_at_lambda(p, 0).data[2], 0);
}

TEST_EACH(PENALTY | SHAPE, inactive_bounds_do_not_change_the_fit)
{
    problem p = make_sample();
    const vector expected = solve_at_lambda(p, 3);
    p.lower = VECTOR(-1e3);
    p.upper = VECTOR(1e300);
    assert_close(solve_at_lambda(p, 3), expected, 1e-5);
}
