/* Solver options, warm starts and non-convergence. */
#include "support/suite.h"

TEST_EACH(PENALTY | FAMILY | SHAPE, coordinate_descent_alone_is_optimal)
{
    problem p = make_sample();
    p.solver = PENREG_SOLVER_DESCENT;
    p.lambdas = VECTOR(30, 3, 1);
    assert_true(compute_sum(get_path_field(fit_and_verify(p), PENREG_PATH_ITERATIONS, 0)) > 3);
    fit_and_verify(add_constraints(add_weights_and_offset(p)));
    fit_and_verify(convert_storage(add_weights_and_offset(p), CSC));
}

TEST(ridge_is_solved_directly)
{
    problem p = make_sample();
    p.l1_ratio = 0;
    assert_double_exact(compute_sum(get_path_field(fit_path(p), PENREG_PATH_ITERATIONS, 0)), 0);
}

TEST_EACH(PENALTY | FAMILY | SHAPE, fit_is_independent_of_warm_start)
{
    generator g = {3};
    problem p = add_constraints(make_sample());
    const vector expected = solve_at_lambda(p, 2);
    p.start = draw_normals(&g, p.cols);
    assert_close(solve_at_lambda(p, 2), expected, 1e-5);
    p.start = scale_and_shift(p.start, 1e6, 0);
    assert_close(solve_at_lambda(p, 2), expected, 1e-5);
}

TEST(warm_start_reduces_iterations_for_each_target)
{
    problem p = add_target(make_correlated(40, 30, 1), make_correlated(40, 30, 2).y);
    p.solver = PENREG_SOLVER_DESCENT;
    p.lambdas = VECTOR(1);
    const penreg_path *cold = fit_path(p);
    p.start = concatenate(get_path_coefficients(cold, 0), get_path_coefficients(cold, 1));
    const penreg_path *warm = fit_and_verify(p);
    for (int64_t t = 0; t < 2; t++)
        assert_at_most(4 * compute_sum(get_path_field(warm, PENREG_PATH_ITERATIONS, t)),
                       compute_sum(get_path_field(cold, PENREG_PATH_ITERATIONS, t)));
}

TEST_EACH(PENALTY | FAMILY | SHAPE, reported_gap_bounds_the_distance_to_the_optimum)
{
    problem p = add_weights_and_offset(make_sample());
    const double min_objective = evaluate_model(p, 1, solve_at_lambda(p, 1)).objective;
    p.solver = PENREG_SOLVER_DESCENT;
    p.lambdas = VECTOR(1);
    p.tol = 0.05;
    const penreg_path *path = fit_and_verify(p);
    const double gap = get_path_field(path, PENREG_PATH_GAP, 0).data[0];
    assert_at_most(gap, 0.05);
    assert_at_most(1 - min_objective / evaluate_model(p, 1, get_model(path, 0, 0)).objective,
                   gap + 1e-12);
}

TEST_EACH(PENALTY | FAMILY | SHAPE, tolerance_below_rounding_error_converges)
{
    problem p = make_sample();
    p.tol = 1e-300;
    p.grid_size = 10;
    fit_and_verify(p);
}

static problem make_nonconverging(void)
{
    problem p = make_correlated(40, 30, 1);
    p.solver = PENREG_SOLVER_DESCENT;
    p.max_iterations = 2;
    p.lambdas = VECTOR(1e300, 0.5);
    return p;
}

TEST_EACH(FAMILY, nonconverged_fit_is_flagged_and_returned)
{
    const problem p = make_nonconverging();
    penreg_path *path = NULL;
    assert_status(try_fit(p, &path), PENREG_NOT_CONVERGED, "0.5");
    assert_bitwise_equal(get_path_field(path, PENREG_PATH_CONVERGED, 0), VECTOR(1, 0));
    assert_true(get_path_field(path, PENREG_PATH_GAP, 0).data[1] > 1e-7);
    assert_true(evaluate_model(p, 0.5, get_model(path, 0, 1)).objective <
                evaluate_model(p, 0.5, get_model(path, 0, 0)).objective);
}

TEST(nonconverged_cross_validation_is_flagged_and_returned)
{
    penreg_cv *cv = NULL;
    assert_status(try_cross_validate(make_nonconverging(), NULL, &cv), PENREG_NOT_CONVERGED, "");
    assert_true(is_all_finite(get_mean_errors(cv)));
}

TEST_EACH(PENALTY | FAMILY | SHAPE, fit_is_optimal_with_every_kernel_set)
{
    const storage_id formats[] = {COLUMNS, ROWS, FLOAT_COLUMNS, INT8_ROWS, CSC};
    problem p =
        current_variant.is_wide ? make_integer(37, 71, 0.7, 1) : make_integer(131, 19, 0.7, 1);
    p.grid_size = 4;
    for (p.kernels = 1; p.kernels <= 3; p.kernels++) {
        for (int64_t k = 0; k < COUNT(formats); k++)
            fit_and_verify(convert_storage(k % 2 ? add_weights_and_offset(p) : p, formats[k]));
    }
}

TEST_EACH(PENALTY | FAMILY | SHAPE, repeated_fit_is_bitwise_identical)
{
    const problem p = add_weights_and_offset(make_sample());
    assert_bitwise_equal(get_path_coefficients(fit_path(p), 0),
                         get_path_coefficients(fit_path(p), 0));
}

/* Smooth spectra, on which descent alone needs thousands of sweeps. */
TEST_EACH(PENALTY | SHAPE, highly_correlated_columns_are_solved_exactly)
{
    generator g = {4};
    problem p = make_correlated(current_variant.is_wide ? 40 : 150, 80, 1);
    for (int pass = 0; pass < 2; pass++)
        for (int64_t j = 1; j < p.cols; j++)
            set_column(p, j, add_scaled(get_column(p, j - 1), 0.05, get_column(p, j)));
    p.y = add_scaled(add_scaled(get_column(p, 70), -1, get_column(p, 20)), 0.01,
                     draw_normals(&g, p.rows));
    p.grid_ratio = 1e-7;
    fit_and_verify(p);
}
