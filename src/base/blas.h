/* Dense linear algebra on column-major views. Every routine runs on the calling thread alone.
 * Symmetric and triangular matrices are stored in their lower triangles. */
#ifndef PR_BLAS_H
#define PR_BLAS_H

#include "base/matrix_view.h"

typedef enum pr_orientation { PR_NO_TRANSPOSE, PR_TRANSPOSE } pr_orientation;

/* Matrix products run about this many times as fast as the streaming multiply-adds that are the
 * unit of cost. */
#define PR_BLAS3_SPEEDUP 4.0

/* Bracket a public call. Entering returns how many threads the address space can accommodate. */
int pr_blas_enter(void);
void pr_blas_leave(void);

/* pr_gemm(), pr_syrk() and pr_trmv() compute nothing if OpenBLAS's buffer cannot be mapped. This
 * returns whether that happened on this thread, and clears the flag. exec_context.c then fails the
 * call. */
bool pr_blas_take_failure(void);
penreg_status pr_blas_report_failure(void);

const char *pr_blas_get_core_name(void);

/* x'y by cblas_ddot(), and y += a x by cblas_daxpy(), except for short vectors. Neither fails. */
double pr_blas_dot(int64_t n, const double *x, const double *y);
void pr_blas_axpy(int64_t n, double a, const double *x, double *y);

/* c = alpha op(a) op(b) + beta c */
void pr_gemm(double alpha, pr_matrix_view a, pr_orientation op_a, pr_matrix_view b,
             pr_orientation op_b, double beta, pr_matrix_view c);

/* c += alpha op(a) op(a)' */
void pr_syrk(double alpha, pr_matrix_view a, pr_orientation op_a, pr_matrix_view c);

/* x = op(l) x */
void pr_trmv(pr_matrix_view l, pr_orientation op_l, double *x);

/* Replace a by its Cholesky factor, if it has one. */
penreg_status pr_compute_cholesky(pr_matrix_view a, bool *is_definite);

typedef struct pr_conditioning {
    double norm;
    double inverse_norm; /* An estimate; infinite if a is not positive definite. */
    double inverse_trace;
} pr_conditioning;

/* b = a^-1 b by Cholesky's method. Replaces a by the inverse of its factor. */
penreg_status pr_solve_definite(pr_matrix_view a, pr_matrix_view b, pr_conditioning *out);

/* Replace a by its eigenvectors. The values ascend. */
penreg_status pr_compute_eigenvectors(pr_matrix_view a, double *values);

/* The thin SVD, a = left diag(values) right_transposed. The values descend. */
penreg_status pr_compute_svd(pr_matrix_view a, pr_matrix_view left, double *values,
                             pr_matrix_view right_transposed);

/* The same, several times slower. It preserves the small singular values of a graded triangular
 * matrix. */
penreg_status pr_compute_svd_by_qr_iteration(pr_matrix_view a, pr_matrix_view left, double *values,
                                             pr_matrix_view right_transposed);

/* Replace a tall a of full rank by a (a'a)^-1, through its QR factorization. */
penreg_status pr_compute_dual_basis(pr_matrix_view a);

/* Rejects an order at which LAPACK's 32-bit workspace sizes would overflow. */
penreg_status pr_check_order(int64_t order);

#endif
