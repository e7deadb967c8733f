/* The demo: cross-validated ridge, elastic net and lasso on two data sets. On the diabetes data
 * (see data/README.md), n > p and the three agree. On simulated data with p > n, they differ. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The simulated data. The first RELEVANT_COLS features form correlated groups and have a true
 * coefficient of 1. The others are independent of y. */
enum { TRAINING_ROWS = 100, TEST_ROWS = 1000, SIMULATED_COLS = 200 };
enum { GROUP_SIZE = 5, RELEVANT_COLS = 2 * GROUP_SIZE, PRINTED_COLS = RELEVANT_COLS + 2 };
static const double group_correlation = 0.95, noise_sd = 4;

enum { MODEL_COUNT = 3 };
static const char *const model_names[MODEL_COUNT] = {"ridge", "elastic net", "lasso"};
static const double l1_ratios[MODEL_COUNT] = {0, 0.2, 1};

/* The fits at the lambda of minimum CV error. Each array has one entry per model. */
typedef struct comparison {
    double lambda[MODEL_COUNT], lambda_1se[MODEL_COUNT];
    double cv_error[MODEL_COUNT], cv_error_se[MODEL_COUNT];
    double nonzeros[MODEL_COUNT], explained[MODEL_COUNT], max_gap[MODEL_COUNT];
    double intercept[MODEL_COUNT], coefficients[MODEL_COUNT][SIMULATED_COLS];
} comparison;

static void read_results(const penreg_cv *cv, int model, comparison *results)
{
    int64_t best = 0;
    check(penreg_cv_choice(cv, PENREG_RULE_MIN, 0, &best, &results->lambda[model]));
    check(penreg_cv_choice(cv, PENREG_RULE_1SE, 0, NULL, &results->lambda_1se[model]));
    check(penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, &results->intercept[model],
                                 results->coefficients[model], SIMULATED_COLS));

    /* The other statistics are arrays with one value per lambda. */
    const penreg_path *path = penreg_cv_path(cv, 0);
    const int64_t length = penreg_path_length(path, 0);
    double *values = allocate(length, sizeof *values);
    check(penreg_cv_get(cv, PENREG_CV_MEAN, 0, values, length));
    results->cv_error[model] = values[best];
    check(penreg_cv_get(cv, PENREG_CV_SE, 0, values, length));
    results->cv_error_se[model] = values[best];
    check(penreg_path_get(path, PENREG_PATH_NONZEROS, 0, values, length));
    results->nonzeros[model] = values[best];
    check(penreg_path_get(path, PENREG_PATH_EXPLAINED, 0, values, length));
    results->explained[model] = values[best];
    check(penreg_path_get(path, PENREG_PATH_GAP, 0, values, length));
    for (int64_t k = 0; k < length; k++)
        results->max_gap[model] = fmax(results->max_gap[model], values[k]);
    free(values);
}

static comparison cross_validate_models(const double *x, const double *y, int64_t rows,
                                        int64_t cols)
{
    comparison results = {0};
    penreg_data *data = rows_as_data(x, y, rows, cols);
    penreg_options *options = NULL;
    check(penreg_options_new(&options));
    /* Divide the L2 term by the sd of y in ridge too, as the elastic net does by default. */
    check(penreg_options_set(options, PENREG_OPT_SCALE_RESPONSE, 1));
    for (int model = 0; model < MODEL_COUNT; model++) {
        penreg_cv *cv = NULL;
        check(penreg_options_set(options, PENREG_OPT_L1_RATIO, l1_ratios[model]));
        check(penreg_cross_validate(data, NULL, options, &cv)); /* NULL: ten shuffled folds */
        read_results(cv, model, &results);
        penreg_cv_free(cv);
    }
    penreg_options_free(options);
    penreg_data_free(data);
    return results;
}

/* Print one value per model. Exact zeros print as "0". */
static void print_row(const char *label, int decimals, const double values[MODEL_COUNT])
{
    printf("  %-34s", label);
    for (int model = 0; model < MODEL_COUNT; model++)
        printf("%13.*f", values[model] == 0 ? 0 : decimals, values[model]);
    printf("\n");
}

static void print_coefficient(const char *label, const comparison *results, int64_t column)
{
    double values[MODEL_COUNT];
    for (int model = 0; model < MODEL_COUNT; model++)
        values[model] = results->coefficients[model][column];
    print_row(label, 3, values);
}

static void print_lambdas(const comparison *results)
{
    printf("%-36s", "");
    for (int model = 0; model < MODEL_COUNT; model++)
        printf("%13s", model_names[model]);
    printf("\n");
    print_row("l1_ratio", 1, l1_ratios);
    print_row("lambda_min (minimum CV error)", 1, results->lambda);
    print_row("lambda_1se (one-SE rule, not used)", 1, results->lambda_1se);
}

