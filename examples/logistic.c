/* A logistic lasso that predicts whether a patient's diabetes progression exceeds the median,
 * with lambda selected by the area under the ROC curve. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRINTED_ROWS = 3 };
static const double median_progression = 140.5;

static void print_model(const penreg_cv *cv, const table *dataset, int64_t lambda_index)
{
    const int64_t length = penreg_path_length(penreg_cv_path(cv, 0), 0);
    double *errors = allocate(length, sizeof *errors);
    check(penreg_cv_get(cv, PENREG_CV_MEAN, 0, errors, length));
    printf("cross-validated AUC %.2f\n\n", 1 - errors[lambda_index]); /* the error is 1 - AUC */
    free(errors);

    double intercept = 0, coefficients[TABLE_MAX_COLS];
    check(penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, &intercept, coefficients, dataset->cols));
    printf("odds ratio per unit increase\n");
    for (int64_t j = 0; j < dataset->cols; j++)
        if (coefficients[j] != 0) printf("  %-4s %.3f\n", dataset->names[j], exp(coefficients[j]));
}

static void print_probabilities(const penreg_cv *cv, const table *dataset, int64_t lambda_index)
{
    penreg_data *patients = rows_as_data(dataset->x, dataset->y, PRINTED_ROWS, dataset->cols);
    double probability[PRINTED_ROWS];
    check(penreg_path_predict(penreg_cv_path(cv, 0), patients, NULL, PENREG_RESPONSE, 0,
                              lambda_index, 1, probability, PRINTED_ROWS));
    printf("\n");
    for (int i = 0; i < PRINTED_ROWS; i++)
        printf("patient %d: probability %.2f, outcome %g\n", i, probability[i], dataset->y[i]);
    penreg_data_free(patients);
}

int main(int argc, char **argv)
{
    if (argc != 2) die("usage", "logistic data/diabetes.csv");
    table dataset = read_table(argv[1]);
    for (int64_t i = 0; i < dataset.rows; i++)
        dataset.y[i] = dataset.y[i] > median_progression;

    penreg_data *data = rows_as_data(dataset.x, dataset.y, dataset.rows, dataset.cols);
    penreg_options *options = NULL;
    penreg_cv *cv = NULL;
    int64_t lambda_index = 0;
    check(penreg_options_new(&options));
    check(penreg_options_set(options, PENREG_OPT_FAMILY, PENREG_BINOMIAL));
    check(penreg_options_set(options, PENREG_OPT_METRIC, PENREG_METRIC_AUC));
    check(penreg_cross_validate(data, NULL, options, &cv)); /* the folds are stratified */
    check(penreg_cv_choice(cv, PENREG_RULE_MIN, 0, &lambda_index, NULL));
    print_model(cv, &dataset, lambda_index);
    print_probabilities(cv, &dataset, lambda_index);

    penreg_cv_free(cv);
    penreg_options_free(options);
    penreg_data_free(data);
    free_table(&dataset);
    return 0;
}
