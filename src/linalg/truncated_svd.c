#include "linalg/truncated_svd.h"

#include "base/tolerances.h"
#include "matrix/matrix.h"

double pr_get_svd_resolution(int64_t rows, int64_t cols)
{
    return (PR_SVD_RESOLUTION_OFFSET + sqrt((double)pr_max(rows, cols))) * PR_SVD_RESOLUTION_UNIT;
}

penreg_status pr_compute_truncated_svd(pr_arena *arena, const pr_exec_context *exec,
                                       pr_matrix_view a, double deflated_norm, pr_thin_svd *out)
{
    const int64_t order = pr_min(a.rows, a.cols);
    PR_TRY(pr_check_order(order));
    *out = (pr_thin_svd){.left = pr_allocate_matrix(arena, a.rows, order),
                         .right = pr_allocate_matrix(arena, a.cols, order),
                         .values = PR_ALLOC(arena, double, order)};
    const pr_matrix_view transposed = pr_allocate_matrix(arena, order, a.cols);
    PR_TRY(arena->status);
    if (order == 0) return PENREG_OK;
    PR_TRY(pr_compute_svd(a, out->left, out->values, transposed));
    const double resolution = pr_get_svd_resolution(a.rows, a.cols);
    int64_t rank = 0;
    while (rank < order && out->values[rank] > resolution * (out->values[0] + sqrt(deflated_norm)))
        rank++;
    out->left.cols = out->right.cols = rank;
    const pr_array transposed_array = {.values = transposed.data,
                                       .type = PENREG_DOUBLE,
                                       .row_step = transposed.stride,
                                       .col_step = 1};
    exec->kernels->read_block(&transposed_array, pr_make_range(a.cols), pr_make_range(rank),
                              out->right.data, out->right.stride);
    pr_arena_free(arena, transposed.data);
    return pr_report_progress(exec, 0, (double)(a.rows * a.cols) * (double)order);
}
