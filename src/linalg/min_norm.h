/* Minimum-norm solutions for linearly dependent columns. */
#ifndef PR_MIN_NORM_H
#define PR_MIN_NORM_H

#include "base/parallel_blas.h"

/* For orthonormal vectors V, compute the basis B such that theta = B a minimizes the sum of
 * (norm_j theta_j)^2 subject to V'theta = a. B may alias V. */
penreg_status pr_compute_min_norm_basis(pr_arena *arena, const pr_exec_context *exec,
                                        pr_matrix_view vectors, const double *norm,
                                        pr_matrix_view *out);

#endif
