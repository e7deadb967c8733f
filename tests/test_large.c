/* Problems just large enough to reach the code paths that small ones do not. */
#include "support/suite.h"

/* The first, a middle and the last fit: checking is slower than fitting. */
static const penreg_path *assert_solved(problem p)
{
    const penreg_path *path = fit_path(p);
    const vector lambdas = get_lambdas(path);
    for (int64_t k = 0; k < 3; k++) {
        const int64_t index = k * (lambdas.length - 1) / 2;
        assert_true(is_optimal(p, lambdas.data[index], get_model(path, 0, index)));
    }
    return path;
}

static problem make_large(int64_t rows, int64_t cols, double density, int64_t active_count)
{
    generator g = {7};
    problem p = make_integer(rows, cols, density, 1);
    p.y = draw_response(p, active_count, &g);
    p.threads = 3;
    p.grid_size = 12;
    return p;
}

static const storage_id DENSE_FORMATS[] = {COLUMNS, PADDED_ROWS, FLOAT_COLUMNS, INT8_ROWS};

TEST_EACH(PENALTY | FAMILY, wide_dense_fit_is_optimal)
{
    const problem p = make_large(101, 3001, 0.9, 20);
    const int64_t format_count = p.family == PENREG_GAUSSIAN ? COUNT(DENSE_FORMATS) : 1;
    for (int64_t k = 0; k < format_count; k++)
        assert_solved(convert_storage(p, DENSE_FORMATS[k]));
    assert_solved(add_constraints(add_weights_and_offset(p)));
}

TEST_EACH(PENALTY | FAMILY, tall_fit_is_optimal)
{
    const problem p = make_large(6001, 41, 0.3, 20);
    const int64_t format_count = p.family == PENREG_GAUSSIAN ? COUNT(DENSE_FORMATS) : 1;
    for (int64_t k = 0; k < format_count; k++)
        assert_solved(convert_storage(p, DENSE_FORMATS[k]));
    assert_solved(convert_storage(add_constraints(add_weights_and_offset(p)), CSR));
}

TEST_EACH(PENALTY | FAMILY, square_fit_with_most_columns_active_is_optimal)
{
    problem p = make_large(230, 220, 1, 150);
    p.grid_ratio = p.l1_ratio > 0 ? 1e-3 : 0;
    assert_solved(p);
}

TEST_EACH(FAMILY, elastic_net_with_more_active_columns_than_rows_is_optimal)
{
    problem p = make_large(60, 1200, 1, 300);
    p.l1_ratio = 0.02;
    assert_true(compute_max_abs(get_path_field(assert_solved(p), PENREG_PATH_NONZEROS, 0)) >
                2 * 60);
    assert_solved(add_constraints(add_weights_and_offset(p)));
}

/* As in text, some columns are exact duplicates. */
TEST_EACH(PENALTY | FAMILY, sparse_fit_with_large_active_set_is_optimal)
{
    problem p = convert_storage(make_large(1500, 2500, 0.006, 1500), CSC);
    p.grid_size = 6;
    for (int64_t j = 0; j < 50; j++)
        set_column(p, p.cols - 1 - j, get_column(p, j));
    assert_true(compute_max_abs(get_path_field(assert_solved(p), PENREG_PATH_NONZEROS, 0)) > 600);
}

/* Through a Gram matrix these coefficients would have no correct digit. */
TEST_EACH(SHAPE, ill_conditioned_ridge_is_accurate)
{
    problem p = current_variant.is_wide ? make_large(60, 400, 1, 3) : make_large(900, 60, 1, 3);
    p.l1_ratio = 0;
    for (int64_t j = 1; j < p.cols; j++)
        set_column(p, j, add_scaled(get_column(p, 0), 1e-7, get_column(p, j)));
    p.lambdas = VECTOR(1, 1e-8, 1e-14);
    assert_solved(p);
}

TEST_EACH(PENALTY | FAMILY | SHAPE, multithreaded_cross_validation_equals_refitting)
{
    problem p = add_weights_and_offset(current_variant.is_wide ? make_large(80, 1500, 0.9, 10)
                                                               : make_large(2500, 30, 0.9, 10));
    p.grid_size = 4;
    p.grid_ratio = 0.05;
    p.lambdas = get_lambdas(fit_path(p));
    p.tol = 1e-12;
    const indices labels = make_cycle(p.rows, 4);
    assert_equals_refitting(cross_validate(p, create_labeled_folds(labels)), p, make_splits(labels),
                            1e-5);
}

