/* Fits from moments (sufficient statistics). */
#include "support/suite.h"

#include <float.h>

static void assert_moments_match_rows(const penreg_moments *moments, problem p)
{
    p.lambdas = VECTOR(50, 5, 0.5);
    const penreg_path *path = fit_moments(moments, p);
    assert_close(get_moments_field(moments, PENREG_MOMENTS_WEIGHT), VECTOR(sum_weights(p)), 1e-14);
    for (int64_t t = 0; t < count_targets(p); t++)
        assert_true(is_path_optimal(p, path, t));
}

TEST(moments_report_their_sizes_and_means)
{
    problem p = add_target(make_orthogonal(), make_filled(8, 3));
    p.weights = VECTOR(3, 0, 0, 0, 0, 0, 0, 1);
    const penreg_moments *moments = compute_moments(p);
    assert_bitwise_equal(get_moments_field(moments, PENREG_MOMENTS_ROWS), VECTOR(2));
    assert_bitwise_equal(get_moments_field(moments, PENREG_MOMENTS_WEIGHT), VECTOR(4));
    assert_bitwise_equal(get_moments_field(moments, PENREG_MOMENTS_TARGETS), VECTOR(2));
    assert_close(get_moments_field(moments, PENREG_MOMENTS_MEANS), VECTOR(0.5, 0.5, 0.5, 5.875, 3),
                 1e-15);
}

TEST_EACH(PENALTY | SHAPE, path_from_moments_equals_path_from_rows)
{
    problem p = add_weights_and_offset(add_target(make_sample(), get_column(make_sample(), 5)));
    const penreg_moments *moments = compute_moments(p);
    assert_close(get_lambdas(fit_moments(moments, p)), get_lambdas(fit_path(p)), 1e-9);
    assert_close(get_path_field(fit_moments(moments, p), PENREG_PATH_EXPLAINED, 0),
                 get_path_field(fit_path(p), PENREG_PATH_EXPLAINED, 0), 1e-4);
    assert_moments_match_rows(moments, p);
    assert_moments_match_rows(moments, disable_preprocessing(p));
    assert_moments_match_rows(moments, add_constraints(p));
    p.per_observation = p.scale_response = true;
    assert_moments_match_rows(moments, p);
}

TEST_EACH(PENALTY, blocks_and_merges_are_accurate_with_large_means)
{
    problem p = make_correlated(200, 6, 1);
    p.x = scale_and_shift(p.x, 1, 1e6);
    p.lambdas = VECTOR(50, 5);
    p.tol = 1e-12;
    const splits list = make_splits(make_cycle(200, 4));
    const penreg_moments *parts[4];
    penreg_moments *all = create_empty_moments(6, 1);
    for (int64_t k = 0; k < 4; k++) {
        const problem fold = select_rows(p, list.data[k].test);
        penreg_moments *part = compute_moments(select_rows(fold, make_range(0, 1)));
        assert_ok(
            penreg_moments_add(part, create_data(select_rows(fold, make_range(1, 20))), NULL));
        assert_ok(
            penreg_moments_add(part, create_data(select_rows(fold, make_range(20, 50))), NULL));
        assert_ok(penreg_moments_merge(all, part));
        parts[k] = part;
    }
    assert_close(get_path_coefficients(fit_moments(all, p), 0),
                 get_path_coefficients(fit_path(p), 0), 1e-8);
    penreg_cv *cv = NULL;
    assert_ok(penreg_moments_cross_validate(parts, 4, create_minimal_options(p), &cv));
    assert_close(get_mean_errors(scope_cv(cv)), cross_validate_by_refitting(p, list).mean, 1e-7);
}

TEST_EACH(PENALTY | SHAPE, cross_validation_from_fold_moments_equals_refitting)
{
    problem p = add_constraints(add_weights_and_offset(
        add_target(make_sample(), make_correlated(make_sample().rows, 1, 1).y)));
    p.lambdas = VECTOR(50, 5, 15);
    p.tol = 1e-12;
    const splits list = make_splits(make_cycle(p.rows, 7)); /* fold 3 has no weight */
    penreg_options *options = create_minimal_options(p);
    assert_ok(penreg_options_set(options, PENREG_OPT_KEEP_FOLD_ERRORS, 1));
    penreg_cv *cv = NULL;
    assert_ok(penreg_moments_cross_validate(compute_fold_moments(p, list), 7, options, &cv));
    assert_equals_refitting(scope_cv(cv), p, list, 1e-5);
    assert_true(is_path_optimal(p, penreg_cv_path(cv, 1), 1));
}

