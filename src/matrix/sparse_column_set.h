/* Products with selected columns of a sparse matrix. Frequently used columns are packed, by column
 * and by row, into the SELL format, which is more than twice as fast. */
#ifndef PR_SPARSE_COLUMN_SET_H
#define PR_SPARSE_COLUMN_SET_H

#include "matrix/sell_matrix.h"

typedef struct pr_sparse_column_set {
    /* The caller sets these, and leaves the rest zero. */
    pr_arena *arena;
    const pr_exec_context *exec;
    const pr_sparse_vector *vectors;
    int64_t rows, count;

    int32_t *slot;   /* By column: 1 + its index among the packed columns, or 0. */
    double *by_slot; /* Workspace, as is unpacked_positions. */
    int32_t *unpacked_positions;
    pr_sell_matrix by_column, by_row;
    double unpacked_cost;      /* The cost of the packed columns in their original format. */
    pr_index_list recent_cols; /* The list at the last review, if packing sped it up. */
    int64_t access_count;
    double repack_regret; /* The cost that repacking would have saved. */
} pr_sparse_column_set;

/* The cost of one of the two products below. */
double pr_column_set_estimate_cost(const pr_sparse_column_set *columns, pr_index_list cols);

/* out = S'v, and y = S a */
void pr_column_set_gemv_transposed(const pr_sparse_column_set *columns, pr_index_list cols,
                                   const double *v, double *out);
void pr_column_set_gemv(const pr_sparse_column_set *columns, pr_index_list cols, const double *a,
                        double *y);

/* Record one more iteration on these columns, which may trigger packing. */
penreg_status pr_column_set_record_access(pr_sparse_column_set *columns, pr_index_list cols);

#endif
