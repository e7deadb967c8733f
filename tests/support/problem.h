/* A regression problem as plain arrays and settings. It is passed by value, so a test makes a
 * variation by copying it and changing a field. */
#ifndef TESTS_PROBLEM_H
#define TESTS_PROBLEM_H

#include "storage.h"

/** An empty vector, or a 0 in the last group of fields, selects the library's default. */
typedef struct problem {
    int64_t rows, cols;
    vector x, y; /**< Column-major; y has a column for each target. */
    vector weights, offset;
    storage_id storage;

    penreg_family family;
    double l1_ratio;
    bool intercept, standardize, per_observation, scale_response;
    vector lambdas, factors, lower, upper, start, l1_ratios;

    double tol, grid_ratio;
    int grid_size, max_nonzeros, max_iterations, threads, kernels;
    penreg_solver solver;
    penreg_metric metric;
} problem;

int64_t count_targets(problem p);
double get_tolerance(problem p);
double sum_weights(problem p);

/** A view of a column of X. */
vector get_column(problem p, int64_t j);
void set_column(problem p, int64_t j, vector values);

problem add_column(problem p, vector values);
problem convert_storage(problem p, storage_id id);
problem add_target(problem p, vector y);
problem select_target(problem p, int64_t target);
problem select_rows(problem p, indices rows);
problem select_columns(problem p, indices columns);

/** A copy of the problem without intercept and standardization. */
problem disable_preprocessing(problem p);

#endif
