/* Cross-validation errors and lambda selection. */
#include "support/suite.h"

/* A few rows are outliers, so that means and scales differ between folds. */
static problem make_sample_with_outliers(void)
{
    problem p = make_sample();
    for (int64_t k = 0; k < p.x.length; k++)
        if (k % p.rows < 3) p.x.data[k] *= p.family == PENREG_GAUSSIAN ? 4 : 2;
    p.lambdas = make_geometric(300, 1, 12);
    p.tol = 1e-12;
    return p;
}

static penreg_cv *cross_validate_and_verify(problem p, int64_t folds)
{
    const indices labels = make_cycle(p.rows, folds);
    penreg_cv *cv = cross_validate(p, create_labeled_folds(labels));
    assert_equals_refitting(cv, p, make_splits(labels), 1e-5);
    assert_true(is_path_optimal(p, penreg_cv_path(cv, 0), 0));
    return cv;
}

TEST_EACH(PENALTY | FAMILY | SHAPE, fold_errors_equal_refitting)
{
    problem p = make_sample_with_outliers();
    cross_validate_and_verify(p, 7);
    cross_validate_and_verify(disable_preprocessing(p), 2);
    cross_validate_and_verify(add_constraints(add_weights_and_offset(p)), 4);
    p.per_observation = true;
    p.scale_response = p.family == PENREG_GAUSSIAN;
    p.lambdas = VECTOR(0.03, 3, 0.3, 3);
    cross_validate_and_verify(add_weights_and_offset(p), 4);
}

TEST_EACH(PENALTY | FAMILY, lambda_zero_can_be_cross_validated)
{
    problem p = make_integer(120, 4, 0.8, 1);
    p.lambdas = VECTOR(0, 2);
    p.tol = 1e-12;
    cross_validate_and_verify(p, 5);
}

TEST_EACH(PENALTY | SHAPE, min_and_one_standard_error_rules_select_expected_lambda)
{
    const problem p = make_sample_with_outliers();
    const penreg_cv *cv = cross_validate_and_verify(p, 5);
    const vector mean = get_mean_errors(cv);
    const int64_t best = find_argmin(mean);
    int64_t simplest = 0;
    while (mean.data[simplest] > mean.data[best] + get_cv_field(cv, PENREG_CV_SE, 0).data[best])
        simplest++;
    assert_int_equal(get_selected_index(cv, PENREG_RULE_MIN, 0), best);
    assert_int_equal(get_selected_index(cv, PENREG_RULE_1SE, 0), simplest);
    assert_double_exact(get_selected_lambda(cv, PENREG_RULE_1SE, 0), p.lambdas.data[simplest]);
    assert_close(get_selected_model(cv, PENREG_RULE_MIN, 0),
                 solve_at_lambda(p, p.lambdas.data[best]), 1e-5);
    assert_close(get_selected_model(cv, PENREG_RULE_1SE, 0),
                 solve_at_lambda(p, p.lambdas.data[simplest]), 1e-5);
}

TEST(selection_is_independent_of_lambda_order)
{
    problem p = make_sample_with_outliers();
    const penreg_cv *descending = cross_validate(p, NULL);
    p.lambdas = gather(p.lambdas, INDICES(7, 11, 0, 3, 9, 10, 1, 5, 2, 8, 6, 4));
    const penreg_cv *permuted = cross_validate(p, NULL);
    for (penreg_rule rule = PENREG_RULE_MIN; rule <= PENREG_RULE_1SE; rule++)
        assert_double_exact(get_selected_lambda(permuted, rule, 0),
                            get_selected_lambda(descending, rule, 0));
}

TEST(tie_selects_larger_lambda)
{
    problem p = make_correlated(40, 5, 1);
    p.lambdas = VECTOR(1e6, 1e8, 1e7);
    assert_double_exact(get_selected_lambda(cross_validate(p, NULL), PENREG_RULE_MIN, 0), 1e8);
}

