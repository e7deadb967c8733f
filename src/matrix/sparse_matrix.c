#include "matrix/sparse_matrix.h"

#include "matrix/column_cache.h"
#include "matrix/dense_matrix.h"
#include "matrix/moments.h"
#include "matrix/products_sparse.h"

/* From a density of 1 / PR_SPARSE_ENTRY_COST a dense copy is faster, and at most twice as large.
 * With fewer entries than this, the gain does not repay the copy. */
enum { MIN_ENTRIES_TO_DENSIFY = 50000 };

static int64_t get_entry_count(const pr_matrix *x)
{
    assert(x->sparse.starts && "pr_prepare_matrix() must come first");
    return x->sparse.starts[x->cols];
}

static penreg_status convert_to_dense(pr_arena *arena, pr_matrix *x)
{
    const pr_matrix_view copy = pr_allocate_zero_matrix(arena, x->rows, x->cols);
    PR_TRY(arena->status);
    for (int64_t j = 0; j < x->cols; j++)
        pr_sparse_axpy(pr_get_sparse_vector(&x->sparse, j), 1, NULL, pr_get_column(copy, j));
    *x = pr_make_matrix_from_view(copy);
    return PENREG_OK;
}

static penreg_status prepare(pr_arena *arena, pr_matrix *x)
{
    PR_TRY(pr_convert_to_csc(arena, x->sparse_input, x->rows, x->cols, &x->sparse));
    const int64_t entries = get_entry_count(x);
    if (entries < MIN_ENTRIES_TO_DENSIFY || entries < x->rows * x->cols / PR_SPARSE_ENTRY_COST)
        return PENREG_OK;
    return convert_to_dense(arena, x);
}

/* A Gram matrix takes one pass for the column statistics, and then the products. */
static pr_matrix_traits get_traits(const pr_matrix *x)
{
    const int64_t entries = get_entry_count(x);
    const double pass_cost = pr_estimate_sparse_cost(entries, x->cols);
    return (pr_matrix_traits){.stored_entries = (double)entries,
                              .pass_cost = pass_cost,
                              .gram_cost = pass_cost + pr_estimate_sparse_product_cost(&x->sparse),
                              .supports_sparse_gram = true};
}

static void read_sparse_column(pr_sparse_vector column, pr_index_view rows, double *out)
{
    pr_fill(rows.count, 0, out);
    int64_t e = pr_find_lower_bound(column, pr_get_index(rows, 0));
    for (int64_t i = 0; i < rows.count && e < column.count; i++) {
        const int64_t row = pr_get_index(rows, i);
        while (e < column.count - 1 && column.indices[e] < row)
            e++;
        if (column.indices[e] == row) out[i] = column.values[e];
    }
}

static void read_block(const pr_matrix *x, const pr_exec_context *exec, pr_index_view rows,
                       pr_index_view cols, pr_matrix_view out)
{
    (void)exec;
    for (int64_t k = 0; k < cols.count && rows.count > 0; k++)
        read_sparse_column(pr_get_sparse_vector(&x->sparse, pr_get_index(cols, k)), rows,
                           pr_get_column(out, k));
}

static penreg_status check_sparse_column(pr_sparse_vector column, int64_t j, pr_index_view rows)
{
    for (int64_t e = 0, i = 0; e < column.count; e++) {
        if (pr_is_in_safe_range(column.values[e])) continue;
        while (i < rows.count && pr_get_index(rows, i) < column.indices[e])
            i++;
        if (i < rows.count && pr_get_index(rows, i) == column.indices[e])
            return pr_report_invalid_value(column.values[e], "X", column.indices[e], j);
    }
    return PENREG_OK;
}

static penreg_status check_values(const pr_matrix *x, const pr_exec_context *exec,
                                  pr_index_view rows, pr_index_view cols)
{
    (void)exec;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = pr_get_index(cols, k);
        PR_TRY(check_sparse_column(pr_get_sparse_vector(&x->sparse, j), j, rows));
    }
    return PENREG_OK;
}

/* The sums are stored in row-major order, so that each entry of X updates contiguous memory. */
typedef struct row_accumulator {
    int64_t first, end; /* The range of X's rows that contains the selected ones. */
    int32_t *position;  /* By row of the range: 1 + its index among the selected rows, or 0. */
    pr_matrix_view sums;
    double *coefficients, *center_correction;
} row_accumulator;

