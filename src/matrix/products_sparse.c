/* The centered products of a sparse X: those of the stored entries, minus W mean mean'. That would
 * cancel for a column with a large mean, which is nearly dense and so is centered explicitly. */
#include "matrix/products_sparse.h"

#include "base/tuning.h"
#include "matrix/moments.h"

typedef struct product_state {
    const pr_data *data;
    const pr_exec_context *exec;
    bool is_centered;
    pr_sparse_products out;
    pr_sparse by_columns, by_rows; /* Only the rows with positive weight. */
    double *buffer;                /* One value for each row. */
    pr_matrix_view gram;           /* For dense products. */
    int64_t chunk_count;           /* For sparse products; each chunk has an arena. */
    pr_arena arenas[PR_MAX_THREADS];
} product_state;

static bool is_explicitly_centered(const product_state *state, int64_t j)
{
    const pr_column_stats *stats = &state->out.stats[j];
    return pr_has_large_mean(stats->mean.high,
                             stats->sum_squares / state->data->row_weights.weight_sum);
}

static penreg_status compute_all_column_stats(const product_state *state, int64_t *entries,
                                              bool *can_borrow)
{
    const pr_matrix *x = state->data->x;
    *can_borrow = state->data->row_weights.rows.count == x->rows;
    for (int64_t j = 0; j < x->cols; j++) {
        const pr_column_stats stats = pr_compute_sparse_mean_variance(
            state->data, state->exec, j, state->is_centered, state->buffer);
        if (!pr_stats_are_in_safe_range(&stats))
            PR_TRY(pr_check_values(x, state->exec, pr_make_range(x->rows),
                                   (pr_index_view){NULL, j, 1}));
        state->out.stats[j] = stats;
        const bool is_explicit = is_explicitly_centered(state, j);
        state->out.residual_mean[j] = is_explicit ? stats.mean.low : stats.mean.high;
        *entries += is_explicit ? state->data->row_weights.rows.count
                                : pr_get_sparse_vector(&x->sparse, j).count;
        *can_borrow &= !is_explicit;
    }
    return PENREG_OK;
}

/* Returns the number of entries. */
static int64_t select_column(const product_state *state, int64_t j, int32_t *indices,
                             double *values)
{
    const pr_row_weights *row_weights = &state->data->row_weights;
    int64_t count = 0;
    if (is_explicitly_centered(state, j)) {
        const pr_matrix_view column = pr_make_view(values, row_weights->rows.count, 1);
        pr_read_block(state->data->x, state->exec, row_weights->rows, (pr_index_view){NULL, j, 1},
                      column);
        for (; count < row_weights->rows.count; count++) {
            indices[count] = (int32_t)pr_get_index(row_weights->rows, count);
            values[count] -= state->out.stats[j].mean.high;
        }
        return count;
    }
    const pr_sparse_vector column = pr_get_sparse_vector(&state->data->x->sparse, j);
    for (int64_t e = 0; e < column.count; e++) {
        indices[count] = column.indices[e];
        values[count] = column.values[e];
        count += pr_get_weight(row_weights->weights, column.indices[e]) > 0;
    }
    return count;
}

static penreg_status select_rows(pr_arena *arena, product_state *state, int64_t entries)
{
    const pr_matrix *x = state->data->x;
    int64_t *starts = PR_ALLOC_ZEROS(arena, int64_t, x->cols + 1);
    int32_t *indices = PR_ALLOC(arena, int32_t, entries);
    double *values = PR_ALLOC(arena, double, entries);
    PR_TRY(arena->status);
    for (int64_t j = 0; j < x->cols; j++)
        starts[j + 1] =
            starts[j] + select_column(state, j, indices + starts[j], values + starts[j]);
    state->by_columns = (pr_sparse){x->cols, x->rows, starts, indices, values};
    return PENREG_OK;
}

static void multiply_target(const product_state *state, int64_t t)
{
    const pr_kernels *kernels = state->exec->kernels;
    const pr_row_weights *row_weights = &state->data->row_weights;
    const pr_matrix *x = state->data->x;
    pr_read_response(state->data, t, pr_make_range(x->rows), state->buffer);
    const pr_column_stats stats =
        pr_compute_mean_variance(kernels, row_weights, x->rows, state->buffer, state->is_centered);
    state->out.stats[x->cols + t] = stats;
    kernels->scale(x->rows, 1, row_weights->weights, state->buffer, stats.mean.high, state->buffer);
    for (int64_t j = 0; j < x->cols; j++)
        pr_get_column(state->out.cross, t)[j] =
            pr_sparse_dot(pr_get_sparse_vector(&state->by_columns, j), state->buffer) -
            row_weights->weight_sum * state->out.residual_mean[j] * stats.mean.low;
}