TEST_EACH(PENALTY | SHAPE, multithreaded_targets_equal_single_target_fits)
{
    generator g = {1};
    problem p = current_variant.is_wide ? make_large(50, 300, 1, 3) : make_large(400, 40, 1, 3);
    for (int t = 1; t < 40; t++)
        p = add_target(p, draw_response(p, t, &g));
    p.lambdas = VECTOR(300, 30);
    const penreg_cv *cv = cross_validate(p, create_shuffled_folds(3, 0));
    for (int64_t t = 0; t < 40; t += 13) {
        assert_true(is_path_optimal(p, penreg_cv_path(cv, t), t));
        assert_close(
            get_cv_field(cv, PENREG_CV_MEAN, t),
            get_mean_errors(cross_validate(select_target(p, t), create_shuffled_folds(3, 0))),
            1e-3);
    }
}

TEST_EACH(STORAGE, multithreaded_moments_and_predictions_are_correct)
{
    problem p = add_weights_and_offset(make_large(9001, 23, 0.6, 20));
    p.grid_size = 40;
    const penreg_path *path = fit_moments(compute_moments(p), p);
    const vector model = get_model(path, 0, 39);
    assert_true(is_optimal(p, get_lambdas(path).data[39], model));
    assert_close(get_slice(predict_path(path, p, PENREG_LINK, 0), 39 * p.rows, p.rows),
                 compute_linear_predictor(p, model), 1e-12);
}

/* Many targets on one grid share a table of filters, which is then compressed. */
TEST_EACH(SHAPE, ridge_targets_on_shared_grid_equal_single_target_fits)
{
    generator g = {1};
    problem p = add_weights_and_offset(current_variant.is_wide ? make_large(150, 200, 1, 3)
                                                               : make_large(260, 130, 1, 3));
    for (int t = 1; t < 20; t++)
        p = add_target(p, draw_response(p, t, &g));
    p.l1_ratio = 0;
    p.lambdas = make_geometric(1e4, 10, 100);
    p.factors = concatenate(make_zeros(2), make_filled(p.cols - 2, 1));
    const indices labels = make_cycle(p.rows, 8);
    const penreg_cv *k_fold = cross_validate(p, create_labeled_folds(labels));
    const penreg_cv *leave_one_out = cross_validate(p, create_leave_one_out_folds());
    for (int64_t t = 0; t < 20; t += 19) {
        const problem single_target = select_target(p, t);
        assert_close(get_cv_field(k_fold, PENREG_CV_MEAN, t),
                     cross_validate_by_refitting(single_target, make_splits(labels)).mean, 1e-9);
        assert_close(get_cv_field(leave_one_out, PENREG_CV_MEAN, t),
                     get_mean_errors(cross_validate(single_target, create_leave_one_out_folds())),
                     1e-9);
    }
}

/* Two factors in one-hot codes: rank-deficient, and with few products between columns. */
static problem make_one_hot(int64_t rows, int64_t levels)
{
    generator g = {3};
    problem p = convert_storage(make_large(rows, levels + 4, 0, 0), CSC);
    for (int64_t i = 0; i < rows; i++) {
        get_column(p, i % 7 % 4).data[i] = 1;
        get_column(p, 4 + i % levels).data[i] = 1;
    }
    p.y = draw_response(p, p.cols, &g);
    return p;
}

TEST_EACH(PENALTY, tall_one_hot_path_is_optimal)
{
    problem p = make_one_hot(9000, 400);
    p.grid_size = 50;
    assert_solved(p);
    assert_solved(add_constraints(add_weights_and_offset(p)));
}

TEST_EACH(FAMILY, multithreaded_sparse_path_is_optimal)
{
    problem p = convert_storage(make_large(600, 1500, 0.03, 100), CSC);
    p.grid_size = 64;
    p.lambdas = get_lambdas(assert_solved(p));
    p.lambdas = concatenate(p.lambdas, get_slice(p.lambdas, 20, 10));
    fit_and_verify(p);
}

/* Too many unpenalized columns to factorize. Duplicates must still get equal coefficients. */
TEST(large_sparse_least_squares_gives_minimum_norm_solution)
{
    problem p = convert_storage(make_large(1000, 2400, 0.01, 500), CSC);
    for (int64_t j = 0; j < 50; j++)
        set_column(p, p.cols - 50 + j, get_column(p, j));
    p.lambdas = VECTOR(0);
    p.tol = 1e-12;
    const vector model = get_model(fit_path(p), 0, 0);
    assert_close(compute_linear_predictor(p, model), p.y, 1e-6);
    assert_close(model, get_model(fit_path(convert_storage(p, COLUMNS)), 0, 0), 1e-5);
}
