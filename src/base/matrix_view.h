/* Views of column-major matrices of doubles. */
#ifndef PR_MATRIX_VIEW_H
#define PR_MATRIX_VIEW_H

#include "base/arena.h"

typedef struct pr_matrix_view {
    double *data;
    int64_t rows, cols, stride;
} pr_matrix_view;

static inline pr_matrix_view pr_make_view(double *data, int64_t rows, int64_t cols)
{
    return (pr_matrix_view){data, rows, cols, pr_max(rows, 1)};
}

static inline pr_matrix_view pr_allocate_matrix(pr_arena *arena, int64_t rows, int64_t cols)
{
    return pr_make_view(PR_ALLOC(arena, double, pr_max(rows, 1) * cols), rows, cols);
}

static inline pr_matrix_view pr_allocate_zero_matrix(pr_arena *arena, int64_t rows, int64_t cols)
{
    return pr_make_view(PR_ALLOC_ZEROS(arena, double, pr_max(rows, 1) * cols), rows, cols);
}

static inline double *pr_get_column(pr_matrix_view a, int64_t j)
{
    return a.data + j * a.stride;
}

static inline pr_matrix_view pr_slice_columns(pr_matrix_view a, int64_t first, int64_t count)
{
    return (pr_matrix_view){pr_get_column(a, first), a.rows, count, a.stride};
}

static inline pr_matrix_view pr_slice_rows(pr_matrix_view a, int64_t first, int64_t count)
{
    return (pr_matrix_view){a.data + first, count, a.cols, a.stride};
}

static inline void pr_copy_matrix(pr_matrix_view source, pr_matrix_view destination)
{
    for (int64_t j = 0; j < source.cols; j++)
        pr_copy(source.rows, pr_get_column(source, j), pr_get_column(destination, j));
}

#endif