/* Gauss-Seidel on (X'X + lambda I) b = X'y, independent of the library. */
static vector solve_ridge_by_gauss_seidel(problem p, double lambda)
{
    const vector model = make_zeros(p.cols + 1);
    const vector residual = copy_vector(p.y);
    for (int64_t step = 0; step < 3000 * p.cols; step++) {
        const vector x = get_column(p, step % p.cols);
        double *b = &model.data[1 + step % p.cols];
        double neg_gradient = -lambda * *b;
        double curvature = lambda;
        for (int64_t i = 0; i < p.rows; i++) {
            neg_gradient += x.data[i] * residual.data[i];
            curvature += x.data[i] * x.data[i];
        }
        *b += neg_gradient / curvature;
        for (int64_t i = 0; i < p.rows; i++)
            residual.data[i] -= neg_gradient / curvature * x.data[i];
    }
    return model;
}

TEST(ridge_errors_match_gauss_seidel_reference)
{
    problem p = disable_preprocessing(make_correlated(60, 12, 1));
    p.l1_ratio = 0;
    p.lambdas = VECTOR(0.01, 1, 10, 500);
    const splits list = make_splits(make_cycle(60, 5));
    const vector expected = make_zeros(4);
    for (const split *s = list.data; s < list.data + 5; s++)
        for (int64_t k = 0; k < 4; k++)
            expected.data[k] += compute_metric(
                select_rows(p, s->test),
                solve_ridge_by_gauss_seidel(select_rows(p, s->train), p.lambdas.data[k]));
    assert_close(get_mean_errors(cross_validate(p, create_listed_folds(list))),
                 scale_and_shift(expected, 0.2, 0), 1e-9);
}

TEST_EACH(PENALTY | FAMILY | SHAPE, each_metric_matches_its_definition)
{
    problem p = add_weights_and_offset(make_sample_with_outliers());
    p.lambdas = VECTOR(4, 1);
    const penreg_metric last =
        p.family == PENREG_BINOMIAL ? PENREG_METRIC_AUC : PENREG_METRIC_ABSOLUTE;
    for (p.metric = PENREG_METRIC_SQUARED; p.metric <= last; p.metric++)
        assert_double_exact(
            get_cv_field(cross_validate_and_verify(p, 3), PENREG_CV_METRIC, 0).data[0], p.metric);
}

TEST(null_model_has_auc_of_one_half)
{
    current_variant.family = PENREG_BINOMIAL;
    problem p = make_sample();
    p.metric = PENREG_METRIC_AUC;
    p.lambdas = VECTOR(1e6);
    assert_close(get_mean_errors(cross_validate(p, create_shuffled_folds(3, 0))), VECTOR(0.5),
                 1e-14);
}

TEST_EACH(PENALTY | FAMILY | SHAPE, out_of_fold_predictions_come_from_the_fold_without_the_row)
{
    problem p = make_sample_with_outliers();
    p.offset = add_weights_and_offset(p).offset;
    const indices labels = make_cycle(p.rows, 4);
    const penreg_cv *cv = cross_validate(p, create_labeled_folds(labels));
    assert_close(get_cv_field(cv, PENREG_CV_PREDICTIONS, 0),
                 cross_validate_by_refitting(p, make_splits(labels)).predictions, 1e-5);
    assert_bitwise_equal(get_cv_field(cv, PENREG_CV_FOLD_OF_ROW, 0), to_vector(labels));
}

TEST_EACH(PENALTY | SHAPE, errors_are_independent_of_keep_options)
{
    const problem p = add_weights_and_offset(make_sample_with_outliers());
    penreg_cv *cv = NULL;
    assert_ok(penreg_cross_validate(create_data(p), NULL, create_minimal_options(p), &cv));
    assert_close(get_mean_errors(scope_cv(cv)), get_mean_errors(cross_validate(p, NULL)), 1e-8);
    const vector out = make_zeros(1000);
    assert_bad_argument(penreg_cv_get(cv, PENREG_CV_PREDICTIONS, 0, out.data, 1000), "predictions");
    assert_bad_argument(penreg_cv_get(cv, PENREG_CV_FOLD_ERRORS, 0, out.data, 1000), "errors");
}

TEST_EACH(PENALTY, grid_is_extended_until_minimum_is_interior)
{
    problem p = make_correlated(60, 6, 1);
    p.y = add_scaled(p.y, 1e6, get_column(p, 5));
    const penreg_cv *cv = cross_validate(p, NULL);
    const vector lambdas = get_lambdas(penreg_cv_path(cv, 0));
    assert_true(lambdas.length >= 120);
    assert_near(lambdas.data[119], lambdas.data[99] / 100, 1e-9);
    assert_at_most(0.99e-10 * lambdas.data[0], lambdas.data[lambdas.length - 1]);
    if (p.l1_ratio == 1)
        assert_at_most(get_mean_errors(cv).data[get_selected_index(cv, PENREG_RULE_MIN, 0)], 2);
    assert_true(is_path_optimal(p, penreg_cv_path(cv, 0), 0));
}

