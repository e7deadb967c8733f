/* A rank-revealing Cholesky factor of H + diag(shift), with the accuracy of a QR factorization.
 *
 * Forming H squares the condition number, so only columns with a large pivot are factored from it.
 * Each other column is deflated explicitly: its projection on the factor's columns is subtracted
 * row by row, and refined (Bjorck's corrected seminormal equations). The norm of the remainder is
 * its pivot, or shows that it is dependent. No copy of the columns is made. */
#ifndef PR_BASIS_H
#define PR_BASIS_H

#include "linalg/cholesky.h"

/* The direction v that has a 1 at one column and is conjugate to all columns of the factor. */
typedef struct pr_deflation {
    pr_index_list cols; /* The factor's columns, then the deflated one. */
    double *direction;
    double curvature;  /* v'(H + diag(shift)) v */
    double resolution; /* The rounding error of sqrt(curvature). */
    bool is_dependent; /* The curvature is within its rounding error. */
} pr_deflation;

typedef struct pr_basis {
    pr_cholesky factor;
    pr_index_list dependent; /* The selected columns that are not in the factor. */
    double *amplification;   /* By column: |v|_1 of a dependent column. */
    pr_deflation deflation;
    double pivot_error; /* The largest relative error of a deflated column's diagonal entry. */

    int64_t hessian_version;
    pr_index_list selected;  /* The columns of the last pr_basis_select(). */
    bool is_selection_valid; /* False once the factor has changed in another way. */
    pr_index_list missing;
    double *squared_norm, *workspace;
    bool *flags; /* Workspace by column; all false between calls. */
} pr_basis;

penreg_status pr_basis_create(pr_arena *arena, pr_loss *loss, int64_t cols, pr_basis **out);

/* Factor a maximal independent subset of cols, which must be loaded and have their curvature.
 * shifts is indexed by column; NULL means zeros. Columns already in the factor are reused. */
penreg_status pr_basis_select(pr_basis *basis, pr_index_list cols, const double *shifts);

/* The multiply-adds of pr_basis_select() on well-conditioned columns. `basis` may be NULL. */
double pr_estimate_basis_cost(const pr_basis *basis, const pr_loss *loss, pr_index_list cols);

/* Set basis->deflation for column j, which must not be in the factor. */
penreg_status pr_basis_deflate(pr_basis *basis, int64_t j, double shift);

/* Append the column that was last deflated. */
penreg_status pr_basis_append(pr_basis *basis);

/* Remove factor.cols.data[k] for each k with is_leaving[k]. */
void pr_basis_remove(pr_basis *basis, const bool *is_leaving);

#endif
