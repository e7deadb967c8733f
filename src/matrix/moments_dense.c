/* The moments of dense rows, a tile at a time. Each tile is centered on its own means, and one
 * extra row holds their difference from the running means, so one dsyrk does the whole merge. */
#include "matrix/moments.h"

#include "base/tuning.h"

enum {
    BLAS_DEPTH = 256,     /* OpenBLAS packs this many rows at a time. */
    MAX_TILE_ROWS = 2048, /* 16 KiB, so that a column stays in L1 between its two passes. */
    MIN_CHUNK_ROWS = 64 /* With fewer, merging a chunk's moments costs as much as computing them. */
};

typedef struct row_tile {
    pr_matrix_view values; /* (tile rows + 1) x (cols + targets) */
    double *weights, *sqrt_weights;
    pr_row_weights row_weights;
} row_tile;

static void load_tile_weights(row_tile *tile, const double *weights, pr_index_view rows)
{
    tile->row_weights = (pr_row_weights){.weights = weights ? tile->weights : NULL};
    tile->row_weights.weight_sum = weights ? 0 : (double)rows.count;
    for (int64_t i = 0; weights && i < rows.count; i++) {
        tile->weights[i] = weights[pr_get_index(rows, i)];
        tile->sqrt_weights[i] = sqrt(tile->weights[i]);
        tile->row_weights.weight_sum += tile->weights[i];
        if (tile->weights[i] > tile->weights[tile->row_weights.max_weight_row])
            tile->row_weights.max_weight_row = i;
    }
}

static penreg_status add_tile(penreg_moments *moments, const pr_data *data,
                              const pr_exec_context *exec, row_tile *tile, pr_index_view rows)
{
    const pr_kernels *kernels = exec->kernels;
    const int64_t n = rows.count;
    load_tile_weights(tile, data->row_weights.weights, rows);
    const pr_matrix_view x =
        pr_view_block(data->x, exec, rows, pr_make_range(moments->cols), tile->values);
    for (int64_t j = 0; j < moments->cols + moments->targets; j++) {
        double *centered = pr_get_column(tile->values, j);
        if (j >= moments->cols) pr_read_response(data, j - moments->cols, rows, centered);
        const double *column = j < moments->cols ? pr_get_column(x, j) : centered;
        const pr_column_stats stats = pr_compute_mean(kernels, &tile->row_weights, n, column);
        if (j < moments->cols && !pr_stats_are_in_safe_range(&stats))
            PR_TRY(pr_check_values(data->x, exec, rows, (pr_index_view){NULL, j, 1}));
        kernels->scale(n, 1, tile->row_weights.weights ? tile->sqrt_weights : NULL, column,
                       stats.mean.high, centered);
        centered[n] =
            pr_moments_merge_column_mean(moments, j, &stats, tile->row_weights.weight_sum);
        if (j >= moments->cols)
            moments->sum_squares[j - moments->cols] += kernels->dot(n + 1, centered, centered);
    }
    const pr_matrix_view augmented = pr_slice_rows(tile->values, 0, n + 1);
    const pr_matrix_view columns = pr_slice_columns(augmented, 0, moments->cols);
    pr_syrk(1, columns, PR_TRANSPOSE, moments->gram);
    pr_gemm(1, columns, PR_TRANSPOSE, pr_slice_columns(augmented, moments->cols, moments->targets),
            PR_NO_TRANSPOSE, 1, moments->cross);
    moments->weight += tile->row_weights.weight_sum;
    moments->rows += n;
    return PENREG_OK;
}

static double estimate_row_cost(const pr_data *data)
{
    const double p = (double)data->x->cols;
    return PR_STATS_PASS_COUNT * p + p * (p / 2 + (double)data->targets) / PR_BLAS3_SPEEDUP;
}

static penreg_status add_rows(pr_arena *arena, const pr_data *data, const pr_exec_context *exec,
                              pr_index_view rows, penreg_moments *moments)
{
    const int64_t order = moments->cols + moments->targets;
    const int64_t block_count =
        pr_ceil_div(pr_min(pr_get_panel_width(order), MAX_TILE_ROWS), BLAS_DEPTH);
    const int64_t height = pr_min(block_count * BLAS_DEPTH - 1, rows.count);
    /* An odd number of cache lines for each column spreads the columns over the cache's sets. */
    const int64_t line_count = (height / PR_CACHE_LINE_DOUBLES + 1) | 1;
    row_tile tile = {.values = pr_allocate_matrix(arena, line_count * PR_CACHE_LINE_DOUBLES, order),
                     .weights = PR_ALLOC(arena, double, height),
                     .sqrt_weights = PR_ALLOC(arena, double, height)};
    PR_TRY(arena->status);
    for (int64_t first_row = 0; first_row < rows.count; first_row += height) {
        const pr_index_view tile_rows =
            pr_slice_indices(rows, first_row, pr_min(height, rows.count - first_row));
        PR_TRY(add_tile(moments, data, exec, &tile, tile_rows));
        PR_TRY(pr_report_progress(exec, (double)tile_rows.count / (double)rows.count,
                                  (double)tile_rows.count * estimate_row_cost(data)));
    }
    return PENREG_OK;
}

/* Each thread sums one chunk of the rows into moments of its own. */
typedef struct row_chunks {
    const pr_data *data;
    int64_t count;
    penreg_moments *moments[PR_MAX_THREADS];
} row_chunks;

static penreg_status compute_chunk_moments(void *context, int64_t task, const pr_exec_context *exec)
{
    row_chunks *chunks = context;
    const pr_data *data = chunks->data;
    const int64_t n = data->row_weights.rows.count;
    const int64_t first = pr_get_chunk_start(n, chunks->count, task);
    const pr_index_view rows = pr_slice_indices(
        data->row_weights.rows, first, pr_get_chunk_start(n, chunks->count, task + 1) - first);
    PR_TRY(pr_moments_create(data->x->cols, data->targets, &chunks->moments[task]));
    if (rows.count == 0) return PENREG_OK;
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, add_rows(&arena, data, exec, rows, chunks->moments[task]));
}

penreg_status pr_compute_dense_moments(const pr_data *data, const pr_exec_context *exec,
                                       penreg_moments **out)
{
    const int64_t n = data->row_weights.rows.count;
    const double cost = (double)n * estimate_row_cost(data);
    const double chunk_bytes =
        sizeof(double) * (double)pr_count_moment_products(data->x->cols, data->targets);
    const double max_count =
        pr_min_double(PR_MAX_WORKSPACE_BYTES / chunk_bytes, (double)n / MIN_CHUNK_ROWS);
    row_chunks chunks = {.data = data,
                         .count = (int64_t)pr_clamp(max_count, 1, pr_get_thread_count(exec, cost))};
    penreg_status status = pr_run_tasks(exec, chunks.count, cost, compute_chunk_moments, &chunks);
    for (int64_t k = 1; k < chunks.count; k++) {
        if (!status) status = pr_moments_merge(chunks.moments[0], chunks.moments[k], exec->kernels);
        pr_moments_free(chunks.moments[k]);
    }
    *out = chunks.moments[0];
    return status;
}