/* Computes all but the products among the columns. The caller allocates state->out.cross. */
static penreg_status prepare_products(pr_arena *arena, pr_arena *workspace, product_state *state)
{
    const pr_matrix *x = state->data->x;
    state->out.stats = PR_ALLOC(arena, pr_column_stats, x->cols + state->data->targets);
    state->out.residual_mean = PR_ALLOC(arena, double, x->cols);
    state->buffer = PR_ALLOC(workspace, double, x->rows);
    PR_TRY(arena->status);
    PR_TRY(workspace->status);
    int64_t entries = 0;
    bool can_borrow = false;
    PR_TRY(compute_all_column_stats(state, &entries, &can_borrow));
    state->by_columns = x->sparse;
    if (!can_borrow) PR_TRY(select_rows(workspace, state, entries));
    for (int64_t t = 0; t < state->data->targets; t++)
        multiply_target(state, t);
    return pr_sparse_transpose(workspace, state->by_columns, &state->by_rows);
}

/* Add column j's products with the columns from `first` on to `sums`. If `touched` is not NULL, it
 * receives the columns whose sums were zero, possibly repeated, up to one entry per column of X. */
static inline void accumulate_products(const product_state *state, int64_t j, int64_t first,
                                       double *sums, pr_index_list *touched)
{
    enum { ROW_PREFETCH_DISTANCE = 8, START_PREFETCH_DISTANCE = 16 };
    const pr_sparse_vector column = pr_get_sparse_vector(&state->by_columns, j);
    const pr_sparse *rows = &state->by_rows;
    for (int64_t e = 0; e < column.count; e++) {
        const int64_t prefetch_start =
            rows->starts[column.indices[pr_min(e + ROW_PREFETCH_DISTANCE, column.count - 1)]];
        __builtin_prefetch(rows->starts +
                           column.indices[pr_min(e + START_PREFETCH_DISTANCE, column.count - 1)]);
        __builtin_prefetch(rows->indices + prefetch_start);
        __builtin_prefetch(rows->values + prefetch_start);
        __builtin_prefetch(rows->values + prefetch_start + PR_CACHE_LINE_DOUBLES);
        const pr_sparse_vector row = pr_get_sparse_vector(rows, column.indices[e]);
        const double factor =
            pr_get_weight(state->data->row_weights.weights, column.indices[e]) * column.values[e];
        for (int64_t k = row.count - 1; k >= 0 && row.indices[k] >= first; k--) {
            if (touched && sums[row.indices[k]] == 0 && touched->count < rows->minor_size)
                pr_append(touched, row.indices[k]);
            sums[row.indices[k]] += factor * row.values[k];
        }
    }
}

/* ---- Into moments ---------------------------------------------------------------------------- */

enum { COLUMNS_PER_TASK = 8 };

static penreg_status compute_gram_columns(void *context, int64_t task, const pr_exec_context *exec)
{
    const product_state *state = context;
    const int64_t p = state->gram.cols;
    const double *residual_mean = state->out.residual_mean;
    for (int64_t j = task * COLUMNS_PER_TASK; j < pr_min((task + 1) * COLUMNS_PER_TASK, p); j++) {
        double *gram = pr_get_column(state->gram, j);
        accumulate_products(state, j, j, gram, NULL);
        exec->kernels->axpy(p - j, -state->data->row_weights.weight_sum * residual_mean[j], NULL,
                            residual_mean + j, gram + j);
        gram[j] = pr_max_double(0, gram[j]);
    }
    return pr_report_progress(exec, 1,
                              pr_estimate_sparse_product_cost(&state->data->x->sparse) *
                                  COLUMNS_PER_TASK / (double)p);
}

static penreg_status fill_moments(pr_arena *arena, const pr_data *data, const pr_exec_context *exec,
                                  penreg_moments *moments)
{
    const int64_t p = moments->cols;
    product_state state = {.data = data,
                           .exec = exec,
                           .is_centered = true,
                           .out.cross = moments->cross,
                           .gram = moments->gram};
    PR_TRY(prepare_products(arena, arena, &state));
    for (int64_t j = 0; j < p + moments->targets; j++) {
        moments->mean[j] = state.out.stats[j].mean;
        moments->max_abs[j] = state.out.stats[j].max_abs;
        moments->mode[j] = state.out.stats[j].mode;
        if (j >= p) moments->sum_squares[j - p] = state.out.stats[j].sum_squares;
    }
    moments->weight = data->row_weights.weight_sum;
    moments->rows = data->row_weights.rows.count;
    return pr_run_tasks(exec, pr_ceil_div(p, COLUMNS_PER_TASK),
                        pr_estimate_sparse_product_cost(&data->x->sparse), compute_gram_columns,
                        &state);
}

penreg_status pr_compute_sparse_moments(const pr_data *data, const pr_exec_context *exec,
                                        penreg_moments **out)
{
    PR_TRY(pr_moments_create(data->x->cols, data->targets, out));
    if (data->row_weights.rows.count == 0) return PENREG_OK;
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, fill_moments(&arena, data, exec, *out));
}

