/* The column cache of a dense matrix. Contiguous double columns without a shift are used in place;
 * all others are gathered into slots. */
#include "matrix/column_cache.h"

#include "base/tuning.h"

enum {
    /* A tile takes 48 KiB of stack, and its width is a multiple of the kernels' group sizes. */
    TILE_ROWS = 512,
    TILE_COLS = 12,
    LEFT_COLS = 96,            /* TILE_ROWS of this many columns stay in the L2 cache. */
    COLUMN_OVERHEAD_COST = 20, /* A call, its remainder loop and its reduction. */
    GATHER_COST_RATIO = 8,     /* A strided read uses one of the 8 doubles of each cache line. */
    /* Slots are allocated in batches of up to 8 MiB. Those below 128 KiB, where malloc() starts to
       map pages, are allocated at least MIN_BATCH_SIZE at a time. */
    MAX_BATCH_ELEMENTS = 1 << 20,
    MIN_LARGE_SLOT_ELEMENTS = 1 << 14,
    MIN_BATCH_SIZE = 8,
    /* Inactive columns may take 1/24 of X as doubles, or 8 MiB if that is more. */
    COLUMNS_PER_INACTIVE_COLUMN = 24,
    MIN_INACTIVE_ELEMENTS = 1 << 20
};

typedef struct dense_cache {
    pr_column_cache base;
    const double **columns; /* NULL until it is loaded. */
    pr_index_list gathered;
    double **free_slots; /* Slots that hold no column. */
    int64_t free_slot_count;
} dense_cache;

_Static_assert(offsetof(dense_cache, base) == 0, "the operations cast from the base");

static const double *get_column(const pr_column_cache *cache, int64_t j)
{
    const double *column = ((const dense_cache *)cache)->columns[j];
    assert(column && "load_columns() must come first");
    return column;
}

static pr_column_panel get_panel(const pr_column_cache *cache, pr_index_list cols, int64_t first,
                                 int64_t end)
{
    for (int64_t k = 0; k < cols.count; k++)
        assert(get_column(cache, cols.data[k]));
    return (pr_column_panel){((const dense_cache *)cache)->columns, cols, first, end - first};
}

static double estimate_cost(const pr_column_cache *cache, pr_index_list cols)
{
    return (double)(cols.count * (cache->x->rows + COLUMN_OVERHEAD_COST));
}

/* The arguments of an operation that pr_run_ranges() splits. */
typedef struct loop_arguments {
    const pr_column_cache *cache;
    pr_index_list cols, left;
    const double *input;
    pr_matrix_view out;
} loop_arguments;

static void gather_rows(void *context, int64_t first, int64_t end)
{
    const loop_arguments *args = context;
    const dense_cache *cache = (const dense_cache *)args->cache;
    double tile[TILE_ROWS * TILE_COLS];
    for (int64_t first_row = first; first_row < end; first_row += TILE_ROWS) {
        const pr_index_view rows = {NULL, first_row, pr_min(TILE_ROWS, end - first_row)};
        for (int64_t first_column = 0; first_column < args->cols.count; first_column += TILE_COLS) {
            const pr_index_list cols = pr_slice_list(
                args->cols, first_column, pr_min(first_column + TILE_COLS, args->cols.count));
            pr_read_block(args->cache->x, args->cache->exec, rows, pr_view_list(cols),
                          pr_make_view(tile, TILE_ROWS, cols.count));
            for (int64_t k = 0; k < cols.count; k++)
                args->cache->exec->kernels->scale(rows.count, 1, NULL, tile + k * TILE_ROWS,
                                                  pr_get_cache_shift(args->cache, cols.data[k]),
                                                  (double *)cache->columns[cols.data[k]] +
                                                      first_row);
        }
    }
}

/* Slots are allocated in growing batches, which the system can back with huge pages. */
static penreg_status add_slots(dense_cache *cache)
{
    const pr_matrix *x = cache->base.x;
    const int64_t length = pr_ceil_div(x->rows, PR_CACHE_LINE_DOUBLES) * PR_CACHE_LINE_DOUBLES;
    const int64_t batch_size = pr_max(pr_min(cache->gathered.count, MAX_BATCH_ELEMENTS / length),
                                      length < MIN_LARGE_SLOT_ELEMENTS ? MIN_BATCH_SIZE : 1);
    const int64_t count = pr_min(batch_size, x->cols - cache->gathered.count);
    double *slots = PR_ALLOC(cache->base.arena, double, length *count);
    PR_TRY(cache->base.arena->status);
    for (int64_t k = count - 1; k >= 0; k--)
        cache->free_slots[cache->free_slot_count++] = slots + k * length;
    return PENREG_OK;
}

