/* The dense format: an array of doubles, floats or int8, by rows or by columns. */
#ifndef PR_DENSE_MATRIX_H
#define PR_DENSE_MATRIX_H

#include "matrix/column_stats.h"

/* Borrows the array. The matrix is usable without pr_prepare_matrix(). */
pr_matrix pr_make_dense_matrix(pr_array array, int64_t rows, int64_t cols);
pr_matrix pr_make_matrix_from_view(pr_matrix_view view);

/* These operations, pr_compute_dense_moments() and pr_create_dense_cache() need only read_block, so
 * any other format can use them in its table. */
penreg_status pr_check_dense_values(const pr_matrix *x, const pr_exec_context *exec,
                                    pr_index_view rows, pr_index_view cols);
penreg_status pr_multiply_dense(const pr_multiplication *m, const pr_exec_context *exec);
penreg_status pr_compute_dense_stats(pr_arena *arena, const pr_stats_pass *pass,
                                     const pr_exec_context *exec, pr_index_view cols);

#endif
