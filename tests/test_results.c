/* What a path reports, and prediction from it. */
#include "support/family.h"
#include "support/suite.h"

static problem make_short_path_problem(void)
{
    problem p = add_weights_and_offset(make_sample());
    p.lambdas = VECTOR(3, 30, 0.5, 10);
    return p;
}

TEST_EACH(PENALTY | FAMILY | SHAPE, deviance_ratio_is_relative_to_null_deviance)
{
    problem p = make_short_path_problem();
    for (int pass = 0; pass < 2; pass++, p.intercept = false) {
        problem null_problem = p;
        null_problem.factors = make_filled(p.cols, INFINITY);
        const double null_loss =
            evaluate_model(null_problem, 1, solve_at_lambda(null_problem, 1)).loss;
        const penreg_path *path = fit_path(p);
        const vector expected = make_zeros(4);
        for (int64_t k = 0; k < 4; k++)
            expected.data[k] = 1 - evaluate_model(p, 0, get_model(path, 0, k)).loss / null_loss;
        assert_close(get_path_field(path, PENREG_PATH_EXPLAINED, 0), expected, 1e-7);
    }
}

TEST_EACH(PENALTY | SHAPE, sparse_and_dense_coefficients_agree)
{
    const problem p = make_short_path_problem();
    const penreg_path *path = fit_path(p);
    for (int64_t k = 0; k < 4; k++) {
        const vector dense = get_coefficients(get_model(path, 0, k));
        const int64_t count = (int64_t)get_path_field(path, PENREG_PATH_NONZEROS, 0).data[k];
        const indices columns = make_range(0, count);
        const vector values = make_zeros(count);
        assert_int_equal(count, count_nonzeros(dense));
        assert_ok(penreg_path_nonzeros(path, 0, k, columns.data, values.data, count));
        assert_bitwise_equal(values, gather(dense, columns));
        for (int64_t m = 1; m < count; m++)
            assert_true(columns.data[m - 1] < columns.data[m]);
        assert_close(get_slice(get_path_coefficients(path, 0), k * p.cols, p.cols), dense, 1e-13);
    }
}

TEST(output_beyond_required_length_is_not_written)
{
    problem p = make_orthogonal();
    p.lambdas = VECTOR(8, 4);
    const vector out = make_filled(3, -1);
    assert_ok(penreg_path_get(fit_path(p), PENREG_PATH_LAMBDA, 0, out.data, 3));
    assert_bitwise_equal(out, VECTOR(8, 4, -1));
}

TEST_EACH(PENALTY, degrees_of_freedom_and_gcv_match_closed_form)
{
    problem p = make_orthogonal();
    p.lambdas = VECTOR(8, 0);
    const penreg_path *path = fit_path(p);
    const vector expected = VECTOR(p.l1_ratio > 0 ? 3 : 2.5, 4);
    const vector df = get_path_field(path, PENREG_PATH_DF, 0);
    const vector gcv = get_path_field(path, PENREG_PATH_GCV, 0);
    const bool is_unknown = p.l1_ratio == 0.5; /* df is NaN for the elastic net at lambda > 0. */
    assert_int_equal(isnan(df.data[0]) && isnan(gcv.data[0]), is_unknown);
    for (int64_t k = is_unknown; k < 2; k++) {
        assert_near(df.data[k], expected.data[k], 1e-12);
        assert_near(gcv.data[k],
                    compute_metric(p, get_model(path, 0, k)) / pow(1 - expected.data[k] / 8, 2),
                    1e-9);
    }
}

/* Ridge is linear in y, and its degrees of freedom are the trace of that map. */
TEST_EACH(SHAPE, degrees_of_freedom_of_ridge_are_the_sum_of_the_leverages)
{
    problem p = make_short_path_problem();
    p.l1_ratio = 0;
    p.offset.length = 0;
    p.factors = add_constraints(p).factors;
    const vector actual = get_path_field(fit_path(p), PENREG_PATH_DF, 0);
    const vector trace = make_zeros(4);
    for (int64_t i = 0; i < p.rows; i++) {
        p.y = make_zeros(p.rows);
        p.y.data[i] = 1;
        const vector fitted = predict_path(fit_path(p), p, PENREG_RESPONSE, 0);
        for (int64_t k = 0; k < 4; k++)
            trace.data[k] += fitted.data[k * p.rows + i];
    }
    assert_close(actual, trace, 1e-9);
}

