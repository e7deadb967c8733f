/* Products of selected rows and columns of X with a dense matrix. */
#include "matrix/matrix.h"

typedef struct chunked_product {
    const pr_multiplication *m;
    int64_t chunk_count;
    pr_multiply_rows multiply_rows;
} chunked_product;

static penreg_status multiply_chunk(void *context, int64_t task, const pr_exec_context *exec)
{
    const chunked_product *product = context;
    pr_multiplication m = *product->m;
    const int64_t first = pr_get_chunk_start(m.rows.count, product->chunk_count, task);
    const int64_t count = pr_get_chunk_start(m.rows.count, product->chunk_count, task + 1) - first;
    m.rows = pr_slice_indices(m.rows, first, count);
    m.out = pr_slice_rows(m.out, first, count);
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, product->multiply_rows(&arena, &m, exec));
}

penreg_status pr_multiply_in_chunks(const pr_multiplication *m, const pr_exec_context *exec,
                                    int64_t min_chunk_count, pr_multiply_rows multiply_rows)
{
    const double fraction =
        (double)(m->rows.count * m->cols.count) / (double)(m->x->rows * m->x->cols);
    const double cost =
        fraction * pr_estimate_pass_cost(m->x) * (1 + (double)m->b.cols / PR_BLAS3_SPEEDUP);
    const int64_t thread_count = pr_min(pr_get_thread_count(exec, cost), m->rows.count);
    chunked_product product = {m, pr_max(thread_count, min_chunk_count), multiply_rows};
    return pr_run_tasks(exec, product.chunk_count, cost, multiply_chunk, &product);
}

penreg_status pr_multiply(const pr_multiplication *m, const pr_exec_context *exec)
{
    if (m->rows.count == 0 || m->cols.count == 0 || m->b.cols == 0) {
        for (int64_t l = 0; l < m->b.cols; l++)
            pr_fill(m->rows.count, 0, pr_get_column(m->out, l));
        return pr_report_progress(exec, 1, 0);
    }
    return m->x->ops->multiply(m, exec);
}
