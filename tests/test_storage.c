/* Results are independent of the storage format of X, and a malformed X is rejected. */
#include "support/suite.h"

static problem make_reference(problem p)
{
    return convert_storage(p, COLUMNS);
}

TEST_EACH(STORAGE | PENALTY | SHAPE, fit_is_independent_of_storage)
{
    const problem p = make_sample();
    assert_close(solve_at_lambda(p, 6), solve_at_lambda(make_reference(p), 6), 1e-6);
    assert_close(solve_at_lambda(disable_preprocessing(p), 6),
                 solve_at_lambda(disable_preprocessing(make_reference(p)), 6), 1e-6);
    assert_close(solve_at_lambda(p, 0), solve_at_lambda(make_reference(p), 0), 1e-6);
}

TEST_EACH(STORAGE | PENALTY | FAMILY | SHAPE, constrained_path_is_optimal_on_the_same_grid)
{
    problem p = add_constraints(add_weights_and_offset(make_sample()));
    p.grid_size = 5;
    const double tolerance = p.l1_ratio > 0 ? 1e-6 : 0.5; /* ridge may estimate singular values */
    assert_close(get_lambdas(fit_and_verify(p)), get_lambdas(fit_path(make_reference(p))),
                 tolerance);
}

TEST_EACH(STORAGE | PENALTY | SHAPE, cross_validation_is_independent_of_storage)
{
    problem p = add_weights_and_offset(make_sample());
    p.lambdas = VECTOR(40, 10, 2);
    p.tol = 1e-12;
    const indices labels = make_cycle(p.rows, 3);
    assert_equals_refitting(cross_validate(p, create_labeled_folds(labels)), make_reference(p),
                            make_splits(labels), 1e-5);
}

TEST_EACH(STORAGE | SHAPE, leave_one_out_ridge_is_independent_of_storage)
{
    problem p = add_weights_and_offset(make_sample());
    p.l1_ratio = 0;
    p.lambdas = VECTOR(40, 0.1);
    assert_close(get_mean_errors(cross_validate(p, create_leave_one_out_folds())),
                 get_mean_errors(cross_validate(make_reference(p), create_leave_one_out_folds())),
                 1e-8);
}

TEST_EACH(STORAGE | PENALTY, predictions_are_independent_of_storage)
{
    problem p = add_weights_and_offset(make_sample());
    p.lambdas = VECTOR(50, 5);
    const penreg_path *path = fit_path(p);
    assert_close(predict_path(path, p, PENREG_LINK, 0),
                 concatenate(compute_linear_predictor(p, get_model(path, 0, 0)),
                             compute_linear_predictor(p, get_model(path, 0, 1))),
                 1e-13);
}

TEST_EACH(STORAGE, moments_are_independent_of_storage)
{
    const problem p = add_weights_and_offset(make_sample());
    assert_true(is_path_optimal(p, fit_moments(compute_moments(p), p), 0));
}

TEST_EACH(STORAGE | PENALTY, single_row_single_column_and_zero_matrix_are_fitted)
{
    assert_close(solve_at_lambda(select_rows(make_orthogonal(), INDICES(0)), 8),
                 VECTOR(6.75, 0, 0, 0), 1e-12);
    assert_close(solve_at_lambda(select_columns(make_orthogonal(), INDICES(1)), 0), VECTOR(5, -2),
                 1e-12);
    assert_close(solve_at_lambda(make_problem(make_zeros(16), make_orthogonal().y), 1),
                 VECTOR(5, 0, 0), 1e-12);
}

TEST_EACH(STORAGE | PENALTY | SHAPE, extremes_of_int8_are_read_with_their_sign)
{
    const problem p = make_sample();
    get_column(p, 0).data[1] = get_column(p, 1).data[2] = INT8_MIN;
    get_column(p, 0).data[2] = get_column(p, 2).data[4] = INT8_MAX;
    assert_close(solve_at_lambda(p, 3), solve_at_lambda(make_reference(p), 3), 1e-6);
}

