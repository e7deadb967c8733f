/* The default of each option, and the values that it accepts and rejects. */
#include "support/suite.h"

static const struct scalar {
    penreg_option key;
    const char *name;
    double initial, allowed, too_low, too_high;
} scalars[] = {
    {PENREG_OPT_L1_RATIO, "l1_ratio", 1, 0.25, -0.01, 1.5},
    {PENREG_OPT_FAMILY, "family", PENREG_GAUSSIAN, PENREG_POISSON, 0.5, 3},
    {PENREG_OPT_INTERCEPT, "intercept", 1, 0, -1, 2},
    {PENREG_OPT_STANDARDIZE, "standardize", 1, 0, 0.5, 2},
    {PENREG_OPT_PER_OBSERVATION, "per_observation", 0, 1, -1, 2},
    {PENREG_OPT_SCALE_RESPONSE, "scale_response", -1, 1, -2, 2},
    {PENREG_OPT_GRID_SIZE, "grid_size", 100, 7, 0, 1e30},
    {PENREG_OPT_GRID_RATIO, "grid_ratio", 0, 0.5, -0.5, 1},
    {PENREG_OPT_MAX_NONZEROS, "max_nonzeros", 0, 12, -1, 1e30},
    {PENREG_OPT_TOL, "tol", 1e-7, 1e-3, 0, 1},
    {PENREG_OPT_MAX_ITERATIONS, "max_iterations", 100000, 5, 0, 1e30},
    {PENREG_OPT_SOLVER, "solver", PENREG_SOLVER_AUTO, PENREG_SOLVER_DESCENT, -1, 2},
    {PENREG_OPT_THREADS, "threads", 0, 3, -1, 1e30},
    {PENREG_OPT_KERNELS, "kernels", 0, 3, -1, 4},
    {PENREG_OPT_METRIC, "metric", PENREG_METRIC_DEVIANCE, PENREG_METRIC_AUC, -1, 5},
    {PENREG_OPT_KEEP_PREDICTIONS, "keep_predictions", 0, 1, -1, 2},
    {PENREG_OPT_KEEP_FOLD_ERRORS, "keep_fold_errors", 0, 1, -1, 2},
};

static double get_option(const penreg_options *options, penreg_option key)
{
    double value = NAN;
    assert_ok(penreg_options_get(options, key, &value));
    return value;
}

TEST(scalar_options_have_defaults_and_reject_out_of_range_values)
{
    penreg_options *options = create_default_options();
    for (const struct scalar *s = scalars; s < scalars + COUNT(scalars); s++) {
        assert_double_exact(get_option(options, s->key), s->initial);
        assert_double_exact(get_option(NULL, s->key), s->initial);
        assert_ok(penreg_options_set(options, s->key, s->allowed));
        assert_bad_argument(penreg_options_set(options, s->key, s->too_low), s->name);
        assert_bad_argument(penreg_options_set(options, s->key, s->too_high), s->name);
        assert_bad_argument(penreg_options_set(options, s->key, NAN), s->name);
        assert_double_exact(get_option(options, s->key), s->allowed);
    }
}

TEST(keys_and_handles_are_checked)
{
    penreg_options *options = create_default_options();
    double value = 1;
    assert_bad_argument(penreg_options_new(NULL), "out");
    assert_bad_argument(penreg_options_set(NULL, PENREG_OPT_TOL, 0.1), "options");
    assert_bad_argument(penreg_options_set(options, 77, 1), "77");
    assert_bad_argument(penreg_options_set(options, PENREG_OPT_LAMBDAS, 1), "");
    assert_bad_argument(penreg_options_get(options, -77, &value), "-77");
    assert_bad_argument(penreg_options_get(options, PENREG_OPT_LOWER, &value), "");
    assert_bad_argument(penreg_options_get(options, PENREG_OPT_TOL, NULL), "value");
    assert_bad_argument(penreg_options_set_array(NULL, PENREG_OPT_LOWER, &value, 1), "options");
    assert_bad_argument(penreg_options_set_array(options, PENREG_OPT_TOL, &value, 1), "");
    assert_bad_argument(penreg_options_set_array(options, PENREG_OPT_LOWER, NULL, 1), "NULL");
    assert_bad_argument(penreg_options_set_array(options, PENREG_OPT_LOWER, &value, -1), "-1");
    assert_bad_argument(penreg_options_set_progress(NULL, NULL, NULL), "options");
}

