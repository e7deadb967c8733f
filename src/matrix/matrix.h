/* The matrix interface: X in any storage format, and the weighted rows that a fit uses. */
#ifndef PR_MATRIX_H
#define PR_MATRIX_H

#include <assert.h>

#include "base/blas.h"
#include "base/exec_context.h"
#include "base/tolerances.h"
#include "matrix/sparse.h"

typedef struct pr_matrix {
    const struct pr_matrix_ops *ops;
    int64_t rows, cols;
    bool is_contiguous_f64; /* The columns of `dense` can be used in place, by BLAS too. */
    union {                 /* The storage of each format. */
        pr_array dense;
        struct {
            const pr_sparse_input *sparse_input;
            pr_sparse sparse; /* Canonical CSC; set by pr_prepare_matrix(). */
        };
    };
} pr_matrix;

/* Row weights. A fold is represented by zero weights on its held-out rows. */
typedef struct pr_row_weights {
    pr_index_view rows;    /* The rows with positive weight, ascending. */
    const double *weights; /* For every row of X, or NULL for ones. */
    double weight_sum;
    int64_t max_weight_row; /* A row with the maximum weight. */
} pr_row_weights;

typedef struct pr_data {
    const pr_matrix *x;
    const double *y; /* rows x targets */
    int64_t targets;
    const double *offset;
    pr_row_weights row_weights;
} pr_data;

/* Borrows the weights, which may all be zero. */
penreg_status pr_init_row_weights(pr_arena *arena, const double *weights, int64_t rows,
                                  pr_row_weights *out);

static inline pr_index_view pr_make_range(int64_t count)
{
    return (pr_index_view){NULL, 0, count};
}

static inline const double *pr_get_f64_column(const pr_matrix *x, int64_t j)
{
    assert(x->is_contiguous_f64);
    return (const double *)x->dense.values + j * x->dense.col_step;
}

/* What the choice of a method needs to know of a storage format. Costs are in multiply-adds. */
typedef struct pr_matrix_traits {
    double stored_entries;
    double pass_cost; /* Of one product with all of X. */
    double gram_cost; /* Of forming X'X. */
    /* Reading a block as doubles costs about as much as a pass over it, so BLAS-3 applies. */
    bool has_dense_blocks;
    bool supports_quantization; /* pr_compute_column_stats() can make a quantized copy. */
    bool supports_sparse_gram;  /* pr_compute_sparse_products() applies. */
} pr_matrix_traits;

/* out = (X[rows, cols] - centers) b. The centers are indexed by column, and may be NULL. */
typedef struct pr_multiplication {
    const pr_matrix *x;
    pr_index_view rows, cols;
    const double *centers;
    pr_matrix_view b, out;
} pr_multiplication;

struct pr_column_cache;
struct pr_stats_pass;

/* Every format implements every operation. Callers use the pr_ function named in each comment. */
typedef struct pr_matrix_ops {
    /* pr_prepare_matrix() */
    penreg_status (*prepare)(pr_arena *arena, pr_matrix *x);
    /* pr_get_matrix_traits() */
    pr_matrix_traits (*get_traits)(const pr_matrix *x);
    /* pr_read_block() */
    void (*read_block)(const pr_matrix *x, const pr_exec_context *exec, pr_index_view rows,
                       pr_index_view cols, pr_matrix_view out);
    /* pr_check_values() */
    penreg_status (*check_values)(const pr_matrix *x, const pr_exec_context *exec,
                                  pr_index_view rows, pr_index_view cols);
    /* pr_multiply(), for a product with no empty dimension. */
    penreg_status (*multiply)(const pr_multiplication *m, const pr_exec_context *exec);
    /* pr_compute_column_stats(), for one range of columns. Several ranges may run concurrently. */
    penreg_status (*compute_column_stats)(pr_arena *workspace, const struct pr_stats_pass *pass,
                                          const pr_exec_context *exec, pr_index_view cols);
    /* pr_compute_moments(). The caller frees *out after a failure. */
    penreg_status (*compute_moments)(const pr_data *data, const pr_exec_context *exec,
                                     penreg_moments **out);
    /* pr_create_column_cache() */
    penreg_status (*create_cache)(const struct pr_column_cache *base, struct pr_column_cache **out);
} pr_matrix_ops;

/* Validate the structure of a matrix that describes the user's arrays, and convert it for one call.
 * This precedes all other operations on it, and may change its format. */
static inline penreg_status pr_prepare_matrix(pr_arena *arena, pr_matrix *x)
{
    return x->ops->prepare(arena, x);
}

static inline pr_matrix_traits pr_get_matrix_traits(const pr_matrix *x)
{
    return x->ops->get_traits(x);
}

/* The cost of one pass over all of X. */
static inline double pr_estimate_pass_cost(const pr_matrix *x)
{
    return pr_get_matrix_traits(x).pass_cost;
}

/* How many columns of this many rows make a panel that stays in the cache. */
int64_t pr_get_panel_width(int64_t rows);

/* Copy a block of X. The rows ascend. */
static inline void pr_read_block(const pr_matrix *x, const pr_exec_context *exec,
                                 pr_index_view rows, pr_index_view cols, pr_matrix_view out)
{
    x->ops->read_block(x, exec, rows, cols, out);
}

/* A read-only block of X: in place if possible, or else copied to `buffer`. */
pr_matrix_view pr_view_block(const pr_matrix *x, const pr_exec_context *exec, pr_index_view rows,
                             pr_index_view cols, pr_matrix_view buffer);

/* One target minus the offset, at the given rows. */
void pr_read_response(const pr_data *data, int64_t target, pr_index_view rows, double *out);

static inline bool pr_is_in_safe_range(double value)
{
    return fabs(value) <= PR_MAX_MAGNITUDE;
}

/* Always fails, with a message that says why `value` is invalid. `column` is -1 for a vector. */
penreg_status pr_report_invalid_value(double value, const char *name, int64_t row, int64_t column);

/* Report the first invalid value in a block. This is slow, so a pass over X calls it only after its
 * sums have left the safe range. */
static inline penreg_status pr_check_values(const pr_matrix *x, const pr_exec_context *exec,
                                            pr_index_view rows, pr_index_view cols)
{
    return x->ops->check_values(x, exec, rows, cols);
}

penreg_status pr_multiply(const pr_multiplication *m, const pr_exec_context *exec);

/* For implementations of `multiply`: split the rows into at least min_chunk_count chunks, and one
 * per thread, and call multiply_rows on each. */
typedef penreg_status (*pr_multiply_rows)(pr_arena *workspace, const pr_multiplication *m,
                                          const pr_exec_context *exec);
penreg_status pr_multiply_in_chunks(const pr_multiplication *m, const pr_exec_context *exec,
                                    int64_t min_chunk_count, pr_multiply_rows multiply_rows);

#endif
