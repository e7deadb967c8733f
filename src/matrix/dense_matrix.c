#include "matrix/dense_matrix.h"

#include "matrix/column_cache.h"
#include "matrix/moments.h"

/* A dense array has no structure to validate or convert. */
static penreg_status prepare(pr_arena *arena, pr_matrix *x)
{
    (void)arena, (void)x;
    return PENREG_OK;
}

static pr_matrix_traits get_traits(const pr_matrix *x)
{
    const double entries = (double)x->rows * (double)x->cols;
    return (pr_matrix_traits){.stored_entries = entries,
                              .pass_cost = entries,
                              .gram_cost = entries * (double)x->cols / 2 / PR_BLAS3_SPEEDUP,
                              .has_dense_blocks = true,
                              .supports_quantization = true};
}

static void read_block(const pr_matrix *x, const pr_exec_context *exec, pr_index_view rows,
                       pr_index_view cols, pr_matrix_view out)
{
    exec->kernels->read_block(&x->dense, rows, cols, out.data, out.stride);
}

penreg_status pr_check_dense_values(const pr_matrix *x, const pr_exec_context *exec,
                                    pr_index_view rows, pr_index_view cols)
{
    enum { TILE_ROWS = 128, TILE_COLS = 16 }; /* 16 KiB of stack. */
    double values[TILE_ROWS * TILE_COLS];
    for (int64_t first_column = 0; first_column < cols.count; first_column += TILE_COLS) {
        const pr_index_view tile_cols =
            pr_slice_indices(cols, first_column, pr_min(TILE_COLS, cols.count - first_column));
        for (int64_t first_row = 0; first_row < rows.count; first_row += TILE_ROWS) {
            const pr_index_view tile_rows =
                pr_slice_indices(rows, first_row, pr_min(TILE_ROWS, rows.count - first_row));
            pr_read_block(x, exec, tile_rows, tile_cols,
                          pr_make_view(values, tile_rows.count, tile_cols.count));
            for (int64_t k = 0; k < tile_rows.count * tile_cols.count; k++)
                if (!pr_is_in_safe_range(values[k]))
                    return pr_report_invalid_value(values[k], "X",
                                                   pr_get_index(tile_rows, k % tile_rows.count),
                                                   pr_get_index(tile_cols, k / tile_rows.count));
        }
    }
    return PENREG_OK;
}

enum { PRODUCT_TILE_ROWS = 512, PRODUCT_TILE_COLS = 128 }; /* 512 KiB, a typical L2 cache. */

/* out = tile b, or out += tile b. For one vector, dgemm would spend most of its time on packing. */
static void multiply_tile(const pr_kernels *kernels, pr_matrix_view tile, pr_matrix_view b,
                          bool accumulates, pr_matrix_view out)
{
    if (b.cols > 1) {
        pr_gemm(1, tile, PR_NO_TRANSPOSE, b, PR_NO_TRANSPOSE, accumulates, out);
        return;
    }
    const double *columns[PRODUCT_TILE_COLS];
    int32_t indices[PRODUCT_TILE_COLS];
    for (int32_t k = 0; k < tile.cols; k++) {
        columns[k] = pr_get_column(tile, k);
        indices[k] = k;
    }
    if (!accumulates) pr_fill(out.rows, 0, out.data);
    kernels->gemv((pr_column_panel){columns, {indices, tile.cols}, 0, tile.rows}, b.data, out.data);
}

static penreg_status multiply_rows(pr_arena *arena, const pr_multiplication *m,
                                   const pr_exec_context *exec)
{
    const pr_matrix_view buffer = pr_allocate_matrix(
        arena, pr_min(PRODUCT_TILE_ROWS, m->rows.count), pr_min(PRODUCT_TILE_COLS, m->cols.count));
    PR_TRY(arena->status);
    for (int64_t first_row = 0; first_row < m->rows.count; first_row += PRODUCT_TILE_ROWS) {
        const pr_index_view rows = pr_slice_indices(
            m->rows, first_row, pr_min(PRODUCT_TILE_ROWS, m->rows.count - first_row));
        for (int64_t first_column = 0; first_column < m->cols.count;
             first_column += PRODUCT_TILE_COLS) {
            const pr_index_view cols = pr_slice_indices(
                m->cols, first_column, pr_min(PRODUCT_TILE_COLS, m->cols.count - first_column));
            pr_matrix_view tile = pr_view_block(m->x, exec, rows, cols, buffer);
            if (m->centers) {
                for (int64_t k = 0; k < cols.count; k++)
                    exec->kernels->scale(rows.count, 1, NULL, pr_get_column(tile, k),
                                         m->centers[pr_get_index(cols, k)],
                                         pr_get_column(buffer, k));
                tile = (pr_matrix_view){buffer.data, rows.count, cols.count, buffer.stride};
            }
            multiply_tile(exec->kernels, tile, pr_slice_rows(m->b, first_column, cols.count),
                          first_column > 0, pr_slice_rows(m->out, first_row, rows.count));
        }
        PR_TRY(pr_report_progress(exec, (double)rows.count / (double)m->rows.count,
                                  (double)(rows.count * m->cols.count) * (double)m->b.cols));
    }
    return PENREG_OK;
}

