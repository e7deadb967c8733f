/* The sparse format: CSC or CSR input, which each call converts to canonical CSC. */
#ifndef PR_SPARSE_MATRIX_H
#define PR_SPARSE_MATRIX_H

#include "matrix/matrix.h"

/* Borrows `input` and its arrays. The matrix is usable only after pr_prepare_matrix(). */
pr_matrix pr_make_sparse_matrix(const pr_sparse_input *input, int64_t rows, int64_t cols);

#endif
