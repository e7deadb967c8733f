/* The thin SVD, truncated at the numerical rank. */
#ifndef PR_TRUNCATED_SVD_H
#define PR_TRUNCATED_SVD_H

#include "base/parallel_blas.h"

typedef struct pr_thin_svd {
    pr_matrix_view left, right; /* Their column count is the rank. */
    double *values;             /* Descending. */
} pr_thin_svd;

/* The rounding error of a singular value, relative to the largest. */
double pr_get_svd_resolution(int64_t rows, int64_t cols);

/* Drops the singular values within the resolution of values[0] + sqrt(deflated_norm), where
 * deflated_norm is the squared norm of anything that was subtracted to form a. */
penreg_status pr_compute_truncated_svd(pr_arena *arena, const pr_exec_context *exec,
                                       pr_matrix_view a, double deflated_norm, pr_thin_svd *out);

#endif
