#include "naive_solvers.h"

#include "support.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static const double tolerance = 1e-7; /* the library's default */

static void multiply_transposed(const path_problem *problem, const double *v, double *result)
{
    cblas_dgemv(CblasColMajor, CblasTrans, problem->row_count, problem->column_count, 1, problem->x,
                problem->row_count, v, 1, 0, result, 1);
}

static void compute_residual(const path_problem *problem, const double *beta, double *residual)
{
    cblas_dcopy(problem->row_count, problem->y, 1, residual, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, problem->row_count, problem->column_count, -1,
                problem->x, problem->row_count, beta, 1, 1, residual, 1);
}

static double compute_primal(const path_problem *problem, double lambda, const double *beta,
                             const double *residual)
{
    const double penalty = problem->l1_ratio == 1
                               ? cblas_dasum(problem->column_count, beta, 1)
                               : cblas_ddot(problem->column_count, beta, 1, beta, 1) / 2;
    return cblas_ddot(problem->row_count, residual, 1, residual, 1) / 2 + lambda * penalty;
}

double compute_objective(const path_problem *problem, double lambda, const double *beta)
{
    double *residual = allocate(problem->row_count, sizeof *residual);
    compute_residual(problem, beta, residual);
    const double value = compute_primal(problem, lambda, beta, residual);
    free(residual);
    return value;
}

void solve_naive_ridge(const path_problem *problem, double *coefficients,
                       volatile int *completed_count)
{
    const int order = problem->column_count;
    double *gram = allocate((int64_t)order * order, sizeof *gram);
    double *system = allocate((int64_t)order * order, sizeof *system);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, order, problem->row_count, 1, problem->x,
                problem->row_count, 0, gram, order);
    for (int k = 0; k < problem->lambda_count; *completed_count = ++k) {
        double *beta = coefficients + (int64_t)k * order;
        LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'L', order, order, gram, order, system, order);
        for (int64_t j = 0; j < order; j++)
            system[j * order + j] += problem->lambdas[k];
        multiply_transposed(problem, problem->y, beta);
        if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', order, 1, system, order, beta, order) != 0)
            die("naive ridge", "dposv failed");
    }
    free(system);
    free(gram);
}

static bool is_converged(const path_problem *problem, double lambda, const double *beta,
                         const double *residual, double *neg_gradient)
{
    multiply_transposed(problem, residual, neg_gradient);
    const double dual_scale =
        fmin(1, lambda / fabs(neg_gradient[cblas_idamax(problem->column_count, neg_gradient, 1)]));
    const double dual =
        dual_scale * cblas_ddot(problem->row_count, problem->y, 1, residual, 1) -
        dual_scale * dual_scale * cblas_ddot(problem->row_count, residual, 1, residual, 1) / 2;
    return dual >= (1 - tolerance) * compute_primal(problem, lambda, beta, residual);
}

static void sweep_coordinates(const path_problem *problem, double lambda, bool recomputes_residual,
                              const double *sum_squares, double *beta, double *residual)
{
    for (int64_t j = 0; j < problem->column_count; j++) {
        const double *column = problem->x + j * problem->row_count;
        const double z =
            cblas_ddot(problem->row_count, column, 1, residual, 1) + sum_squares[j] * beta[j];
        const double old_value = beta[j];
        beta[j] = copysign(fmax(fabs(z) - lambda, 0), z) / sum_squares[j];
        if (recomputes_residual)
            compute_residual(problem, beta, residual);
        else if (beta[j] != old_value)
            cblas_daxpy(problem->row_count, old_value - beta[j], column, 1, residual, 1);
    }
}

static void run_coordinate_descent(const path_problem *problem, bool recomputes_residual,
                                   double *coefficients, volatile int *completed_count)
{
    double *residual = allocate(problem->row_count, sizeof *residual),
           *neg_gradient = allocate(problem->column_count, sizeof *neg_gradient);
    double *sum_squares = allocate(problem->column_count, sizeof *sum_squares);
    for (int64_t j = 0; j < problem->column_count; j++)
        sum_squares[j] = cblas_ddot(problem->row_count, problem->x + j * problem->row_count, 1,
                                    problem->x + j * problem->row_count, 1);
    for (int k = 0; k < problem->lambda_count; *completed_count = ++k) {
        double *beta = coefficients + (int64_t)k * problem->column_count;
        cblas_dcopy(problem->row_count, problem->y, 1, residual, 1);
        while (!is_converged(problem, problem->lambdas[k], beta, residual, neg_gradient))
            sweep_coordinates(problem, problem->lambdas[k], recomputes_residual, sum_squares, beta,
                              residual);
    }
    free(sum_squares);
    free(neg_gradient);
    free(residual);
}

void solve_naive_lasso(const path_problem *problem, double *coefficients,
                       volatile int *completed_count)
{
    run_coordinate_descent(problem, true, coefficients, completed_count);
}

void solve_updating_lasso(const path_problem *problem, double *coefficients,
                          volatile int *completed_count)
{
    run_coordinate_descent(problem, false, coefficients, completed_count);
}
