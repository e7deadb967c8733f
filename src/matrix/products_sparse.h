/* X'WX for a sparse X, kept sparse. Tall one-hot data has far fewer products than entries. */
#ifndef PR_PRODUCTS_SPARSE_H
#define PR_PRODUCTS_SPARSE_H

#include "matrix/mean_variance.h"

/* The centered products are columns - W residual_mean residual_mean'. */
typedef struct pr_sparse_products {
    pr_column_stats *stats; /* Of each column, then each target. */
    double *residual_mean;
    pr_sparse_vector *columns; /* Both triangles, unsorted. */
    pr_matrix_view cross;      /* With the targets; centered. */
} pr_sparse_products;

/* An estimate of the number of nonzero products, if forming them costs at most `passes` passes over
 * X. Otherwise infinity. */
penreg_status pr_count_sparse_products(const pr_matrix *x, double passes, double *out);

penreg_status pr_compute_sparse_products(pr_arena *arena, const pr_data *data, bool is_centered,
                                         const pr_exec_context *exec, pr_sparse_products *out);

#endif
