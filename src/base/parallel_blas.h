/* Matrix products on the threads of an execution context. */
#ifndef PR_PARALLEL_BLAS_H
#define PR_PARALLEL_BLAS_H

#include "base/blas.h"
#include "base/exec_context.h"

/* c = alpha op(a) b + beta c */
void pr_parallel_gemm(const pr_exec_context *exec, double alpha, pr_matrix_view a,
                      pr_orientation op_a, pr_matrix_view b, double beta, pr_matrix_view c);

/* Copy the lower triangle of op(a) into its upper triangle. */
void pr_symmetrize(pr_matrix_view a, pr_orientation op_a);

#endif
