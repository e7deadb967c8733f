/* The column cache of a sparse matrix. Columns are used in place, except that one with a large
 * mean, which is nearly dense, is replaced by a dense, centered copy. */
#include "matrix/column_cache.h"
#include "matrix/sparse_column_set.h"

typedef struct sparse_cache {
    pr_column_cache base;
    pr_sparse_column_set columns;
    double *zeros; /* A workspace with one entry per row, which is zero between operations. */
} sparse_cache;

_Static_assert(offsetof(sparse_cache, base) == 0, "the operations cast from the base");

static const pr_sparse_column_set *get_column_set(const pr_column_cache *cache)
{
    return &((const sparse_cache *)cache)->columns;
}

static pr_sparse_vector get_column(const pr_column_cache *cache, int64_t j)
{
    return get_column_set(cache)->vectors[j];
}

static double estimate_cost(const pr_column_cache *cache, pr_index_list cols)
{
    return pr_column_set_estimate_cost(get_column_set(cache), cols);
}

static penreg_status record_access(pr_column_cache *cache, pr_index_list cols)
{
    return pr_column_set_record_access(&((sparse_cache *)cache)->columns, cols);
}

static penreg_status load_columns(pr_column_cache *cache, pr_index_list cols)
{
    (void)cache, (void)cols;
    return PENREG_OK;
}

static void evict_columns(pr_column_cache *cache, const bool *is_needed)
{
    (void)cache, (void)is_needed;
}

static double dot(const pr_column_cache *cache, int64_t j, const double *v)
{
    return pr_sparse_dot(get_column(cache, j), v);
}

static void axpy(const pr_column_cache *cache, int64_t j, double a, const double *weights,
                 double *y)
{
    pr_sparse_axpy(get_column(cache, j), a, weights, y);
}

static double abs_dot(const pr_column_cache *cache, int64_t j, const double *v)
{
    const pr_sparse_vector column = get_column(cache, j);
    double sum = 0;
    for (int64_t e = 0; e < column.count; e++)
        sum += fabs(column.values[e] * v[column.indices[e]]);
    return sum;
}

static pr_weighted_sums compute_sums(const pr_column_cache *cache, int64_t j, const double *weights)
{
    const pr_sparse_vector column = get_column(cache, j);
    pr_weighted_sums sums = {0, 0, 0};
    for (int64_t e = 0; e < column.count; e++) {
        const double weighted = pr_get_weight(weights, column.indices[e]) * column.values[e];
        sums.sum += weighted;
        sums.sum_squares += weighted * column.values[e];
    }
    return sums;
}

static void gemv_transposed(const pr_column_cache *cache, pr_index_list cols, const double *v,
                            double *out)
{
    pr_column_set_gemv_transposed(get_column_set(cache), cols, v, out);
}

static void gemv(const pr_column_cache *cache, pr_index_list cols, const double *a, double *y)
{
    pr_column_set_gemv(get_column_set(cache), cols, a, y);
}

static void compute_gram_block(const pr_column_cache *cache, pr_index_list left,
                               pr_index_list right, const double *weights, pr_matrix_view out)
{
    const sparse_cache *self = (const sparse_cache *)cache;
    for (int64_t r = 0; r < right.count; r++) {
        const pr_sparse_vector column = get_column(cache, right.data[r]);
        pr_sparse_axpy(column, 1, weights, self->zeros);
        gemv_transposed(cache, left, self->zeros, pr_get_column(out, r));
        for (int64_t e = 0; e < column.count; e++)
            self->zeros[column.indices[e]] = 0;
    }
}

static penreg_status init_columns(const pr_column_cache *base, pr_sparse_vector *column)
{
    const int64_t n = base->x->rows;
    pr_index_list all_rows = {NULL, 0};
    for (int64_t j = 0; j < base->x->cols; j++) {
        column[j] = pr_get_sparse_vector(&base->x->sparse, j);
        const double shift = pr_get_cache_shift(base, j);
        if (shift == 0 || base->scales->scale[j] == 0) continue;
        all_rows = all_rows.data ? all_rows : pr_allocate_list(base->arena, n);
        double *values = PR_ALLOC(base->arena, double, n);
        PR_TRY(base->arena->status);
        while (all_rows.count < n)
            pr_append(&all_rows, all_rows.count);
        pr_fill(n, -shift, values);
        pr_sparse_axpy(column[j], 1, NULL, values);
        column[j] = (pr_sparse_vector){all_rows.data, values, n};
    }
    return PENREG_OK;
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

penreg_status pr_create_sparse_cache(const pr_column_cache *base, pr_column_cache **out)
{
    const pr_matrix *x = base->x;
    sparse_cache *cache = PR_ALLOC(base->arena, sparse_cache, 1);
    pr_sparse_vector *column = PR_ALLOC(base->arena, pr_sparse_vector, x->cols);
    const sparse_cache initial = {.base = *base,
                                  .columns = {.arena = base->arena,
                                              .exec = base->exec,
                                              .vectors = column,
                                              .rows = x->rows,
                                              .count = x->cols},
                                  .zeros = PR_ALLOC_ZEROS(base->arena, double, x->rows)};
    PR_TRY(base->arena->status);
    *cache = initial;
    cache->base.ops = &OPERATIONS;
    cache->base.gram_speedup = 1;
    *out = &cache->base;
    return init_columns(base, column);
}