TEST_EACH(PENALTY | FAMILY, predictions_are_correct_on_link_and_response_scales)
{
    const problem p = make_short_path_problem();
    const penreg_path *path = fit_path(p);
    problem new_data = add_weights_and_offset(make_integer(17, p.cols, 0.5, 9));
    new_data.y.length = new_data.weights.length = 0;
    const vector actual = make_zeros(2 * new_data.rows);
    const vector expected = concatenate(compute_linear_predictor(new_data, get_model(path, 0, 1)),
                                        compute_linear_predictor(new_data, get_model(path, 0, 2)));
    assert_ok(penreg_path_predict(path, create_data(new_data), NULL, PENREG_LINK, 0, 1, 2,
                                  actual.data, 34));
    assert_close(actual, expected, 1e-13);
    for (int64_t i = 0; i < expected.length; i++)
        expected.data[i] = (double)compute_mean(p.family, expected.data[i]);
    assert_ok(penreg_path_predict(path, create_data(new_data), NULL, PENREG_RESPONSE, 0, 1, 2,
                                  actual.data, 34));
    assert_close(actual, expected, 1e-13);
}

static penreg_status try_predict(const penreg_path *path, problem p)
{
    const vector out = make_zeros(p.rows);
    return penreg_path_predict(path, create_data(p), NULL, PENREG_RESPONSE, 0, 0, 1, out.data,
                               p.rows);
}

TEST(prediction_reads_only_active_columns)
{
    problem p = make_orthogonal();
    p.lambdas = VECTOR(8);
    const penreg_path *path = fit_path(p);
    const vector expected = predict_path(path, p, PENREG_RESPONSE, 0);
    get_column(p, 2).data[5] = NAN;
    assert_bitwise_equal(predict_path(path, p, PENREG_RESPONSE, 0), expected);
    assert_bitwise_equal(predict_path(path, convert_storage(p, ROWS), PENREG_RESPONSE, 0),
                         expected);
    assert_bitwise_equal(predict_path(path, convert_storage(p, CSR), PENREG_RESPONSE, 0), expected);
    get_column(p, 1).data[6] = NAN;
    assert_status(try_predict(path, p), PENREG_ERR_DATA, "nan*row 6*column 1");
}

TEST(prediction_needs_the_columns_and_the_offset_of_the_fit)
{
    const penreg_path *path = fit_path(make_short_path_problem());
    assert_double_exact(get_path_field(path, PENREG_PATH_HAS_OFFSET, 0).data[0], 1);
    assert_double_exact(get_path_field(fit_path(make_sample()), PENREG_PATH_HAS_OFFSET, 0).data[0],
                        0);
    assert_bad_argument(try_predict(path, make_sample()), "offset");
    assert_bad_argument(try_predict(path, add_weights_and_offset(make_orthogonal())), "3*8");
}

TEST_EACH(FAMILY, class_prediction_thresholds_binomial_probabilities)
{
    const problem p = add_weights_and_offset(make_sample());
    const penreg_path *path = fit_path(p);
    if (p.family != PENREG_BINOMIAL) {
        assert_status(penreg_path_predict(path, create_data(p), NULL, PENREG_CLASS, 0, 0, 1,
                                          make_zeros(p.rows).data, p.rows),
                      PENREG_ERR_UNSUPPORTED, "class*binomial");
        return;
    }
    const vector expected = predict_path(path, p, PENREG_RESPONSE, 0);
    for (int64_t k = 0; k < expected.length; k++)
        expected.data[k] = expected.data[k] > 0.5;
    assert_in_range(count_nonzeros(expected), 1, expected.length - 1);
    assert_bitwise_equal(predict_path(path, p, PENREG_CLASS, 0), expected);
}
