#include "matrix/column_stats.h"

enum { CHUNKS_PER_THREAD = 4 }; /* Balances the load where columns differ in cost. */

penreg_status pr_allocate_scales(pr_arena *arena, int64_t cols, pr_scales *out)
{
    *out = (pr_scales){PR_ALLOC(arena, pr_double_double, cols), PR_ALLOC(arena, double, cols)};
    return arena->status;
}

penreg_status pr_record_column_stats(const pr_stats_pass *pass, const pr_exec_context *exec,
                                     int64_t j, const pr_column_stats *stats)
{
    const pr_matrix *x = pass->data->x;
    if (!pr_stats_are_in_safe_range(stats))
        PR_TRY(pr_check_values(x, exec, pr_make_range(x->rows), (pr_index_view){NULL, j, 1}));
    pass->scales->center[j] = stats->mean;
    return pr_compute_scale(stats, pass->data->row_weights.weight_sum, "X", j,
                            &pass->scales->scale[j]);
}

static penreg_status compute_chunk_stats(void *context, int64_t task, const pr_exec_context *exec)
{
    const pr_stats_pass *pass = context;
    const pr_matrix *x = pass->data->x;
    const int64_t first = pr_get_chunk_start(x->cols, pass->chunk_count, task);
    const pr_index_view cols = {NULL, first,
                                pr_get_chunk_start(x->cols, pass->chunk_count, task + 1) - first};
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, x->ops->compute_column_stats(&arena, pass, exec, cols));
}

penreg_status pr_compute_column_stats(pr_arena *arena, const pr_data *data,
                                      const pr_exec_context *exec, bool is_centered,
                                      pr_scales *scales, pr_quantized_matrix *quantized)
{
    const pr_matrix *x = data->x;
    if (quantized) {
        assert(pr_get_matrix_traits(x).supports_quantization);
        quantized->padded_rows = pr_ceil_div(x->rows, PR_QUANTIZED_PADDING) * PR_QUANTIZED_PADDING;
        quantized->codes = PR_ALLOC(arena, int8_t, quantized->padded_rows * x->cols);
        quantized->columns = PR_ALLOC(arena, pr_quantization_params, x->cols);
    }
    PR_TRY(pr_allocate_scales(arena, x->cols, scales));
    const double cost = PR_STATS_PASS_COUNT * pr_estimate_pass_cost(x);
    const int64_t thread_count = pr_get_thread_count(exec, cost);
    pr_stats_pass pass = {data, is_centered, scales, quantized,
                          pr_min(thread_count > 1 ? CHUNKS_PER_THREAD * thread_count : 1, x->cols)};
    return pr_run_tasks(exec, pass.chunk_count, cost, compute_chunk_stats, &pass);
}
