/* A Poisson lasso for rates. Simulated policies have an exposure in years, and two of their 20
 * features affect the annual claim rate. The offset, log(years), converts the rate to a count. */
#include "support.h"

#include <math.h>
#include <stdio.h>

enum { ROWS = 10000, COLS = 20 };
static const double true_rate = 0.5, true_ratio[] = {2, 0.5};

static double x[ROWS * COLS], claims[ROWS], log_years[ROWS];

static void simulate_policies(void)
{
    uint64_t seed = 1;
    for (int64_t i = 0; i < ROWS; i++) {
        double *features = x + i * COLS, rate = true_rate;
        for (int j = 0; j < COLS; j++)
            features[j] = random_uniform(&seed) < 0.3;
        for (int j = 0; j < COUNT_OF(true_ratio); j++)
            rate *= pow(true_ratio[j], features[j]);
        const double years = 0.5 + 9.5 * random_uniform(&seed);
        log_years[i] = log(years);
        claims[i] = random_poisson(&seed, rate * years);
    }
}

/* A fit with an offset also requires one to predict. */
static double predict_claims(const penreg_cv *cv, const double *features, double years)
{
    const double offset = log(years);
    penreg_data *policy = NULL;
    int64_t lambda_index = 0;
    double expected = 0;
    check(penreg_data_dense(features, PENREG_DOUBLE, PENREG_ROW_MAJOR, 1, COLS, 0, &policy));
    check(penreg_data_set_offset(policy, &offset, 1));
    check(penreg_cv_choice(cv, PENREG_RULE_MIN, 0, &lambda_index, NULL));
    check(penreg_path_predict(penreg_cv_path(cv, 0), policy, NULL, PENREG_RESPONSE, 0, lambda_index,
                              1, &expected, 1));
    penreg_data_free(policy);
    return expected;
}

int main(void)
{
    simulate_policies();
    penreg_data *data = rows_as_data(x, claims, ROWS, COLS);
    penreg_options *options = NULL;
    penreg_cv *cv = NULL;
    check(penreg_data_set_offset(data, log_years, ROWS));
    check(penreg_options_new(&options));
    check(penreg_options_set(options, PENREG_OPT_FAMILY, PENREG_POISSON));
    check(penreg_cross_validate(data, NULL, options, &cv));

    double intercept = 0, coefficients[COLS];
    check(penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, &intercept, coefficients, COLS));
    printf("base rate %.2f a year (true %.2f)\n", exp(intercept), true_rate);
    for (int j = 0; j < COUNT_OF(true_ratio); j++)
        printf("feature %d multiplies it by %.2f (true %.2f)\n", j, exp(coefficients[j]),
               true_ratio[j]);
    const double first_feature_only[COLS] = {1};
    printf("claims in 3 years with feature 0: %.1f\n", predict_claims(cv, first_feature_only, 3));

    penreg_cv_free(cv);
    penreg_options_free(options);
    penreg_data_free(data);
    return 0;
}
