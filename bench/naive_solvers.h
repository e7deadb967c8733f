/* Textbook solvers without an intercept, which naive.c compares with the library. */
#ifndef NAIVE_SOLVERS_H
#define NAIVE_SOLVERS_H

typedef struct path_problem {
    int row_count, column_count, lambda_count;
    const double *x, *y; /* x is column-major */
    const double *lambdas;
    double l1_ratio; /* 0 or 1 */
} path_problem;

/* Fills the zero-initialized column_count x lambda_count coefficients, and updates
 * *completed_count after each lambda. */
typedef void baseline_solver(const path_problem *problem, double *coefficients,
                             volatile int *completed_count);

/* X'X once, and then a p x p Cholesky solve at each lambda. */
baseline_solver solve_naive_ridge;

/* Cyclic coordinate descent from zero at each lambda, recomputing y - X b for every coordinate. */
baseline_solver solve_naive_lasso;

/* The same, with the residual updated by ddot and daxpy. */
baseline_solver solve_updating_lasso;

double compute_objective(const path_problem *problem, double lambda, const double *beta);

#endif