static void print_statistics(const comparison *results)
{
    printf("Fit at lambda_min\n");
    print_row("non-zero coefficients", 0, results->nonzeros);
    print_row("training variance explained", 4, results->explained);
    print_row("mean squared CV error", 1, results->cv_error);
    print_row("standard error of CV error", 1, results->cv_error_se);
}

static double compute_max_gap(const comparison *results)
{
    double max_gap = 0;
    for (int model = 0; model < MODEL_COUNT; model++)
        max_gap = fmax(max_gap, results->max_gap[model]);
    return max_gap;
}

/* Return the maximum duality gap of the fits. */
static double run_diabetes_case(const char *file_name)
{
    table dataset = read_table(file_name);
    const comparison results =
        cross_validate_models(dataset.x, dataset.y, dataset.rows, dataset.cols);
    printf("1. Diabetes progression: n = %d patients, p = %d features\n", (int)dataset.rows,
           (int)dataset.cols);
    printf("   (Efron, Hastie, Johnstone and Tibshirani, 2004)\n\n");
    print_lambdas(&results);
    printf("Coefficients at lambda_min\n");
    print_row("intercept", 3, results.intercept);
    for (int64_t j = 0; j < dataset.cols; j++)
        print_coefficient(dataset.names[j], &results, j);
    print_statistics(&results);
    printf(
        "\nWith n much larger than p, little regularization is needed and the errors agree.\n\n");
    free_table(&dataset);
    return compute_max_gap(&results);
}

/* Fill x with SIMULATED_COLS standard normal features, and return the response. */
static double simulate_row(uint64_t *seed, double *x)
{
    double y = noise_sd * random_normal(seed), group_factor = 0;
    for (int j = 0; j < SIMULATED_COLS; j++)
        x[j] = random_normal(seed);
    for (int j = 0; j < RELEVANT_COLS; j++) {
        if (j % GROUP_SIZE == 0) group_factor = random_normal(seed);
        x[j] = sqrt(group_correlation) * group_factor + sqrt(1 - group_correlation) * x[j];
        y += x[j];
    }
    return y;
}

static void print_test_errors(const comparison *results, uint64_t *seed)
{
    double x[SIMULATED_COLS], test_error[MODEL_COUNT] = {0};
    for (int i = 0; i < TEST_ROWS; i++) {
        const double y = simulate_row(seed, x);
        for (int model = 0; model < MODEL_COUNT; model++) {
            double residual = y - results->intercept[model];
            for (int j = 0; j < SIMULATED_COLS; j++)
                residual -= x[j] * results->coefficients[model][j];
            test_error[model] += residual * residual / TEST_ROWS;
        }
    }
    print_row("mean squared error on new rows", 1, test_error);
}

static void print_simulated_coefficients(const comparison *results)
{
    printf("Coefficients at lambda_min (first %d)\n", PRINTED_COLS);
    for (int j = 0; j < PRINTED_COLS; j++) {
        char label[32];
        snprintf(label, sizeof label, "x%-3d (true value %d)", j + 1, j < RELEVANT_COLS);
        print_coefficient(label, results, j);
    }
}

/* Return the maximum duality gap of the fits. */
static double run_simulated_case(void)
{
    static double x[TRAINING_ROWS * SIMULATED_COLS], y[TRAINING_ROWS];
    uint64_t seed = 1;
    for (int64_t i = 0; i < TRAINING_ROWS; i++)
        y[i] = simulate_row(&seed, x + i * SIMULATED_COLS);
    const comparison results = cross_validate_models(x, y, TRAINING_ROWS, SIMULATED_COLS);
    printf("2. Simulated data with p > n: n = %d rows, p = %d features\n", TRAINING_ROWS,
           SIMULATED_COLS);
    printf("   y = x1 + ... + x%d + noise of variance %g.\n", RELEVANT_COLS, noise_sd * noise_sd);
    printf("   These features form groups of %d, with correlation %g within a group.\n\n",
           GROUP_SIZE, group_correlation);
    print_lambdas(&results);
    print_simulated_coefficients(&results);
    print_statistics(&results);
    print_test_errors(&results, &seed);
    printf("\nRidge keeps every feature, including the irrelevant ones, and overfits. The lasso\n"
           "keeps only part of each correlated group. The elastic net keeps whole groups.\n\n");
    return compute_max_gap(&results);
}

int main(int argc, char **argv)
{
    if (argc != 2) die("usage", "diabetes data/diabetes.csv");
    printf("libpenreg %s, OpenBLAS core %s\n", penreg_version(), penreg_blas_core());
    printf("Three penalties, each with lambda selected by 10-fold cross-validation (CV).\n\n");
    const double diabetes_gap = run_diabetes_case(argv[1]);
    const double simulated_gap = run_simulated_case();
    printf("Accuracy: the largest relative duality gap on these six paths is %.0e.\n",
           fmax(diabetes_gap, simulated_gap));
    return 0;
}
