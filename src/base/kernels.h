/* The inner loops. kernels/kernel_set.c is compiled once for each instruction set. Weights may be
 * NULL. */
#ifndef PR_KERNELS_H
#define PR_KERNELS_H

#include "base/matrix_view.h"
#include "penreg.h"

/* Rows [first, first + length) of the columns that `indices` selects. */
typedef struct pr_column_panel {
    const double *const *columns;
    pr_index_list indices;
    int64_t first, length;
} pr_column_panel;

enum { PR_SLICE_WIDTH = 8 };

/* Sparse segments, interleaved: entry e of lane k of slice s is at starts[s] + e PR_SLICE_WIDTH +
 * k. */
typedef struct pr_sell_slices {
    int64_t count;
    int64_t *starts;
    int32_t *indices;
    double *values;
} pr_sell_slices;

/* The indices data[0 .. count), or the range [first, first + count) if data is NULL. */
typedef struct pr_index_view {
    const int32_t *data;
    int64_t first, count;
} pr_index_view;

static inline int64_t pr_get_index(pr_index_view view, int64_t k)
{
    return view.data ? view.data[k] : view.first + k;
}

static inline pr_index_view pr_slice_indices(pr_index_view view, int64_t first, int64_t count)
{
    return (pr_index_view){view.data ? view.data + first : NULL, view.first + first, count};
}

static inline pr_index_view pr_view_list(pr_index_list list)
{
    return (pr_index_view){list.data, 0, list.count};
}

/* A dense array in the user's type and layout. */
typedef struct pr_array {
    const void *values;
    penreg_type type;
    int64_t row_step, col_step;
} pr_array;

/* For d = x - origin: the sums of w d and w d^2, and the maximum |d| where w > 0. */
typedef struct pr_weighted_sums {
    double sum, sum_squares, max_abs;
} pr_weighted_sums;

/* The rows of a likelihood at a linear predictor eta, with mean mu and variance v. */
typedef struct pr_likelihood_rows {
    int64_t count;
    const double *eta, *y, *weights;
    double *residual; /* Receives w (y - mu). */
    double *variance; /* Receives w v. */
} pr_likelihood_rows;

typedef struct pr_likelihood_sums {
    double loss;               /* The negative log-likelihood, less its terms in y alone. */
    double residual, variance; /* The sums of the two outputs. */
    double pearson;            /* The sum of w (y - mu)^2 / v. */
    double magnitude;          /* The sum of w (|y - mu| + v (1 + |eta|))^2, for rounding errors. */
} pr_likelihood_sums;

typedef pr_likelihood_sums (*pr_likelihood_kernel)(const pr_likelihood_rows *rows);

/* For the quantization x - origin = step codes + e. */
typedef struct pr_quantization_params {
    double step;
    double error_norm, norm; /* The norms of e and of step codes. */
} pr_quantization_params;

/* Each bound becomes alpha bound + increment weight. */
typedef struct pr_bound_update {
    double alpha, increment;
    const double *weights;
    double threshold;
} pr_bound_update;

enum {
    PR_QUANTIZED_PADDING = 32,       /* Quantized vectors are zero-padded to a multiple of this. */
    PR_MAX_QUANTIZED_RESIDUAL = 2047 /* The maximum magnitude in a quantized residual. */
};

typedef struct pr_kernels {
    double (*dot)(int64_t n, const double *x, const double *y);
    /* y += a w x */
    void (*axpy)(int64_t n, double a, const double *weights, const double *x, double *y);
    /* out = a w (x - origin); out may be x. */
    void (*scale)(int64_t n, double a, const double *weights, const double *x, double origin,
                  double *out);
    /* out = x / (d + shift) */
    void (*divide)(int64_t n, const double *x, const double *d, double shift, double *out);
    /* (x, y) = (c x + s y, c y - s x) */
    void (*rotate)(int64_t n, double c, double s, double *x, double *y);
    pr_weighted_sums (*compute_sums)(int64_t n, const double *weights, const double *x,
                                     double origin);

    /* out = S' v and y += S a for a panel S; v and y start at the panel's first row. */
    void (*gemv_transposed)(pr_column_panel panel, const double *v, double *out);
    void (*gemv)(pr_column_panel panel, const double *a, double *y);
    /* out += L' R for two panels of equal length. R must be narrow enough to stay in cache. */
    void (*add_gram_block)(pr_column_panel left, pr_column_panel right, double *out,
                           int64_t stride);

    /* x = l^-1 x and x = l'^-1 x, for a lower triangle l. */
    void (*solve_forward)(pr_matrix_view l, pr_matrix_view x);
    void (*solve_backward)(pr_matrix_view l, double *x);

    /* The product of v with each lane of the slices from first to end. */
    void (*sell_gemv)(const pr_sell_slices *slices, int64_t first, int64_t end, const double *v,
                      double *out);

    /* Copy a block of an array into column-major doubles. */
    void (*read_block)(const pr_array *array, pr_index_view rows, pr_index_view cols, double *out,
                       int64_t stride);

    /* Round (x - origin) / step where the weight is positive, and write 0 elsewhere. */
    pr_quantization_params (*quantize)(int64_t n, const double *weights, const double *x,
                                       double origin, double step, int8_t *out);
    /* The dot products of v with columns `cols` of a padded n-row array. */
    void (*quantized_gemv_transposed)(int64_t n, const int8_t *columns, pr_index_list cols,
                                      const int16_t *v, double *out);

    /* Update bounds[first .. end), and append the indices of those at or above the threshold. */
    void (*update_bounds)(const pr_bound_update *update, int64_t first, int64_t end, double *bounds,
                          pr_index_list *out);

    pr_likelihood_kernel evaluate_binomial, evaluate_poisson;
} pr_kernels;

extern const pr_kernels pr_kernels_portable, pr_kernels_avx2, pr_kernels_avx512;

/* The values of PENREG_OPT_KERNELS. */
enum { PR_KERNELS_BEST, PR_KERNELS_PORTABLE, PR_KERNELS_AVX2, PR_KERNELS_AVX512 };

/* The best set that the CPU supports, up to `level`. */
const pr_kernels *pr_select_kernels(int level);

#endif