static double get_edge_flag(problem p, vector lambdas)
{
    p.lambdas = lambdas;
    return get_cv_field(cross_validate(p, NULL), PENREG_CV_AT_EDGE, 0).data[0];
}

TEST(minimum_at_either_end_is_flagged)
{
    const problem p = make_correlated(40, 35, 1);
    assert_double_exact(get_edge_flag(p, VECTOR(1e4, 100, 50)), -1);
    assert_double_exact(get_edge_flag(p, VECTOR(0.01, 5, 0.001)), 1);
    assert_double_exact(get_edge_flag(p, VECTOR(5, 1e4, 0.001)), 0);
}

TEST_EACH(PENALTY | SHAPE, outlier_in_test_fold_does_not_affect_training_fit)
{
    problem p = make_sample_with_outliers();
    get_column(p, 0).data[0] = 1e9;
    const indices labels = make_cycle(p.rows, 3);
    const vector actual =
        get_cv_field(cross_validate(p, create_labeled_folds(labels)), PENREG_CV_PREDICTIONS, 0);
    const vector expected = cross_validate_by_refitting(p, make_splits(labels)).predictions;
    for (int64_t k = 0; k < p.lambdas.length; k++)
        assert_close(get_slice(actual, k * p.rows + 1, p.rows - 1),
                     get_slice(expected, k * p.rows + 1, p.rows - 1), 1e-5);
}

TEST_EACH(PENALTY | FAMILY | SHAPE, column_may_be_constant_in_one_training_set)
{
    const problem p = make_sample_with_outliers();
    set_column(p, 3, make_filled(p.rows, 0.1));
    get_column(p, 3).data[5] = 2;
    cross_validate_and_verify(p, 3);
    cross_validate_and_verify(convert_storage(p, CSC), 3);
}

TEST_EACH(FAMILY | SHAPE, search_over_l1_ratios_uses_the_same_folds_for_each)
{
    problem p = make_sample();
    p.grid_size = 12;
    problem search = p;
    search.l1_ratios = VECTOR(0.3, 0, 1);
    const penreg_cv *cv = cross_validate(search, create_shuffled_folds(4, 7));
    assert_int_equal(penreg_cv_candidates(cv), 3);
    const vector min_errors = make_zeros(3);
    for (int64_t k = 0; k < 3; k++) {
        p.l1_ratio = search.l1_ratios.data[k];
        const vector single_ratio = get_mean_errors(cross_validate(p, create_shuffled_folds(4, 7)));
        assert_close(get_mean_errors(penreg_cv_candidate(cv, k)), single_ratio, 1e-6);
        min_errors.data[k] = single_ratio.data[find_argmin(single_ratio)];
    }
    const int64_t best = find_argmin(min_errors);
    assert_bitwise_equal(get_mean_errors(cv), get_mean_errors(penreg_cv_candidate(cv, best)));
    assert_bitwise_equal(get_path_field(penreg_cv_path(cv, 0), PENREG_PATH_L1_RATIO, 0),
                         get_slice(search.l1_ratios, best, 1));
}

TEST(without_a_search_the_result_is_its_only_candidate)
{
    const penreg_cv *cv = cross_validate(make_sample(), NULL);
    assert_int_equal(penreg_cv_candidates(cv), 1);
    assert_bitwise_equal(get_mean_errors(penreg_cv_candidate(cv, 0)), get_mean_errors(cv));
    assert_null(penreg_cv_candidate(cv, 1));
    assert_null(penreg_cv_candidate(cv, -1));
}

TEST_EACH(SHAPE, max_nonzeros_caps_the_chosen_model)
{
    problem p = make_sample();
    p.max_nonzeros = 4;
    const penreg_cv *cv = cross_validate(p, NULL);
    assert_at_most(compute_max_abs(get_path_field(penreg_cv_path(cv, 0), PENREG_PATH_NONZEROS, 0)),
                   4);
    assert_in_range(count_nonzeros(get_coefficients(get_selected_model(cv, PENREG_RULE_MIN, 0))), 3,
                    4);
}