penreg_status pr_multiply_dense(const pr_multiplication *m, const pr_exec_context *exec)
{
    return pr_multiply_in_chunks(m, exec, 1, multiply_rows);
}

/* One dot product for each row of a row-major X, which saves transposing it. */
static penreg_status dot_rows(pr_arena *arena, const pr_multiplication *m,
                              const pr_exec_context *exec)
{
    const pr_array *array = &m->x->dense;
    const int64_t length = m->cols.count;
    const pr_matrix transposed = pr_make_dense_matrix((pr_array){.values = array->values,
                                                                 .type = array->type,
                                                                 .row_step = 1,
                                                                 .col_step = array->row_step},
                                                      m->x->cols, m->x->rows);
    const int64_t height = pr_min(pr_get_panel_width(length), m->rows.count);
    const pr_matrix_view buffer = pr_allocate_matrix(arena, length, height);
    PR_TRY(arena->status);
    for (int64_t first = 0; first < m->rows.count; first += height) {
        const pr_index_view rows =
            pr_slice_indices(m->rows, first, pr_min(height, m->rows.count - first));
        const pr_matrix_view panel = pr_view_block(&transposed, exec, m->cols, rows, buffer);
        for (int64_t i = 0; i < rows.count; i++)
            m->out.data[first + i] = exec->kernels->dot(length, pr_get_column(panel, i), m->b.data);
        PR_TRY(pr_report_progress(exec, (double)rows.count / (double)m->rows.count,
                                  (double)(rows.count * length)));
    }
    return PENREG_OK;
}

static penreg_status multiply(const pr_multiplication *m, const pr_exec_context *exec)
{
    enum { MIN_DOT_LENGTH = 32 }; /* Shorter rows would not repay a call each. */
    const bool uses_dots = m->x->dense.col_step == 1 && m->b.cols == 1 && !m->centers &&
                           m->cols.count >= MIN_DOT_LENGTH;
    return uses_dots ? pr_multiply_in_chunks(m, exec, 1, dot_rows) : pr_multiply_dense(m, exec);
}

static void quantize_column(const pr_stats_pass *pass, const pr_exec_context *exec, int64_t j,
                            const double *column, const pr_column_stats *stats)
{
    const pr_quantized_matrix *quantized = pass->quantized;
    const int64_t n = pass->data->x->rows;
    int8_t *codes = quantized->codes + j * quantized->padded_rows;
    memset(codes + quantized->padded_rows - PR_QUANTIZED_PADDING, 0, PR_QUANTIZED_PADDING);
    quantized->columns[j] =
        exec->kernels->quantize(n, pass->data->row_weights.weights, column, stats->mean.high,
                                pr_max_double(stats->max_abs / INT8_MAX, DBL_MIN), codes);
}

penreg_status pr_compute_dense_stats(pr_arena *arena, const pr_stats_pass *pass,
                                     const pr_exec_context *exec, pr_index_view cols)
{
    const pr_matrix *x = pass->data->x;
    const int64_t width = pr_min(pr_get_panel_width(x->rows), cols.count);
    const pr_matrix_view buffer =
        pr_allocate_matrix(arena, x->rows, x->is_contiguous_f64 ? 0 : width);
    PR_TRY(arena->status);
    for (int64_t first_column = 0; first_column < cols.count; first_column += width) {
        const pr_index_view panel_cols =
            pr_slice_indices(cols, first_column, pr_min(width, cols.count - first_column));
        const pr_matrix_view panel =
            pr_view_block(x, exec, pr_make_range(x->rows), panel_cols, buffer);
        for (int64_t k = 0; k < panel_cols.count; k++) {
            const double *column = pr_get_column(panel, k);
            const pr_column_stats stats = pr_compute_mean_variance(
                exec->kernels, &pass->data->row_weights, x->rows, column, pass->is_centered);
            PR_TRY(pr_record_column_stats(pass, exec, panel_cols.first + k, &stats));
            if (pass->quantized) quantize_column(pass, exec, panel_cols.first + k, column, &stats);
        }
        PR_TRY(pr_report_progress(exec, (double)panel_cols.count / (double)cols.count,
                                  (double)(x->rows * panel_cols.count)));
    }
    return PENREG_OK;
}

static const pr_matrix_ops DENSE_OPERATIONS = {
    .prepare = prepare,
    .get_traits = get_traits,
    .read_block = read_block,
    .check_values = pr_check_dense_values,
    .multiply = multiply,
    .compute_column_stats = pr_compute_dense_stats,
    .compute_moments = pr_compute_dense_moments,
    .create_cache = pr_create_dense_cache,
};

pr_matrix pr_make_dense_matrix(pr_array array, int64_t rows, int64_t cols)
{
    const bool is_contiguous_f64 =
        array.type == PENREG_DOUBLE && array.row_step == 1 && array.col_step <= PR_MAX_SIZE;
    return (pr_matrix){.ops = &DENSE_OPERATIONS,
                       .rows = rows,
                       .cols = cols,
                       .is_contiguous_f64 = is_contiguous_f64,
                       .dense = array};
}

pr_matrix pr_make_matrix_from_view(pr_matrix_view view)
{
    const pr_array array = {
        .values = view.data, .type = PENREG_DOUBLE, .row_step = 1, .col_step = view.stride};
    return pr_make_dense_matrix(array, view.rows, view.cols);
}
