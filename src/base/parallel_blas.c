#include "base/parallel_blas.h"

typedef struct gemm_arguments {
    double alpha, beta;
    pr_matrix_view a, b, c;
    pr_orientation op_a;
} gemm_arguments;

static void multiply_rows(void *context, int64_t first, int64_t end)
{
    const gemm_arguments *gemm = context;
    const int64_t count = end - first;
    const pr_matrix_view a = gemm->op_a == PR_NO_TRANSPOSE
                                 ? pr_slice_rows(gemm->a, first, count)
                                 : pr_slice_columns(gemm->a, first, count);
    pr_gemm(gemm->alpha, a, gemm->op_a, gemm->b, PR_NO_TRANSPOSE, gemm->beta,
            pr_slice_rows(gemm->c, first, count));
}

static void multiply_columns(void *context, int64_t first, int64_t end)
{
    const gemm_arguments *gemm = context;
    pr_gemm(gemm->alpha, gemm->a, gemm->op_a, pr_slice_columns(gemm->b, first, end - first),
            PR_NO_TRANSPOSE, gemm->beta, pr_slice_columns(gemm->c, first, end - first));
}

void pr_parallel_gemm(const pr_exec_context *exec, double alpha, pr_matrix_view a,
                      pr_orientation op_a, pr_matrix_view b, double beta, pr_matrix_view c)
{
    gemm_arguments gemm = {alpha, beta, a, b, c, op_a};
    const double cost = (double)c.rows * (double)c.cols * (double)b.rows / PR_BLAS3_SPEEDUP;
    if (c.rows >= c.cols)
        pr_run_ranges(exec, c.rows, cost, multiply_rows, &gemm);
    else
        pr_run_ranges(exec, c.cols, cost, multiply_columns, &gemm);
}

void pr_symmetrize(pr_matrix_view a, pr_orientation op_a)
{
    const int64_t row_step = op_a == PR_NO_TRANSPOSE ? 1 : a.stride;
    const int64_t col_step = op_a == PR_NO_TRANSPOSE ? a.stride : 1;

    enum { TILE_ROWS = 16 }; /* Rows at a time, so that both sides use whole cache lines. */
    for (int64_t first_row = 0; first_row < a.rows; first_row += TILE_ROWS) {
        const int64_t end = pr_min(first_row + TILE_ROWS, a.rows);
        for (int64_t j = 0; j < end; j++)
            for (int64_t i = pr_max(first_row, j + 1); i < end; i++)
                a.data[j * row_step + i * col_step] = a.data[i * row_step + j * col_step];
    }
}
