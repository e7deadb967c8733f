/* Error bounds for the direct solutions of a ridge problem in standard form. */
#ifndef PR_ERROR_BOUNDS_H
#define PR_ERROR_BOUNDS_H

#include "direct/ridge_problem.h"

/* What a factorization shows about the conditioning of A'A. */
typedef struct pr_eigenvalue_range {
    bool is_invalid; /* The factorization gave no solution, and the other members are unset. */
    double max, min; /* min is 0 unless the rank is certain. */
    double size;     /* max + deflated_norm, to which the rounding errors are relative. */
    /* The remaining members apply only to equilibrated columns. */
    double scaled_condition;     /* A condition number that does not depend on column_scales. */
    double relative_error;       /* The measured error of the graded SVD. */
    double dropped_squared_norm; /* Bounds any remainder of a column that was set to zero. */
} pr_eigenvalue_range;

typedef struct pr_ridge_fit {
    double rss;          /* |y - A u|^2 */
    double squared_norm; /* |u|^2 */
    double df;           /* Of the penalized columns. */
} pr_ridge_fit;

/* The relative backward error of forming and factoring form->matrix. */
double pr_get_factorization_error(const pr_standard_form *form);

/* The largest of form->column_scales, or 1 if the columns are not equilibrated. */
double pr_get_max_column_scale(const pr_standard_form *form);

/* Whether the relative error of the coefficients is below tol / PR_COEFFICIENT_ERROR_MARGIN. */
bool pr_meets_accuracy(const pr_standard_form *form, pr_eigenvalue_range range, double lambda,
                       double tol);

/* A direct solution is exact for data perturbed by rounding. This bounds the resulting excess of
 * the objective, relative to the objective. */
double pr_bound_ridge_gap(const pr_standard_form *form, pr_eigenvalue_range range, int64_t target,
                          double lambda, const pr_ridge_fit *fit);

/* Whether the objective is too small for a Gram matrix to certify: within its rounding error while
 * rows are available, or from moments small enough to hide in an apparent dependence. */
bool pr_has_lost_objective(const pr_standard_form *form, int64_t target, double lambda,
                           const pr_ridge_fit *fit);

#endif
