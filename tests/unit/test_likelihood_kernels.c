/* The vector exp and log1p, through the likelihood kernels of every instruction set that the CPU
 * has. Errors are in units in the last place (ULPs), against libm in long double. */
#include "../support/family.h"
#include "context.h"

enum { SAMPLE_COUNT = 200000, MAX_ROW_COUNT = 35 };

/* The kernels clamp the argument of exp to this magnitude. */
static const double MAX_ETA = 345;

typedef struct row_result {
    double loss, residual, variance;
} row_result;

static pr_likelihood_kernel get_kernel(int level, penreg_family family)
{
    const pr_kernels *kernels = pr_select_kernels(level);
    return family == PENREG_BINOMIAL ? kernels->evaluate_binomial : kernels->evaluate_poisson;
}

static row_result evaluate_row(pr_likelihood_kernel kernel, double eta, double y)
{
    row_result result = {0};
    const pr_likelihood_rows row = {1, &eta, &y, NULL, &result.residual, &result.variance};
    result.loss = kernel(&row).loss;
    return result;
}

static double count_ulps(double actual, real expected)
{
    return (double)(fabsl(actual - expected) / ldexpl(DBL_EPSILON, ilogbl(expected)));
}

/* The whole range, the range of typical fits, tiny values, and the points (k + 1/2) log 2 at which
 * the reduced argument of exp is largest. */
static double draw_eta(generator *g)
{
    const double sign = draw_bernoulli(g, 0.5) ? 1 : -1;
    switch (draw_index(g, 4)) {
    case 0: return sign * MAX_ETA * draw_uniform(g);
    case 1: return sign * 4 * draw_uniform(g);
    case 2: return sign * draw_log_uniform(g, 1e-20, 1);
    default: break;
    }
    const double midpoint = ((double)draw_index(g, 497) + 0.5) * M_LN2;
    return sign * midpoint + 1e-6 * draw_normal(g);
}

static void assert_max_ulps(penreg_family family, double (*measure)(pr_likelihood_kernel, double),
                            double max_ulps)
{
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++) {
        if (level > 1 && pr_select_kernels(level) == pr_select_kernels(level - 1)) continue;
        generator g = {1};
        const vector errors = make_zeros(SAMPLE_COUNT);
        for (int64_t k = 0; k < errors.length; k++)
            errors.data[k] = measure(get_kernel(level, family), draw_eta(&g));
        print_message("kernel level %d: %.2f ULPs\n", level, compute_max_abs(errors));
        assert_at_most(compute_max_abs(errors), max_ulps);
    }
}

/* The Poisson variance is exp(eta). */
static double measure_exp(pr_likelihood_kernel kernel, double eta)
{
    return count_ulps(evaluate_row(kernel, eta, 0).variance, expl(eta));
}

TEST(exp_error_is_bounded)
{
    assert_max_ulps(PENREG_POISSON, measure_exp, 3);
}

/* At y = 0 the binomial loss is log1p(exp(eta)), so this includes the error of exp. */
static double measure_softplus(pr_likelihood_kernel kernel, double eta)
{
    return count_ulps(evaluate_row(kernel, eta, 0).loss, log1pl(expl(eta)));
}

TEST(log1p_of_exp_error_is_bounded)
{
    assert_max_ulps(PENREG_BINOMIAL, measure_softplus, 5);
}

/* 1 - mean must keep its relative accuracy where the mean rounds to 1. */
static double measure_logistic_residual(pr_likelihood_kernel kernel, double eta)
{
    return count_ulps(evaluate_row(kernel, eta, 1).residual, compute_mean(PENREG_BINOMIAL, -eta));
}

TEST(logistic_residual_error_is_bounded)
{
    assert_max_ulps(PENREG_BINOMIAL, measure_logistic_residual, 5);
}

static double measure_logistic_variance(pr_likelihood_kernel kernel, double eta)
{
    return count_ulps(evaluate_row(kernel, eta, 1).variance,
                      compute_mean_derivative(PENREG_BINOMIAL, eta));
}

TEST(logistic_variance_error_is_bounded)
{
    assert_max_ulps(PENREG_BINOMIAL, measure_logistic_variance, 6);
}

TEST(loss_is_finite_and_increasing_beyond_the_clamp)
{
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++) {
        const pr_likelihood_kernel binomial = get_kernel(level, PENREG_BINOMIAL);
        const pr_likelihood_kernel poisson = get_kernel(level, PENREG_POISSON);
        assert_double_exact(evaluate_row(binomial, 1e4, 0).loss, 1e4);
        assert_double_exact(evaluate_row(binomial, -1e4, 1).loss, 1e4);
        assert_double_exact(evaluate_row(poisson, -1e4, 1).loss, 1e4);
        assert_near(evaluate_row(poisson, 1e4, 1).loss, exp(MAX_ETA), 1e-15);
        assert_near(evaluate_row(poisson, 1e300, 1).loss, 1e300, 1e-15);
    }
}

/* The outputs have one extra entry, which the kernel must not write. */
static void assert_matches_single_rows(pr_likelihood_kernel kernel, int64_t count, generator *g)
{
    const vector eta = draw_normals(g, count);
    const vector y = to_vector(make_cycle(count, 2));
    const vector weights = to_vector(make_cycle(count, 3));
    const vector residual = make_filled(count + 1, 7);
    const vector variance = make_filled(count + 1, 7);
    const vector expected_residual = copy_vector(residual);
    const vector expected_variance = copy_vector(variance);
    double expected_loss = 0;
    for (int64_t i = 0; i < count; i++) {
        const row_result row = evaluate_row(kernel, eta.data[i], y.data[i]);
        expected_loss += weights.data[i] * row.loss;
        expected_residual.data[i] = weights.data[i] * row.residual;
        expected_variance.data[i] = weights.data[i] * row.variance;
        if (weights.data[i] == 0) eta.data[i] = NAN;
    }
    const pr_likelihood_sums sums = kernel(
        &(pr_likelihood_rows){count, eta.data, y.data, weights.data, residual.data, variance.data});
    assert_close(residual, expected_residual, 1e-15);
    assert_close(variance, expected_variance, 1e-15);
    assert_near(sums.loss, expected_loss, 1e-14);
    assert_near(sums.variance, compute_sum(get_slice(variance, 0, count)), 1e-14);
}

TEST(every_lane_and_partial_vector_matches_single_rows)
{
    generator g = {2};
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++) {
        for (int64_t count = 1; count <= MAX_ROW_COUNT; count++) {
            assert_matches_single_rows(get_kernel(level, PENREG_BINOMIAL), count, &g);
            assert_matches_single_rows(get_kernel(level, PENREG_POISSON), count, &g);
        }
    }
}