TEST(search_over_l1_ratios_works_on_moments)
{
    problem p = make_sample();
    p.l1_ratios = VECTOR(0, 0.5, 1);
    const splits list = make_splits(make_cycle(p.rows, 4));
    const penreg_cv *expected = cross_validate(p, create_listed_folds(list));
    penreg_cv *cv = NULL;
    assert_ok(penreg_moments_cross_validate(compute_fold_moments(p, list), 4,
                                            create_minimal_options(p), &cv));
    assert_close(get_mean_errors(scope_cv(cv)), get_mean_errors(expected), 1e-6);
    assert_close(get_selected_model(cv, PENREG_RULE_1SE, 0),
                 get_selected_model(expected, PENREG_RULE_1SE, 0), 1e-5);
}

TEST(copy_is_independent_and_reset_clears_moments)
{
    const problem other = make_correlated(20, 3, 1);
    penreg_moments *moments = compute_moments(make_orthogonal());
    penreg_moments *copy = NULL;
    assert_ok(penreg_moments_copy(moments, &copy));
    assert_ok(penreg_moments_reset(moments));
    assert_bitwise_equal(get_moments_field(moments, PENREG_MOMENTS_ROWS), VECTOR(0));
    assert_ok(penreg_moments_add(moments, create_data(other), NULL));
    assert_moments_match_rows(scope_moments(copy), make_orthogonal());
    assert_moments_match_rows(moments, other);
}

TEST(scaling_downweights_previous_rows)
{
    problem p = make_sample();
    const problem recent = select_rows(p, make_range(40, 60));
    penreg_moments *moments = compute_moments(select_rows(p, make_range(0, 40)));
    assert_ok(penreg_moments_scale(moments, 0.25));
    assert_ok(penreg_moments_add(moments, create_data(recent), NULL));
    p.weights = concatenate(make_filled(40, 0.25), make_filled(20, 1));
    assert_moments_match_rows(moments, p);
    assert_ok(penreg_moments_scale(moments, 0));
    assert_ok(penreg_moments_add(moments, create_data(recent), NULL));
    assert_moments_match_rows(moments, recent);
    assert_bitwise_equal(get_moments_field(moments, PENREG_MOMENTS_ROWS), VECTOR(20));
}

TEST(empty_merge_is_identity_and_self_merge_doubles_weights)
{
    problem p = make_sample();
    penreg_moments *moments = compute_moments(p);
    assert_ok(penreg_moments_merge(moments, create_empty_moments(p.cols, 1)));
    assert_moments_match_rows(moments, p);
    assert_ok(penreg_moments_merge(moments, moments));
    p.weights = make_filled(p.rows, 2);
    assert_moments_match_rows(moments, p);
}

TEST_EACH(PENALTY, constant_column_stays_constant_over_many_blocks)
{
    const problem p = add_column(make_correlated(90, 3, 1), make_filled(90, 0.1));
    penreg_moments *moments = create_empty_moments(4, 1);
    for (int64_t first = 0; first < 90; first += 3)
        assert_ok(penreg_moments_add(
            moments, create_data(select_rows(p, make_range(first, first + 3))), NULL));
    assert_moments_match_rows(moments, p);
}

static vector make_orthogonal_covariance(void)
{
    return VECTOR(1, 0, 0, 3, 0, 1, 0, -2, 0, 0, 1, 0.5, 3, -2, 0.5, 13.3125);
}

static penreg_status try_from_covariance(vector covariance, penreg_moments **out)
{
    return penreg_moments_from_covariance(VECTOR(0, 0, 0, 5).data, covariance.data, 3, 1, 8, out);
}

TEST_EACH(PENALTY, moments_from_covariance_equal_moments_from_rows)
{
    penreg_moments *moments = NULL;
    assert_ok(try_from_covariance(make_orthogonal_covariance(), &moments));
    assert_moments_match_rows(scope_moments(moments), make_orthogonal());
}

static penreg_status try_with_entries(int64_t i, int64_t j, double value, double transposed_value)
{
    const vector covariance = make_orthogonal_covariance();
    covariance.data[4 * i + j] = transposed_value;
    covariance.data[4 * j + i] = value;
    penreg_moments *moments = NULL;
    const penreg_status status = try_from_covariance(covariance, &moments);
    scope_moments(moments);
    return status;
}

