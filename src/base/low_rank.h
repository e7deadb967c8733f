/* Ridge filter factors, such as lambda / (e + lambda), are smooth in both e and lambda. A table of
 * them has a numerical rank far below its size, and many targets on one grid can reuse its factors.
 */
#ifndef PR_LOW_RANK_H
#define PR_LOW_RANK_H

#include "base/parallel_blas.h"

/* table = left_factor right_factor, up to the rounding error of each column's largest entry. */
typedef struct pr_low_rank {
    pr_matrix_view left_factor, right_factor;
} pr_low_rank;

/* Leaves the factors empty if they would not speed up use_count products. */
penreg_status pr_compress_low_rank(pr_arena *arena, const pr_exec_context *exec,
                                   pr_matrix_view table, int64_t use_count, pr_low_rank *out);

/* out = a diag(diagonal) table + beta out, where a NULL diagonal is the identity. The workspace
 * needs a.rows + a.cols rows, and as many columns as left_factor. */
void pr_apply_low_rank(const pr_low_rank *table, const pr_exec_context *exec, pr_matrix_view a,
                       const double *diagonal, double beta, pr_matrix_view out,
                       pr_matrix_view workspace);

#endif
