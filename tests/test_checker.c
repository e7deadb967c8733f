/* Tests of the optimality checker, on which the other tests depend. They do not use the library. */
#include "support/suite.h"

static bool is_accepted(problem p, double lambda, vector model)
{
    return is_within_tolerance(check_optimality(p, lambda, model, 1e-7), 1e-7);
}

static void assert_unique_optimum(problem p, double lambda, vector model)
{
    assert_true(is_accepted(p, lambda, model));
    for (int64_t k = 0; k < 2 * model.length; k++) {
        const vector perturbed = copy_vector(model);
        perturbed.data[k / 2] += k % 2 ? 0.005 : -0.005;
        assert_false(is_accepted(p, lambda, perturbed));
    }
}

TEST(accepts_only_the_optimum_for_each_penalty)
{
    problem p = make_orthogonal();
    assert_unique_optimum(p, 0, VECTOR(5, 3, -2, 0.5));
    assert_unique_optimum(p, 8, VECTOR(5, 2, -1, 0));
    p.l1_ratio = 0.5;
    assert_unique_optimum(p, 8, VECTOR(5, 5.0 / 3, -1, 0));
    p.l1_ratio = 0;
    assert_unique_optimum(p, 8, VECTOR(5, 1.5, -1, 0.25));
}

TEST(accounts_for_penalty_factors_bounds_and_weights)
{
    problem p = make_orthogonal();
    p.factors = VECTOR(2, INFINITY, 0);
    assert_unique_optimum(p, 8, VECTOR(5, 1, 0, 0.5));
    p.upper = VECTOR(0.75, 1, 0.25);
    assert_unique_optimum(p, 8, VECTOR(5, 0.75, 0, 0.25));
    p = make_orthogonal();
    p.weights = make_filled(8, 2);
    assert_unique_optimum(p, 16, VECTOR(5, 2, -1, 0));
    p.per_observation = true;
    assert_unique_optimum(p, 1, VECTOR(5, 2, -1, 0));
}

TEST(accounts_for_standardization_and_response_scaling)
{
    problem p = make_problem(VECTOR(0, 4), VECTOR(0, 8));
    assert_unique_optimum(p, 2, VECTOR(1, 1.5));
    p.standardize = false;
    assert_unique_optimum(p, 2, VECTOR(0.5, 1.75));
    assert_unique_optimum(disable_preprocessing(p), 2, VECTOR(0, 1.875));
    p.l1_ratio = 0;
    p.scale_response = true;
    assert_unique_optimum(p, 32, VECTOR(2, 1));
}

TEST(accepts_only_the_optimum_for_each_family)
{
    problem p = make_problem(VECTOR(1, -1), VECTOR(1, 0));
    p.family = PENREG_BINOMIAL;
    assert_unique_optimum(p, 0.5, VECTOR(0, log(3)));
    p.family = PENREG_POISSON;
    p.y = VECTOR(5, 0);
    p.offset = make_filled(2, 1);
    assert_unique_optimum(p, 2, VECTOR(log(2) - 1, log(2)));
}

TEST(excess_equals_objective_minus_minimum)
{
    const optimality_report optimal = evaluate_model(make_orthogonal(), 8, VECTOR(5, 2, -1, 0));
    const optimality_report suboptimal =
        check_optimality(make_orthogonal(), 8, VECTOR(5.1, 1.9, -1, 0.1), 0);
    assert_near(optimal.objective, 4 * (1 + 1 + 0.25 + 0.0625) + 8 * 3, 1e-15);
    assert_true(suboptimal.objective > optimal.objective);
    assert_near(suboptimal.excess, suboptimal.objective - optimal.objective, 1e-10);
}

/* At b = 0 the relative gradient is 1e-9, and b = (-1, 1) fits exactly. */
TEST(rejects_small_gradient_with_nearly_dependent_columns)
{
    const vector start = VECTOR(1e9, 1e9, 3e9, 3e9);
    const vector duration = VECTOR(1, -1, 1, -1);
    const problem p = add_column(make_problem(start, duration), add_scaled(start, 1, duration));
    assert_false(is_accepted(p, 0, VECTOR(0, 0, 0)));
    assert_true(is_accepted(p, 0, VECTOR(0, -1, 1)));
}

/* In the first model the last row is saturated, and its curvature dominates the Hessian. */
TEST(rejects_small_newton_decrement_with_sentinel_value)
{
    problem p =
        disable_preprocessing(make_problem(VECTOR(1, 1, 1, 1, -1e12), VECTOR(1, 1, 1, 0, 0)));
    p.family = PENREG_BINOMIAL;
    assert_false(is_accepted(p, 0, VECTOR(0, 2.2e-11)));
    assert_true(is_accepted(p, 0, VECTOR(0, log(3))));
}