static penreg_status try_fit_with_array(penreg_option key, vector values)
{
    penreg_options *options = create_default_options();
    penreg_path *path = NULL;
    penreg_status status = penreg_options_set_array(options, key, values.data, values.length);
    if (status == PENREG_OK) status = penreg_fit(create_data(make_orthogonal()), options, &path);
    scope_path(path);
    return status;
}

TEST(invalid_array_entry_is_reported_with_index)
{
    assert_bad_argument(try_fit_with_array(PENREG_OPT_LAMBDAS, VECTOR(3, 3, -1)), "lambdas*2*-1");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_LAMBDAS, VECTOR(NAN)), "lambdas*0*nan");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_LAMBDAS, VECTOR(INFINITY)), "lambdas*0*inf");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_PENALTY_FACTORS, VECTOR(1, -2, 1)),
                        "factor*1*-2");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_LOWER, VECTOR(0, 0, NAN)), "lower*2*nan");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_LOWER, VECTOR(INFINITY)), "lower*inf");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_UPPER, VECTOR(-INFINITY)), "upper*-inf");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_START, VECTOR(0, INFINITY, 0)),
                        "start*1*inf");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_L1_RATIOS, VECTOR(0, 2)), "l1_ratios*1*2");
}

TEST(array_length_must_match_column_count)
{
    assert_bad_argument(try_fit_with_array(PENREG_OPT_PENALTY_FACTORS, make_filled(4, 1)),
                        "factors*4");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_LOWER, make_zeros(2)), "lower*2");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_UPPER, make_zeros(5)), "upper*5");
    assert_bad_argument(try_fit_with_array(PENREG_OPT_START, make_zeros(6)), "start*6");
}

TEST(lower_bound_above_upper_bound_is_rejected)
{
    problem p = make_orthogonal();
    p.lower = VECTOR(0, 0, 7);
    p.upper = VECTOR(5);
    assert_bad_argument(try_fit(p, NULL), "2*7*5");
}

TEST(several_l1_ratios_are_for_cross_validation_only)
{
    problem p = make_orthogonal();
    p.l1_ratios = VECTOR(0, 0.5);
    assert_close(solve_at_lambda(p, 8), VECTOR(5, 2, -1, 0), 1e-12);
}

static vector fit_and_get_lambdas(const penreg_options *options)
{
    penreg_path *path = NULL;
    assert_ok(penreg_fit(create_data(make_orthogonal()), options, &path));
    return get_lambdas(scope_path(path));
}

TEST(array_is_copied_and_can_be_reset)
{
    penreg_options *options = create_default_options();
    const vector lambdas = VECTOR(8, 4);
    assert_ok(penreg_options_set_array(options, PENREG_OPT_LAMBDAS, lambdas.data, 2));
    lambdas.data[1] = -1;
    assert_bad_argument(penreg_options_set_array(options, PENREG_OPT_LAMBDAS, lambdas.data, 2), "");
    assert_bitwise_equal(fit_and_get_lambdas(options), VECTOR(8, 4));
    assert_ok(penreg_options_set_array(options, PENREG_OPT_LAMBDAS, NULL, 0));
    assert_int_equal(fit_and_get_lambdas(options).length, 100);
}

TEST_EACH(PENALTY | FAMILY, one_penalty_factor_applies_to_every_column)
{
    problem p = make_correlated(60, 4, 1);
    p.lambdas = VECTOR(4, 1);
    for (int factor = 0; factor <= 2; factor += 2) {
        p.factors = make_filled(p.cols, factor);
        const vector expected = get_mean_errors(cross_validate(p, create_leave_one_out_folds()));
        p.factors = VECTOR(factor);
        assert_close(get_mean_errors(cross_validate(p, create_leave_one_out_folds())), expected,
                     1e-12);
    }
}
