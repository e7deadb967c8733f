/* Logistic and Poisson regression. */
#include "support/suite.h"

static problem make_glm_problem(penreg_family family, vector x, vector y)
{
    problem p = make_problem(x, y);
    p.family = family;
    return p;
}

static vector compute_exp(vector v)
{
    const vector result = make_zeros(v.length);
    for (int64_t i = 0; i < v.length; i++)
        result.data[i] = exp(v.data[i]);
    return result;
}

static problem make_separable(void)
{
    return make_glm_problem(PENREG_BINOMIAL, make_orthogonal().x, VECTOR(1, 1, 1, 1, 0, 0, 0, 0));
}

TEST_EACH(PENALTY | FAMILY | SHAPE, default_path_is_optimal)
{
    const penreg_path *path = fit_and_verify(make_sample());
    assert_int_equal(penreg_path_length(path, 0), 100);
    assert_at_most(compute_max_abs(get_path_field(path, PENREG_PATH_GAP, 0)), 1e-7);
    assert_double_exact(get_path_field(path, PENREG_PATH_FAMILY, 0).data[0],
                        current_variant.family);
}

TEST_EACH(PENALTY, one_binary_column_gives_the_log_odds_of_its_two_groups)
{
    const problem p = make_glm_problem(PENREG_BINOMIAL, VECTOR(0, 0, 0, 0, 1, 1, 1, 1, 1),
                                       VECTOR(1, 0, 0, 0, 1, 1, 1, 1, 0));
    assert_close(solve_at_lambda(p, 0), VECTOR(-log(3), log(12)), 1e-9);
}

TEST_EACH(PENALTY, weighted_proportions_equal_bernoulli_trials)
{
    problem trials =
        make_glm_problem(PENREG_BINOMIAL, VECTOR(0, 0, 0, 0, 1, 1), VECTOR(1, 0, 0, 0, 1, 0));
    problem proportions = make_glm_problem(PENREG_BINOMIAL, VECTOR(0, 1), VECTOR(0.25, 0.5));
    proportions.weights = VECTOR(4, 2);
    assert_close(solve_at_lambda(proportions, 0.2), solve_at_lambda(trials, 0.2), 1e-6);
}

TEST(separable_classes_have_a_finite_penalized_fit)
{
    assert_close(solve_at_lambda(make_separable(), 8e-6), VECTOR(0, log(1e6 - 1), 0, 0), 1e-5);
}

TEST_EACH(PENALTY, separable_classes_have_a_complete_path)
{
    assert_int_equal(penreg_path_length(fit_and_verify(make_separable()), 0), 100);
}

TEST_EACH(PENALTY, unpenalized_complete_separation_has_no_solution)
{
    problem p = make_separable();
    p.lambdas = VECTOR(1, 0);
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "separa");
    p.lambdas = VECTOR(1);
    p.factors = VECTOR(0, 1, 1);
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "separa");
}

TEST(unpenalized_quasi_complete_separation_has_no_solution)
{
    problem p =
        make_glm_problem(PENREG_BINOMIAL, VECTOR(-2, -1, 0, 0, 1, 2), VECTOR(0, 0, 0, 1, 1, 1));
    p.lambdas = VECTOR(0);
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "separa");
}

TEST(bound_makes_the_fit_to_separable_classes_finite)
{
    problem p = make_separable();
    p.upper = VECTOR(3);
    assert_close(solve_at_lambda(p, 0), VECTOR(0, 3, 0, 0), 1e-6);
}

TEST(unpenalized_level_with_zero_counts_has_no_solution)
{
    problem p = make_glm_problem(PENREG_POISSON, VECTOR(0, 0, 0, 1, 1), VECTOR(2, 1, 4, 0, 0));
    fit_and_verify(p);
    p.lambdas = VECTOR(0);
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "");
}

TEST(zero_count_level_is_detected_with_extreme_weights_offsets_and_counts)
{
    problem p =
        make_glm_problem(PENREG_POISSON, VECTOR(0, 0, 0, 1, 1), VECTOR(2e12, 1e12, 4e12, 0, 0));
    p.lambdas = VECTOR(0);
    p.weights = VECTOR(1, 1, 1, 1e-20, 1e-20);
    p.offset = VECTOR(0, 0, 0, -200, -300);
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "zero counts");
}

TEST(correctly_classified_outlier_is_not_separation)
{
    problem p = make_glm_problem(PENREG_BINOMIAL, VECTOR(0, 0, 0, 1, 1, 1, 1e6),
                                 VECTOR(0, 0, 1, 0, 1, 1, 1));
    p.tol = 1e-13;
    assert_close(solve_at_lambda(p, 0), VECTOR(-log(2), log(4)), 1e-5);
}

