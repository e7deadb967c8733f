/* Sufficient statistics: the weight of the rows, and the means and centered products of X and y. */
#ifndef PR_MOMENTS_H
#define PR_MOMENTS_H

#include "matrix/mean_variance.h"

struct penreg_moments {
    pr_arena arena;
    int64_t cols, targets;
    int64_t rows; /* The rows with positive weight. */
    double weight;
    bool has_offset; /* Whether an offset was subtracted from y in some of those rows. */
    const penreg_metadata *metadata; /* NULL unless loaded. */
    pr_double_double *mean;          /* Of each column, then each target. */
    double *max_abs;                 /* Likewise. */
    pr_mode *mode;                   /* Likewise. */
    /* The products are stored in one array of pr_count_moment_products() values, in this order. */
    pr_matrix_view gram;  /* cols x cols: the lower triangle, and zeros above it. */
    pr_matrix_view cross; /* cols x targets */
    double *sum_squares;  /* Of each target. */
};

static inline int64_t pr_count_moment_products(int64_t cols, int64_t targets)
{
    return cols * (cols + targets) + targets;
}

penreg_status pr_moments_create(int64_t cols, int64_t targets, penreg_moments **out);
void pr_moments_free(penreg_moments *moments);
PR_DEFINE_FREE_ON_ERROR(pr_moments_free_on_error, penreg_moments, pr_moments_free)
void pr_moments_clear(penreg_moments *moments);

/* The statistics of column j, or of target j - cols, about the mean or else about zero. */
pr_column_stats pr_moments_get_column_stats(const penreg_moments *moments, int64_t j,
                                            bool is_centered);

/* Fails, and changes nothing, if the sums would overflow. `other` may be `moments`. */
penreg_status pr_moments_merge(penreg_moments *moments, const penreg_moments *other,
                               const pr_kernels *kernels);

/* Merge the mean, max_abs and mode of more rows into column j. Returns the difference of the two
 * means times sqrt(W_a W_b / (W_a + W_b)). */
double pr_moments_merge_column_mean(penreg_moments *moments, int64_t j,
                                    const pr_column_stats *added, double weight);

/* Make each column and target that varies only in rows of negligible weight exactly constant. No
 * later operation raises those rows' fraction of the weight, so nothing is lost. */
void pr_moments_flush_negligible(penreg_moments *moments);

/* Set the mode of column j from its mean and max_abs, where the rows are not available. */
void pr_moments_infer_mode(penreg_moments *moments, int64_t j);

/* The moments of the rows with positive weight. Validates the values that it reads. */
penreg_status pr_compute_moments(const pr_data *data, const pr_exec_context *exec,
                                 penreg_moments **out);

/* The compute_moments operations of the two formats. */
penreg_status pr_compute_dense_moments(const pr_data *data, const pr_exec_context *exec,
                                       penreg_moments **out);
penreg_status pr_compute_sparse_moments(const pr_data *data, const pr_exec_context *exec,
                                        penreg_moments **out);

#endif
