#include "matrix/mean_variance.h"

enum { LARGE_WEIGHT_RATIO = 1024 };

/* The weight of the rows where x != value, or the total weight once one such row is within a factor
 * LARGE_WEIGHT_RATIO of the largest weight. That ends the scan of an ordinary column after a few
 * rows. */
static pr_mode bound_other_weight(const pr_row_weights *row_weights, int64_t n, const double *x,
                                  double value, double max_deviation)
{
    if (max_deviation == 0) return (pr_mode){value, 0};
    if (!row_weights->weights) return (pr_mode){value, row_weights->weight_sum};
    const double large_weight =
        row_weights->weights[row_weights->max_weight_row] / LARGE_WEIGHT_RATIO;
    double other_weight = 0;
    for (int64_t i = 0; i < n; i++) {
        if (x[i] == value) continue;
        if (row_weights->weights[i] >= large_weight)
            return (pr_mode){value, row_weights->weight_sum};
        other_weight += row_weights->weights[i];
    }
    return (pr_mode){value, other_weight};
}

pr_column_stats pr_compute_mean(const pr_kernels *kernels, const pr_row_weights *row_weights,
                                int64_t n, const double *x)
{
    const double pivot = x[row_weights->max_weight_row];
    const pr_weighted_sums sums = kernels->compute_sums(n, row_weights->weights, x, pivot);
    const pr_column_stats stats = {pr_add_exactly(pivot, sums.sum / row_weights->weight_sum), 0,
                                   sums.max_abs,
                                   bound_other_weight(row_weights, n, x, pivot, sums.max_abs)};
    if (pr_is_constant(stats.mode, row_weights->weight_sum) && pr_stats_are_in_safe_range(&stats))
        return (pr_column_stats){{pivot, 0}, 0, 0, stats.mode};
    return stats;
}

pr_column_stats pr_compute_mean_variance(const pr_kernels *kernels,
                                         const pr_row_weights *row_weights, int64_t n,
                                         const double *x, bool is_centered)
{
    pr_column_stats stats =
        is_centered ? pr_compute_mean(kernels, row_weights, n, x) : (pr_column_stats){0};
    const pr_double_double mean = stats.mean;
    const pr_weighted_sums sums = kernels->compute_sums(n, row_weights->weights, x, mean.high);
    stats.sum_squares =
        pr_max_double(0, sums.sum_squares - row_weights->weight_sum * mean.low * mean.low);
    stats.max_abs = sums.max_abs;
    if (!is_centered) stats.mode = bound_other_weight(row_weights, n, x, 0, sums.max_abs);
    return stats;
}

pr_column_stats pr_compute_sparse_mean_variance(const pr_data *data, const pr_exec_context *exec,
                                                int64_t j, bool is_centered, double *buffer)
{
    const pr_row_weights *row_weights = &data->row_weights;
    const pr_sparse_vector column = pr_get_sparse_vector(&data->x->sparse, j);
    double stored_weight = 0;
    double sum = 0;
    double sum_squares = 0;
    double max_abs = 0;
    pr_mode mode = {0, 0};
    for (int64_t e = 0; e < column.count; e++) {
        const double w = pr_get_weight(row_weights->weights, column.indices[e]);
        stored_weight += w;
        mode.other_weight += column.values[e] != 0 ? w : 0;
        sum += w * column.values[e];
        sum_squares += w * column.values[e] * column.values[e];
        max_abs = pr_max_double(max_abs, w > 0 ? fabs(column.values[e]) : 0);
    }
    if (!is_centered) return (pr_column_stats){{0, 0}, sum_squares, max_abs, mode};
    const double mean = sum / row_weights->weight_sum;
    if (stored_weight <= PR_MAX_STORED_WEIGHT_FRACTION * row_weights->weight_sum)
        return (pr_column_stats){{mean, 0}, sum_squares - sum * mean, max_abs, mode};
    const int64_t n = data->x->rows;
    pr_read_block(data->x, exec, pr_make_range(n), (pr_index_view){NULL, j, 1},
                  pr_make_view(buffer, n, 1));
    return pr_compute_mean_variance(exec->kernels, row_weights, n, buffer, true);
}

penreg_status pr_compute_scale(const pr_column_stats *stats, double weight, const char *name,
                               int64_t j, double *out)
{
    const double rounding_error = PR_RELATIVE_ROUNDING * fabs(stats->mean.high);
    *out = 0;
    PR_REQUIRE(stats->sum_squares <= PR_MAX_SUM_SQUARES, PENREG_ERR_DATA,
               "the weighted squares of column %" PRId64 " of %s overflow", j, name);
    if (stats->max_abs <= rounding_error || pr_is_constant(stats->mode, weight)) return PENREG_OK;
    PR_REQUIRE(stats->max_abs >= PR_MIN_SCALE, PENREG_ERR_DATA,
               "column %" PRId64 " of %s varies by only %g; the minimum magnitude is %g", j, name,
               stats->max_abs, PR_MIN_SCALE);
    PR_REQUIRE(stats->sum_squares >= PR_MIN_SUM_SQUARES * pr_max_double(1, weight), PENREG_ERR_DATA,
               "the weighted squares of column %" PRId64 " of %s underflow", j, name);
    const double scale = sqrt(stats->sum_squares / weight);
    *out = scale > rounding_error ? scale : 0;
    return PENREG_OK;
}