TEST_EACH(PENALTY, single_class_or_zero_counts_have_no_finite_intercept)
{
    problem p = make_glm_problem(PENREG_BINOMIAL, make_orthogonal().x, make_filled(8, 1));
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "class");
    p.y = VECTOR(0, 0, 0, 0, 0, 0, 0, 1);
    p.weights = scale_and_shift(p.y, -1, 1);
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "class");
    p.family = PENREG_POISSON;
    assert_status(try_fit(p, NULL), PENREG_ERR_NO_SOLUTION, "zero");
    p.intercept = false;
    fit_and_verify(p);
}

TEST_EACH(PENALTY, rare_class_can_be_fitted)
{
    problem p = make_glm_problem(PENREG_BINOMIAL, make_correlated(2000, 4, 1).x, make_zeros(2000));
    p.y.data[5] = 1;
    p.grid_size = 10;
    fit_and_verify(p);
}

TEST_EACH(PENALTY, huge_counts_do_not_overflow)
{
    problem p =
        make_glm_problem(PENREG_POISSON, make_orthogonal().x,
                         compute_exp(scale_and_shift(get_column(make_orthogonal(), 0), 5, 20)));
    assert_close(solve_at_lambda(p, 0), VECTOR(20, 5, 0, 0), 1e-9);
    fit_and_verify(p);
    p.intercept = false;
    fit_and_verify(p);
}

TEST(count_may_be_zero)
{
    const problem p = make_glm_problem(PENREG_POISSON, get_column(make_orthogonal(), 0),
                                       VECTOR(0, 0, 1, 3, 0, 4, 4, 8));
    assert_close(solve_at_lambda(p, 0), VECTOR(log(2), log(0.5)), 1e-9);
}

TEST(offset_is_a_term_with_a_coefficient_of_one)
{
    const vector log_exposure = VECTOR(0, 0.7, 1.1, 1.4, 1.6, 1.8, 1.9, 2.1);
    const vector eta =
        add_scaled(scale_and_shift(log_exposure, 1, 1), 0.5, get_column(make_orthogonal(), 1));
    problem p = make_glm_problem(PENREG_POISSON, make_orthogonal().x, compute_exp(eta));
    p.offset = log_exposure;
    assert_close(solve_at_lambda(p, 0), VECTOR(1, 0, 0.5, 0), 1e-9);
}

TEST_EACH(FAMILY, intercept_absorbs_large_offset)
{
    problem p = add_weights_and_offset(make_sample());
    const vector expected = solve_at_lambda(p, 1);
    for (int sign = -1; sign <= 1; sign += 2) {
        problem shifted = p;
        shifted.offset = scale_and_shift(p.offset, 1, sign * 800);
        const vector actual = solve_at_lambda(shifted, 1);
        actual.data[0] += sign * 800;
        assert_close(actual, expected, 1e-5);
    }
}

TEST(response_outside_family_domain_is_rejected_with_row_index)
{
    problem p =
        make_glm_problem(PENREG_BINOMIAL, make_orthogonal().x, VECTOR(0, 1, 0, 1, 0.5, 1, 2, 0));
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "y*2*row 6");
    p.y.data[5] = -1;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "y*-1*row 5");
    p.family = PENREG_POISSON;
    assert_status(try_cross_validate(p, NULL, NULL), PENREG_ERR_DATA, "y*-1*row 5");
}

TEST(settings_of_another_family_are_rejected)
{
    problem p = make_separable();
    p.scale_response = true;
    assert_status(try_fit(p, NULL), PENREG_ERR_UNSUPPORTED, "scale_response");
    p = make_orthogonal();
    p.metric = PENREG_METRIC_AUC;
    assert_status(try_cross_validate(p, NULL, NULL), PENREG_ERR_UNSUPPORTED, "binomial");
    p.metric = PENREG_METRIC_MISCLASSIFICATION;
    assert_status(try_cross_validate(p, NULL, NULL), PENREG_ERR_UNSUPPORTED, "binomial");
}

TEST(training_set_with_one_class_is_reported)
{
    assert_status(try_cross_validate(make_separable(),
                                     create_labeled_folds(to_indices(make_separable().y)), NULL),
                  PENREG_ERR_NO_SOLUTION, "class");
}

TEST(auc_needs_both_classes_among_the_test_rows)
{
    problem p = make_separable();
    p.metric = PENREG_METRIC_AUC;
    assert_status(try_cross_validate(p, create_leave_one_out_folds(), NULL), PENREG_ERR_UNSUPPORTED,
                  "AUC");
}