TEST_EACH(STORAGE, nonfinite_value_is_reported_with_row_and_column)
{
    if (STORAGE_FORMATS[current_variant.storage].type == PENREG_INT8) current_variant.storage = CSR;
    const problem p = make_integer(40, 20, 0.5, 1);
    get_column(p, 13).data[37] = NAN;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "nan*row 37*column 13");
    get_column(p, 13).data[37] = -INFINITY;
    assert_status(try_cross_validate(p, NULL, NULL), PENREG_ERR_DATA, "inf*row 37*column 13");
    assert_status(penreg_moments_add(create_empty_moments(20, 1), create_data(p), NULL),
                  PENREG_ERR_DATA, "inf*row 37*column 13");
}

TEST_EACH(PENALTY | SHAPE, sparse_column_may_have_a_large_mean)
{
    const problem p = make_sample();
    const vector expected = get_coefficients(solve_at_lambda(p, 8));
    set_column(p, 0, scale_and_shift(get_column(p, 0), 1, 1e8));
    assert_close(get_coefficients(solve_at_lambda(convert_storage(p, CSC), 8)), expected, 1e-5);
    assert_close(get_coefficients(solve_at_lambda(convert_storage(p, CSR), 8)), expected, 1e-5);
}

TEST(floats_are_summed_in_double)
{
    problem p = select_rows(make_orthogonal(), make_cycle(800000, 8));
    p.x = scale_and_shift(p.x, 1, 1e4);
    p.per_observation = true;
    p.lambdas = VECTOR(1);
    assert_close(get_path_coefficients(fit_path(convert_storage(p, FLOAT_COLUMNS)), 0),
                 VECTOR(2, -1, 0), 1e-9);
}

TEST(repeated_int8_entries_may_sum_beyond_int8)
{
    int8_t values[] = {100, 100, 100};
    int32_t starts[] = {0, 3};
    int32_t rows[] = {1, 1, 1};
    const stored_matrix x = {
        &STORAGE_FORMATS[NONCANONICAL_INT8_CSC], 2, 1, 0, 3, values, starts, rows};
    const problem p = make_problem(VECTOR(0, 300), VECTOR(0, 600));
    penreg_path *path = NULL;
    assert_ok(try_fit_stored(p, &x, &path));
    assert_true(is_path_optimal(p, path, 0));
}

TEST(values_may_change_between_calls_and_results_outlive_them)
{
    const problem p = make_orthogonal();
    const penreg_data *data = create_data(p);
    penreg_path *before = NULL;
    penreg_path *after = NULL;
    assert_ok(penreg_fit(data, NULL, &before));
    p.x.data[0] = p.y.data[1] = 40;
    assert_ok(penreg_fit(data, NULL, &after));
    assert_true(is_path_optimal(make_orthogonal(), scope_path(before), 0));
    assert_true(is_path_optimal(p, scope_path(after), 0));
}

static penreg_status try_fit_corrupted(storage_id id, bool in_starts, int64_t index, double value)
{
    const problem p = make_correlated(20, 20, 1);
    const stored_matrix x = store_matrix(id, p.x, 20, 20);
    set_element(in_starts ? x.starts : x.minor_indices, x.format->index_type, index, value);
    return try_fit_stored(p, &x, NULL);
}

TEST(malformed_sparse_structure_is_reported_with_index)
{
    for (storage_id id = CSC; id <= INT8_CSR64; id++) {
        assert_status(try_fit_corrupted(id, false, 137, 20), PENREG_ERR_DATA, "137*20");
        assert_status(try_fit_corrupted(id, false, 137, -5), PENREG_ERR_DATA, "137*-5");
        assert_status(try_fit_corrupted(id, true, 0, -1), PENREG_ERR_DATA, "starts*0*-1");
        assert_status(try_fit_corrupted(id, true, 17, 33), PENREG_ERR_DATA, "starts*17*33");
        assert_status(try_fit_corrupted(id, true, 17, 9999), PENREG_ERR_DATA, "starts*17*9999");
        assert_status(try_fit_corrupted(id, true, 20, 401), PENREG_ERR_DATA, "starts*20*401");
    }
    assert_status(try_fit_corrupted(FLOAT_CSC64, false, 137, 0x1p32), PENREG_ERR_DATA,
                  "137*4294967296");
}