static penreg_status load_columns(pr_column_cache *base, pr_index_list cols)
{
    dense_cache *cache = (dense_cache *)base;
    const int64_t previous_count = cache->gathered.count;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        if (cache->columns[j]) continue;
        if (base->x->is_contiguous_f64 && pr_get_cache_shift(base, j) == 0) {
            cache->columns[j] = pr_get_f64_column(base->x, j);
            continue;
        }
        if (cache->free_slot_count == 0) PR_TRY(add_slots(cache));
        cache->columns[j] = cache->free_slots[--cache->free_slot_count];
        pr_append(&cache->gathered, j);
    }
    loop_arguments args = {
        .cache = base,
        .cols = pr_slice_list(cache->gathered, previous_count, cache->gathered.count)};
    if (args.cols.count > 0)
        pr_run_ranges(base->exec, base->x->rows, GATHER_COST_RATIO * estimate_cost(base, args.cols),
                      gather_rows, &args);
    return PENREG_OK;
}

/* Gathering is slow, and a column that was loaded once tends to be needed again. So inactive
 * columns stay until they exceed a small fraction of X. */
static void evict_columns(pr_column_cache *base, const bool *is_needed)
{
    dense_cache *cache = (dense_cache *)base;
    const pr_index_list gathered = cache->gathered;
    int64_t inactive_count = 0;
    for (int64_t k = 0; k < gathered.count; k++)
        inactive_count += !is_needed[gathered.data[k]];
    if (inactive_count <=
        pr_max(base->x->cols / COLUMNS_PER_INACTIVE_COLUMN, MIN_INACTIVE_ELEMENTS / base->x->rows))
        return;
    cache->gathered.count = 0;
    for (int64_t k = 0; k < gathered.count; k++) {
        const int64_t j = gathered.data[k];
        if (is_needed[j] || k > gathered.count - inactive_count / 2) {
            pr_append(&cache->gathered, j);
        } else {
            cache->free_slots[cache->free_slot_count++] = (double *)cache->columns[j];
            cache->columns[j] = NULL;
        }
    }
}

/* The layout of a dense column does not depend on its use. */
static penreg_status record_access(pr_column_cache *cache, pr_index_list cols)
{
    (void)cache, (void)cols;
    return PENREG_OK;
}

static double dot(const pr_column_cache *cache, int64_t j, const double *v)
{
    return pr_blas_dot(cache->x->rows, get_column(cache, j), v);
}

static void axpy(const pr_column_cache *cache, int64_t j, double a, const double *weights,
                 double *y)
{
    const double *column = get_column(cache, j);
    if (weights) /* BLAS has no weighted axpy. */
        cache->exec->kernels->axpy(cache->x->rows, a, weights, column, y);
    else
        pr_blas_axpy(cache->x->rows, a, column, y);
}

static double abs_dot(const pr_column_cache *cache, int64_t j, const double *v)
{
    const double *column = get_column(cache, j);
    double sum = 0;
    for (int64_t i = 0; i < cache->x->rows; i++)
        sum += fabs(column[i] * v[i]);
    return sum;
}

static pr_weighted_sums compute_sums(const pr_column_cache *cache, int64_t j, const double *weights)
{
    return cache->exec->kernels->compute_sums(cache->x->rows, weights, get_column(cache, j), 0);
}

static void gemv_transposed_columns(void *context, int64_t first, int64_t end)
{
    const loop_arguments *args = context;
    const pr_column_panel panel =
        get_panel(args->cache, pr_slice_list(args->cols, first, end), 0, args->cache->x->rows);
    args->cache->exec->kernels->gemv_transposed(panel, args->input, args->out.data + first);
}

static void gemv_transposed(const pr_column_cache *cache, pr_index_list cols, const double *v,
                            double *out)
{
    loop_arguments args = {
        .cache = cache, .cols = cols, .input = v, .out = pr_make_view(out, cols.count, 1)};
    pr_run_ranges(cache->exec, cols.count, estimate_cost(cache, cols), gemv_transposed_columns,
                  &args);
}

