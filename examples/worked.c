/* Why regularize: with 20 rows and 30 columns, least squares fits the training rows exactly and
 * predicts worse than ridge. Only three true coefficients are non-zero, so the lasso is best. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRAINING_ROWS = 20 };

static double compute_mse(const penreg_path *fit, const table *dataset, int64_t first_row,
                          int64_t rows)
{
    penreg_data *data = rows_as_data(dataset->x + first_row * dataset->cols, dataset->y + first_row,
                                     rows, dataset->cols);
    double *predicted = allocate(rows, sizeof *predicted), sum = 0;
    check(penreg_path_predict(fit, data, NULL, PENREG_RESPONSE, 0, 0, 1, predicted, rows));
    for (int64_t i = 0; i < rows; i++) {
        const double error = dataset->y[first_row + i] - predicted[i];
        sum += error * error;
    }
    free(predicted);
    penreg_data_free(data);
    return sum / (double)rows;
}

static void fit_and_print(const char *name, const table *dataset, double l1_ratio, double lambda)
{
    penreg_data *training = rows_as_data(dataset->x, dataset->y, TRAINING_ROWS, dataset->cols);
    penreg_options *options = NULL;
    penreg_path *fit = NULL;
    check(penreg_options_new(&options));
    check(penreg_options_set(options, PENREG_OPT_INTERCEPT, 0)); /* the textbook objective */
    check(penreg_options_set(options, PENREG_OPT_STANDARDIZE, 0));
    check(penreg_options_set(options, PENREG_OPT_L1_RATIO, l1_ratio));
    check(penreg_options_set_array(options, PENREG_OPT_LAMBDAS, &lambda, 1));
    check(penreg_fit(training, options, &fit));

    double nonzeros = 0;
    check(penreg_path_get(fit, PENREG_PATH_NONZEROS, 0, &nonzeros, 1));
    printf("%-14s %6g %9g %13.3f %9.4f\n", name, lambda, nonzeros,
           compute_mse(fit, dataset, 0, TRAINING_ROWS),
           compute_mse(fit, dataset, TRAINING_ROWS, dataset->rows - TRAINING_ROWS));
    penreg_path_free(fit);
    penreg_options_free(options);
    penreg_data_free(training);
}

int main(int argc, char **argv)
{
    if (argc != 2) die("usage", "worked data/worked.csv");
    table dataset = read_table(argv[1]);
    if (dataset.rows <= TRAINING_ROWS) die(argv[1], "no rows are left for testing");
    printf("%-14s %6s %9s %13s %9s\n", "", "lambda", "non-zeros", "training MSE", "test MSE");
    fit_and_print("least squares", &dataset, 0, 0);
    fit_and_print("ridge", &dataset, 0, 1);
    fit_and_print("lasso", &dataset, 1, 5);
    free_table(&dataset);
    return 0;
}