TEST(invalid_covariance_matrix_is_rejected)
{
    assert_status(try_with_entries(2, 1, NAN, NAN), PENREG_ERR_DATA, "nan");
    assert_status(try_with_entries(2, 1, 0.1, 0), PENREG_ERR_DATA, "symmetric");
    assert_status(try_with_entries(1, 1, -1, -1), PENREG_ERR_DATA, "");
    assert_status(try_with_entries(3, 3, 12, 12), PENREG_ERR_DATA, "semi-definite");
}

TEST(failed_add_leaves_moments_unchanged)
{
    penreg_moments *moments = compute_moments(make_orthogonal());
    const problem invalid = make_correlated(5000, 3, 1);
    invalid.x.data[invalid.x.length - 1] = NAN;
    assert_status(penreg_moments_add(moments, create_data(invalid), NULL), PENREG_ERR_DATA,
                  "4999*2");
    assert_moments_match_rows(moments, make_orthogonal());
}

TEST(lambda_below_gram_precision_is_reported_as_not_converged)
{
    const vector a = get_column(make_orthogonal(), 0);
    problem p = make_problem(concatenate(a, add_scaled(a, 1e-7, get_column(make_orthogonal(), 1))),
                             make_orthogonal().y);
    p.l1_ratio = 0;
    p.lambdas = VECTOR(1, 1e-15);
    penreg_path *path = NULL;
    assert_status(penreg_moments_fit(compute_moments(p), create_options(p), &path),
                  PENREG_NOT_CONVERGED, "");
    assert_bitwise_equal(get_path_field(scope_path(path), PENREG_PATH_CONVERGED, 0), VECTOR(1, 0));
}

TEST(options_that_require_rows_are_rejected)
{
    problem p = make_orthogonal();
    const penreg_moments **folds = compute_fold_moments(p, make_splits(make_cycle(8, 2)));
    penreg_path *path = NULL;
    penreg_cv *cv = NULL;
    assert_status(penreg_moments_cross_validate(folds, 2, create_options(p), &cv),
                  PENREG_ERR_UNSUPPORTED, "predictions");
    p.metric = PENREG_METRIC_ABSOLUTE;
    assert_status(penreg_moments_cross_validate(folds, 2, create_minimal_options(p), &cv),
                  PENREG_ERR_UNSUPPORTED, "squared");
    p.family = PENREG_POISSON;
    assert_status(penreg_moments_fit(folds[0], create_options(p), &path), PENREG_ERR_UNSUPPORTED,
                  "gaussian");
    assert_status(penreg_moments_fit(create_empty_moments(3, 1), NULL, &path), PENREG_ERR_DATA, "");
}

static double get_offset_flag(const penreg_moments *moments)
{
    return get_moments_field(moments, PENREG_MOMENTS_HAS_OFFSET).data[0];
}

TEST(offset_flag_persists_until_reset)
{
    const problem plain = make_orthogonal();
    penreg_moments *moments = compute_moments(plain);
    assert_double_exact(get_offset_flag(moments), 0);
    assert_ok(penreg_moments_merge(moments, compute_moments(add_weights_and_offset(plain))));
    assert_ok(penreg_moments_add(moments, create_data(plain), NULL));
    assert_ok(penreg_moments_scale(moments, 0.5));
    assert_double_exact(get_offset_flag(moments), 1);
    double predicted[8];
    assert_bad_argument(penreg_path_predict(fit_moments(moments, plain), create_data(plain), NULL,
                                            PENREG_RESPONSE, 0, 0, 1, predicted, 8),
                        "offset");
    assert_ok(penreg_moments_reset(moments));
    assert_double_exact(get_offset_flag(moments), 0);
}

TEST_EACH(PENALTY | STORAGE, column_that_varies_only_in_negligible_rows_is_constant)
{
    problem p = make_integer(40, 4, 0.8, 1);
    p.lambdas = VECTOR(2);
    p.tol = 1e-12;
    const vector expected = concatenate(
        get_path_coefficients(fit_path(select_rows(p, make_range(2, 40))), 0), VECTOR(0));
    p = add_column(p, concatenate(VECTOR(1, 1), make_zeros(38)));
    const double weights[] = {1e-30, 1e-200, 1e-300, DBL_TRUE_MIN};
    for (int64_t k = 0; k < COUNT(weights); k++) {
        p.weights = concatenate(make_filled(2, weights[k]), make_filled(38, 1));
        assert_close(get_path_coefficients(fit_path(p), 0), expected, 1e-5);
        assert_close(get_path_coefficients(fit_moments(compute_moments(p), p), 0), expected, 1e-5);
    }
}
