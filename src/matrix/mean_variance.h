/* The mean and the variance of one weighted column. */
#ifndef PR_MEAN_VARIANCE_H
#define PR_MEAN_VARIANCE_H

#include "matrix/matrix.h"

/* high + low, where low is the rounding error of high. This keeps differences between large means
 * accurate. */
typedef struct pr_double_double {
    double high, low;
} pr_double_double;

/* The only value that can hold nearly all of a column's weight, and an upper bound on the weight of
 * the rows with other values. Variance and maximum deviation cannot replace it: a decayed outlier
 * in a column that still varies has the same ratio of the two as a decayed indicator. */
typedef struct pr_mode {
    double value, other_weight;
} pr_mode;

/* Whether a column of total weight `weight` varies only in rows of negligible weight, if at all. */
static inline bool pr_is_constant(pr_mode mode, double weight)
{
    return mode.other_weight <= PR_NEGLIGIBLE_WEIGHT_FRACTION * weight;
}

typedef struct pr_column_stats {
    pr_double_double mean;
    double sum_squares; /* The weighted sum of the squared deviations from the mean. */
    double max_abs;     /* The largest deviation, within a factor of 2. */
    pr_mode mode;       /* In uncentered statistics, its value is zero. */
} pr_column_stats;

/* The cost of a column's statistics, in passes: the mean, the variance and a scaled copy. */
enum { PR_STATS_PASS_COUNT = 3 };

/* Knuth's error-free sum. */
static inline pr_double_double pr_add_exactly(double a, double b)
{
    const double high = a + b;
    const double b_rounded = high - a;
    return (pr_double_double){high, (a - (high - b_rounded)) + (b - b_rounded)};
}

static inline double pr_subtract_means(pr_double_double a, pr_double_double b)
{
    return (a.high - b.high) + (a.low - b.low);
}

/* Whether x - mean must be formed first, because x'x - W mean^2 would lose a digit or more. */
static inline bool pr_has_large_mean(double mean, double variance)
{
    return mean * mean > PR_MAX_SQUARED_MEAN_RATIO * variance;
}

/* Whether the statistics rule out an invalid value and an overflow. */
static inline bool pr_stats_are_in_safe_range(const pr_column_stats *stats)
{
    return fabs(stats->mean.high) + 2 * stats->max_abs <= PR_MAX_MAGNITUDE &&
           stats->sum_squares <= DBL_MAX;
}

/* The mean, max_abs and mode of x at all n rows. Where pr_is_constant() holds, the mean is exactly
 * the mode's value and max_abs is 0. */
pr_column_stats pr_compute_mean(const pr_kernels *kernels, const pr_row_weights *row_weights,
                                int64_t n, const double *x);

/* All statistics, about the mean if is_centered and otherwise about zero. */
pr_column_stats pr_compute_mean_variance(const pr_kernels *kernels,
                                         const pr_row_weights *row_weights, int64_t n,
                                         const double *x, bool is_centered);

/* The same for a column of a sparse X. `buffer` needs one entry per row. */
pr_column_stats pr_compute_sparse_mean_variance(const pr_data *data, const pr_exec_context *exec,
                                                int64_t j, bool is_centered, double *buffer);

/* The standard deviation (or, about zero, the root mean square), and 0 for a column that is
 * constant up to rounding or to rows of negligible weight. Fails if the sums have overflowed or
 * underflowed. */
penreg_status pr_compute_scale(const pr_column_stats *stats, double weight, const char *name,
                               int64_t j, double *out);

#endif
