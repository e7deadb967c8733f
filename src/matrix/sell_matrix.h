/* The sliced ELLPACK (SELL) format, for repeated products. Short vectors of uneven length defeat
 * SIMD and branch prediction, so the major vectors are split into segments, sorted by length, and
 * interleaved in slices of PR_SLICE_WIDTH segments that are summed in parallel. */
#ifndef PR_SELL_MATRIX_H
#define PR_SELL_MATRIX_H

#include "base/exec_context.h"
#include "matrix/sparse.h"

typedef struct pr_sell_matrix {
    int64_t major_size;
    pr_sell_slices slices;
    pr_index_list full_segment_owners; /* The major index of each full segment. Those come first. */
    pr_index_list tail_segments; /* By major index: its shorter segment, or one whose sum is 0. */
    double *sums;                /* Workspace, by segment. */
} pr_sell_matrix;

penreg_status pr_sell_build(pr_arena *arena, pr_sparse a, pr_sell_matrix *out);
void pr_sell_free(pr_arena *arena, pr_sell_matrix *sell);

/* The dot product of each major vector with v. */
void pr_sell_gemv(const pr_sell_matrix *sell, const pr_exec_context *exec, const double *v,
                  double *out);

#endif