static void gemv_rows(void *context, int64_t first, int64_t end)
{
    enum { CACHED_ROWS = 16384 }; /* 128 KiB of y stay in the L2 cache. */
    const loop_arguments *args = context;
    for (int64_t first_row = first; first_row < end; first_row += CACHED_ROWS) {
        const pr_column_panel panel =
            get_panel(args->cache, args->cols, first_row, pr_min(first_row + CACHED_ROWS, end));
        pr_fill(panel.length, 0, args->out.data + first_row);
        args->cache->exec->kernels->gemv(panel, args->input, args->out.data + first_row);
    }
}

static void gemv(const pr_column_cache *cache, pr_index_list cols, const double *a, double *y)
{
    loop_arguments args = {
        .cache = cache, .cols = cols, .input = a, .out = pr_make_view(y, cache->x->rows, 1)};
    pr_run_ranges(cache->exec, cache->x->rows, estimate_cost(cache, cols), gemv_rows, &args);
}

/* A few right columns, weighted if necessary, stay in cache while the left columns stream. */
static void add_gram_tile(const loop_arguments *args, pr_column_panel left, pr_column_panel right,
                          double *out)
{
    const pr_kernels *kernels = args->cache->exec->kernels;
    double tile[TILE_ROWS * TILE_COLS] __attribute__((aligned(PR_CACHE_LINE_BYTES)));
    const double *weighted[TILE_COLS];
    int32_t identity[TILE_COLS];
    if (args->input) {
        for (int k = 0; k < right.indices.count; k++) {
            kernels->scale(right.length, 1, args->input + right.first,
                           right.columns[right.indices.data[k]] + right.first, 0,
                           tile + (int64_t)k * TILE_ROWS);
            weighted[k] = tile + (int64_t)k * TILE_ROWS;
            identity[k] = k;
        }
        right = (pr_column_panel){weighted, {identity, right.indices.count}, 0, right.length};
    }
    kernels->add_gram_block(left, right, out, args->out.stride);
}

static void compute_gram_rows(void *context, int64_t first, int64_t end)
{
    const loop_arguments *args = context;
    const int64_t n = args->cache->x->rows;
    for (int64_t r = 0; r < args->cols.count; r++)
        pr_fill(end - first, 0, pr_get_column(args->out, r) + first);
    for (int64_t first_row = 0; first_row < n; first_row += TILE_ROWS) {
        const int64_t end_row = pr_min(first_row + TILE_ROWS, n);
        for (int64_t l = first; l < end; l += LEFT_COLS) {
            const pr_index_list left = pr_slice_list(args->left, l, pr_min(l + LEFT_COLS, end));
            for (int64_t r = 0; r < args->cols.count; r += TILE_COLS) {
                const pr_index_list right =
                    pr_slice_list(args->cols, r, pr_min(r + TILE_COLS, args->cols.count));
                add_gram_tile(args, get_panel(args->cache, left, first_row, end_row),
                              get_panel(args->cache, right, first_row, end_row),
                              pr_get_column(args->out, r) + l);
            }
        }
    }
}

static void compute_gram_block(const pr_column_cache *cache, pr_index_list left,
                               pr_index_list right, const double *weights, pr_matrix_view out)
{
    loop_arguments args = {
        .cache = cache, .cols = right, .left = left, .input = weights, .out = out};
    const double passes = 1 + (double)right.count / cache->gram_speedup;
    pr_run_ranges(cache->exec, left.count, passes * estimate_cost(cache, left), compute_gram_rows,
                  &args);
}

static const pr_column_cache_ops OPERATIONS = {
    .load_columns = load_columns,
    .evict_columns = evict_columns,
    .record_access = record_access,
    .dot = dot,
    .axpy = axpy,
    .abs_dot = abs_dot,
    .gemv_transposed = gemv_transposed,
    .gemv = gemv,
    .compute_gram_block = compute_gram_block,
    .compute_sums = compute_sums,
    .estimate_cost = estimate_cost,
};

penreg_status pr_create_dense_cache(const pr_column_cache *base, pr_column_cache **out)
{
    const int64_t cols = base->x->cols;
    dense_cache *cache = PR_ALLOC(base->arena, dense_cache, 1);
    const dense_cache initial = {.base = *base,
                                 .columns = PR_ALLOC_ZEROS(base->arena, const double *, cols),
                                 .gathered = pr_allocate_list(base->arena, cols),
                                 .free_slots = PR_ALLOC(base->arena, double *, cols)};
    PR_TRY(base->arena->status);
    *cache = initial;
    cache->base.ops = &OPERATIONS;
    cache->base.gram_speedup = PR_BLAS3_SPEEDUP;
    *out = &cache->base;
    return PENREG_OK;
}
