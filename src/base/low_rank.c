#include "base/low_rank.h"

#include "base/tolerances.h"

/* Outside these limits the SVD costs more than the products save. */
enum { MIN_USE_COUNT = 16, MIN_ORDER = 24, MAX_COLS = 1000 };

/* Two thin products run slower than one, so the factors must be this much smaller than the table.
 */
static const double MAX_SIZE_RATIO = 0.75;

penreg_status pr_compress_low_rank(pr_arena *arena, const pr_exec_context *exec,
                                   pr_matrix_view table, int64_t use_count, pr_low_rank *out)
{
    const int64_t order = pr_min(table.rows, table.cols);
    *out = (pr_low_rank){{0}, {0}};
    if (use_count < MIN_USE_COUNT || order < MIN_ORDER || table.cols > MAX_COLS) return PENREG_OK;
    const pr_matrix_view scaled = pr_allocate_matrix(arena, table.rows, table.cols);
    const pr_low_rank factors = {pr_allocate_matrix(arena, table.rows, order),
                                 pr_allocate_matrix(arena, order, table.cols)};
    double *singular_values = PR_ALLOC(arena, double, order);
    double *column_scales = PR_ALLOC(arena, double, table.cols);
    PR_TRY(arena->status);
    for (int64_t l = 0; l < table.cols; l++) {
        const pr_weighted_sums sums =
            exec->kernels->compute_sums(table.rows, NULL, pr_get_column(table, l), 0);
        if (!isfinite(sums.sum) || sums.max_abs < PR_MIN_LOW_RANK_SCALE) return PENREG_OK;
        column_scales[l] = sums.max_abs;
        exec->kernels->scale(table.rows, 1 / column_scales[l], NULL, pr_get_column(table, l), 0,
                             pr_get_column(scaled, l));
    }
    PR_TRY(pr_compute_svd(scaled, factors.left_factor, singular_values, factors.right_factor));
    int64_t rank = 1;
    while (rank < order && singular_values[rank] > PR_LOW_RANK_TOLERANCE * singular_values[0])
        rank++;
    const double factor_size = (double)(rank * (table.rows + table.cols));
    if (factor_size > MAX_SIZE_RATIO * (double)(table.rows * table.cols)) return PENREG_OK;
    for (int64_t l = 0; l < table.cols; l++)
        exec->kernels->scale(rank, column_scales[l], singular_values,
                             pr_get_column(factors.right_factor, l), 0,
                             pr_get_column(factors.right_factor, l));
    *out = (pr_low_rank){pr_slice_columns(factors.left_factor, 0, rank),
                         pr_slice_rows(factors.right_factor, 0, rank)};
    return PENREG_OK;
}

void pr_apply_low_rank(const pr_low_rank *table, const pr_exec_context *exec, pr_matrix_view a,
                       const double *diagonal, double beta, pr_matrix_view out,
                       pr_matrix_view workspace)
{
    const int64_t rank = table->left_factor.cols;
    const pr_matrix_view weighted = pr_slice_columns(pr_slice_rows(workspace, 0, a.cols), 0, rank);
    const pr_matrix_view projected =
        pr_slice_columns(pr_slice_rows(workspace, a.cols, a.rows), 0, rank);
    for (int64_t k = 0; k < rank; k++)
        exec->kernels->scale(a.cols, 1, diagonal, pr_get_column(table->left_factor, k), 0,
                             pr_get_column(weighted, k));
    pr_parallel_gemm(exec, 1, a, PR_NO_TRANSPOSE, weighted, 0, projected);
    pr_parallel_gemm(exec, 1, projected, PR_NO_TRANSPOSE, table->right_factor, beta, out);
}
