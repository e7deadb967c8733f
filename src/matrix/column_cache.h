/* The columns that a solver uses, as doubles that need no further decoding. Column j is stored as
 * s_j = x_j - shift_j, where the shift is either zero or the column's center. Each format
 * implements every operation; one call covers a whole column or a list of them. */
#ifndef PR_COLUMN_CACHE_H
#define PR_COLUMN_CACHE_H

#include "matrix/column_stats.h"

typedef struct pr_column_cache pr_column_cache;

/* All but load_columns and evict_columns require loaded columns. An array that accompanies a list
 * is in the order of that list. */
typedef struct pr_column_cache_ops {
    /* Columns that are loaded already cost nothing. */
    penreg_status (*load_columns)(pr_column_cache *cache, pr_index_list cols);
    /* Allow the memory of the columns that are not needed to be reused. */
    void (*evict_columns)(pr_column_cache *cache, const bool *is_needed);
    /* Record one more iteration on these columns, so that the cache can optimize their layout. */
    penreg_status (*record_access)(pr_column_cache *cache, pr_index_list cols);
    /* s_j'v, and y += a w s_j */
    double (*dot)(const pr_column_cache *cache, int64_t j, const double *v);
    void (*axpy)(const pr_column_cache *cache, int64_t j, double a, const double *weights,
                 double *y);
    /* |s_j|'|v|, the scale of the rounding error of dot(). */
    double (*abs_dot)(const pr_column_cache *cache, int64_t j, const double *v);
    /* out = S'v, and y = S a */
    void (*gemv_transposed)(const pr_column_cache *cache, pr_index_list cols, const double *v,
                            double *out);
    void (*gemv)(const pr_column_cache *cache, pr_index_list cols, const double *a, double *y);
    /* out = S_left' diag(w) S_right */
    void (*compute_gram_block)(const pr_column_cache *cache, pr_index_list left,
                               pr_index_list right, const double *weights, pr_matrix_view out);
    pr_weighted_sums (*compute_sums)(const pr_column_cache *cache, int64_t j,
                                     const double *weights);
    /* The cost of gemv_transposed() or gemv(). */
    double (*estimate_cost)(const pr_column_cache *cache, pr_index_list cols);
} pr_column_cache_ops;

struct pr_column_cache {
    const pr_column_cache_ops *ops;
    const pr_matrix *x;
    const pr_scales *scales;
    const pr_exec_context *exec;
    pr_arena *arena;
    double gram_speedup; /* The speed of compute_gram_block() relative to gemv_transposed(). */
};

/* The create_cache operations of the two formats. */
penreg_status pr_create_dense_cache(const pr_column_cache *base, pr_column_cache **out);
penreg_status pr_create_sparse_cache(const pr_column_cache *base, pr_column_cache **out);

/* The caller sets x, scales, exec and arena in `base`. */
static inline penreg_status pr_create_column_cache(const pr_column_cache *base,
                                                   pr_column_cache **out)
{
    return base->x->ops->create_cache(base, out);
}

static inline double pr_get_cache_shift(const pr_column_cache *cache, int64_t j)
{
    const double center = cache->scales->center[j].high;
    return pr_has_large_mean(center, pr_square(cache->scales->scale[j])) ? center : 0;
}

#endif
