/* The solution of a ridge problem in standard form at one lambda, by Cholesky factorization. */
#ifndef PR_ONE_LAMBDA_H
#define PR_ONE_LAMBDA_H

#include "direct/error_bounds.h"

typedef struct pr_one_lambda_solution {
    pr_matrix_view solutions; /* A column for each target, for pr_from_standard_form(). */
    pr_ridge_fit *fits;       /* By target. */
    pr_eigenvalue_range range;
} pr_one_lambda_solution;

/* Sets out->range.is_invalid if the shifted matrix is not numerically positive definite, or if
 * lambda exceeds the norm of form->matrix. pr_meets_accuracy() then returns false. */
penreg_status pr_solve_one_lambda(pr_arena *arena, const pr_exec_context *exec,
                                  const pr_standard_form *form, double lambda,
                                  pr_one_lambda_solution *out);

#endif