/* ---- Sparse Gram ----------------------------------------------------------------------------- */

/* Move the nonzero sums into a new sparse vector. If `touched` is full it may be incomplete, so all
 * columns are scanned. */
static penreg_status collect_nonzeros(pr_arena *arena, double *sums, pr_index_list touched,
                                      int64_t cols, pr_sparse_vector *out)
{
    /* One allocation holds the values, and then the indices, two to a double. */
    double *values = PR_ALLOC(arena, double, touched.count + pr_ceil_div(touched.count, 2));
    PR_TRY(arena->status);
    int32_t *indices = (int32_t *)(void *)(values + touched.count);
    *out = (pr_sparse_vector){indices, values, 0};
    for (int64_t k = 0; k < touched.count; k++) {
        const int32_t i = touched.count == cols ? (int32_t)k : touched.data[k];
        indices[out->count] = i;
        values[out->count] = sums[i];
        out->count += sums[i] != 0;
        sums[i] = 0;
    }
    return PENREG_OK;
}

static penreg_status compress_columns(void *context, int64_t chunk, const pr_exec_context *exec)
{
    product_state *state = context;
    const int64_t p = state->data->x->cols;
    pr_arena *arena = &state->arenas[chunk];
    double *sums = PR_ALLOC_ZEROS(arena, double, p);
    pr_index_list touched = pr_allocate_list(arena, p);
    PR_TRY(arena->status);
    for (int64_t j = chunk; j < p; j += state->chunk_count) {
        touched.count = 0;
        accumulate_products(state, j, 0, sums, &touched);
        PR_TRY(collect_nonzeros(arena, sums, touched, p, &state->out.columns[j]));
        PR_TRY(pr_report_progress(exec, (double)state->chunk_count / (double)p,
                                  pr_estimate_sparse_product_cost(&state->data->x->sparse) /
                                      (double)p));
    }
    return PENREG_OK;
}

penreg_status pr_compute_sparse_products(pr_arena *arena, const pr_data *data, bool is_centered,
                                         const pr_exec_context *exec, pr_sparse_products *out)
{
    assert(pr_get_matrix_traits(data->x).supports_sparse_gram);
    const int64_t p = data->x->cols;
    const double cost = pr_estimate_sparse_product_cost(&data->x->sparse);
    product_state state = {.data = data,
                           .exec = exec,
                           .is_centered = is_centered,
                           .chunk_count = pr_get_thread_count(exec, cost)};
    state.out.columns = PR_ALLOC(arena, pr_sparse_vector, p);
    state.out.cross = pr_allocate_matrix(arena, p, data->targets);
    pr_arena workspace = {0};
    penreg_status status = prepare_products(arena, &workspace, &state);
    status =
        status ? status : pr_run_tasks(exec, state.chunk_count, cost, compress_columns, &state);
    for (int64_t chunk = 0; chunk < state.chunk_count; chunk++)
        pr_arena_merge(arena, &state.arenas[chunk]);
    *out = state.out;
    return pr_destroy_and_return(&workspace, status);
}

/* Independent columns with a and b entries have a row in common with a probability of about a b /
 * n. Columns are bucketed by the base-2 logarithm of their entry count. */
static double estimate_nonzero_products(const pr_matrix *x)
{
    enum { BUCKET_COUNT = 32 };
    double columns[BUCKET_COUNT] = {0};
    double entries[BUCKET_COUNT] = {0};
    for (int64_t j = 0; j < x->cols; j++) {
        const int64_t count = pr_get_sparse_vector(&x->sparse, j).count;
        const int bucket = 63 - __builtin_clzll((unsigned long long)count | 1U);
        columns[bucket]++;
        entries[bucket] += (double)count;
    }
    double products = (double)x->cols;
    for (int a = 0; a < BUCKET_COUNT; a++)
        for (int b = 0; b < BUCKET_COUNT; b++)
            products +=
                pr_min_double(columns[a] * columns[b], entries[a] * entries[b] / (double)x->rows);
    return products;
}

penreg_status pr_count_sparse_products(const pr_matrix *x, double passes, double *out)
{
    assert(pr_get_matrix_traits(x).supports_sparse_gram);
    const int64_t entries = x->sparse.starts[x->cols];
    pr_arena arena = {0};
    int32_t *lengths = PR_ALLOC_ZEROS(&arena, int32_t, x->rows);
    PR_TRY(arena.status);
    for (int64_t e = 0; e < entries; e++)
        lengths[x->sparse.indices[e]]++;
    double pairs = 0;
    double max_length = 0;
    for (int64_t i = 0; i < x->rows; i++) {
        pairs += pr_square(lengths[i]);
        max_length = pr_max_double(max_length, lengths[i]);
    }
    const double expected =
        pr_min_double(estimate_nonzero_products(x) + max_length * max_length, pairs);
    *out = pairs <= passes * (double)entries ? expected : INFINITY;
    return pr_destroy_and_return(&arena, PENREG_OK);
}
