#include "family/family.h"

static double apply_identity(double x)
{
    return x;
}

static double apply_logit(double mean)
{
    return log(mean) - log1p(-mean);
}

static double apply_logistic(double eta)
{
    return 1 / (1 + exp(-eta));
}

static double compute_x_log_x(double x)
{
    return x > 0 && x != 1 ? x * log(x) : 0;
}

static double compute_binomial_conjugate(double y)
{
    return y > 0 && y < 1 ? y * log(y) + (1 - y) * log1p(-y) : 0;
}

static double compute_poisson_conjugate(double y)
{
    return compute_x_log_x(y) - y;
}

static pr_likelihood_kernel get_binomial_kernel(const pr_kernels *kernels)
{
    return kernels->evaluate_binomial;
}

static pr_likelihood_kernel get_poisson_kernel(const pr_kernels *kernels)
{
    return kernels->evaluate_poisson;
}

const pr_family *pr_get_family(penreg_family family)
{
    static const pr_family FAMILIES[PR_FAMILY_COUNT] = {
        [PENREG_GAUSSIAN] = {.name = "Gaussian",
                             .range = "finite",
                             .boundary = "",
                             .y_min = -INFINITY,
                             .y_max = INFINITY,
                             .is_quadratic = true,
                             .link = apply_identity,
                             .mean = apply_identity},
        [PENREG_BINOMIAL] = {.name = "binomial",
                             .range = "in [0, 1]",
                             .boundary = "a single class",
                             .y_min = 0,
                             .y_max = 1,
                             .link = apply_logit,
                             .mean = apply_logistic,
                             .conjugate = compute_binomial_conjugate,
                             .kernel = get_binomial_kernel},
        [PENREG_POISSON] = {.name = "Poisson",
                            .range = "at least 0",
                            .boundary = "counts that are all zero",
                            .y_min = 0,
                            .y_max = INFINITY,
                            .link = log,
                            .mean = exp,
                            .conjugate = compute_poisson_conjugate,
                            .kernel = get_poisson_kernel},
    };
    return &FAMILIES[family];
}

double pr_compute_deviance_constant(const pr_family *family, int64_t n, const double *y,
                                    const double *weights)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += pr_get_weight(weights, i) * family->conjugate(y[i]);
    return sum;
}