static void add_sparse_column(const pr_multiplication *m, const pr_kernels *kernels, int64_t k,
                              const row_accumulator *accumulator)
{
    const int64_t width = m->b.cols;
    const int64_t j = pr_get_index(m->cols, k);
    const pr_sparse_vector column = pr_get_sparse_vector(&m->x->sparse, j);
    for (int64_t l = 0; l < width; l++)
        accumulator->coefficients[l] = pr_get_column(m->b, l)[k];
    /* Only a full column can have a mean so large that subtracting it afterward would cancel. */
    const double center = m->centers ? m->centers[j] : 0;
    const double subtracted_center = column.count == m->x->rows ? center : 0;
    kernels->axpy(width, subtracted_center - center, NULL, accumulator->coefficients,
                  accumulator->center_correction);
    for (int64_t e = pr_find_lower_bound(column, accumulator->first);
         e < column.count && column.indices[e] < accumulator->end; e++) {
        const int64_t position = accumulator->position[column.indices[e] - accumulator->first];
        if (position && width == 1)
            accumulator->sums.data[position - 1] +=
                (column.values[e] - subtracted_center) * accumulator->coefficients[0];
        else if (position)
            kernels->axpy(width, column.values[e] - subtracted_center, NULL,
                          accumulator->coefficients,
                          pr_get_column(accumulator->sums, position - 1));
    }
}

static penreg_status multiply_rows(pr_arena *arena, const pr_multiplication *m,
                                   const pr_exec_context *exec)
{
    const int64_t width = m->b.cols;
    row_accumulator accumulator = {.first = pr_get_index(m->rows, 0),
                                   .end = pr_get_index(m->rows, m->rows.count - 1) + 1};
    accumulator.position = PR_ALLOC_ZEROS(arena, int32_t, accumulator.end - accumulator.first);
    accumulator.sums = pr_allocate_zero_matrix(arena, width, m->rows.count);
    accumulator.coefficients = PR_ALLOC(arena, double, width);
    accumulator.center_correction = PR_ALLOC_ZEROS(arena, double, width);
    PR_TRY(arena->status);
    for (int64_t i = 0; i < m->rows.count; i++)
        accumulator.position[pr_get_index(m->rows, i) - accumulator.first] = (int32_t)(i + 1);
    for (int64_t k = 0; k < m->cols.count; k++)
        add_sparse_column(m, exec->kernels, k, &accumulator);
    const pr_array by_rows = {accumulator.sums.data, PENREG_DOUBLE, width, 1};
    exec->kernels->read_block(&by_rows, pr_make_range(m->rows.count), pr_make_range(width),
                              m->out.data, m->out.stride);
    for (int64_t l = 0; m->centers && l < width; l++)
        exec->kernels->scale(m->rows.count, 1, NULL, pr_get_column(m->out, l),
                             -accumulator.center_correction[l], pr_get_column(m->out, l));
    return pr_report_progress(exec, 1, (double)(m->rows.count * width));
}

static penreg_status multiply(const pr_multiplication *m, const pr_exec_context *exec)
{
    enum { PANELS_PER_CHUNK = 8 }; /* The sums of a chunk, 4 MiB, stay in the last-level cache. */
    const int64_t max_chunk_rows = PANELS_PER_CHUNK * pr_get_panel_width(m->b.cols);
    return pr_multiply_in_chunks(m, exec, pr_ceil_div(m->rows.count, max_chunk_rows),
                                 multiply_rows);
}

static penreg_status compute_column_stats(pr_arena *arena, const pr_stats_pass *pass,
                                          const pr_exec_context *exec, pr_index_view cols)
{
    double *buffer = PR_ALLOC(arena, double, pass->data->x->rows);
    PR_TRY(arena->status);
    for (int64_t j = cols.first; j < cols.first + cols.count; j++) {
        const pr_column_stats stats =
            pr_compute_sparse_mean_variance(pass->data, exec, j, pass->is_centered, buffer);
        PR_TRY(pr_record_column_stats(pass, exec, j, &stats));
    }
    return pr_report_progress(exec, 1,
                              pr_estimate_pass_cost(pass->data->x) / (double)pass->chunk_count);
}

static const pr_matrix_ops SPARSE_OPERATIONS = {
    .prepare = prepare,
    .get_traits = get_traits,
    .read_block = read_block,
    .check_values = check_values,
    .multiply = multiply,
    .compute_column_stats = compute_column_stats,
    .compute_moments = pr_compute_sparse_moments,
    .create_cache = pr_create_sparse_cache,
};

pr_matrix pr_make_sparse_matrix(const pr_sparse_input *input, int64_t rows, int64_t cols)
{
    return (pr_matrix){
        .ops = &SPARSE_OPERATIONS, .rows = rows, .cols = cols, .sparse_input = input};
}
