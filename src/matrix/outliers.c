#include "matrix/outliers.h"

#include "base/index_list.h"

enum {
    MAX_SAMPLE_SIZE = 256, /* Enough for the order of magnitude of a quantile. */
    COST_PER_ROW = 10      /* One gather and two scalar passes. */
};

/* The typical size is this quantile, so that most of a column may be outliers. */
static const double TYPICAL_QUANTILE = 0.1;

/* A quantile of evenly spaced values. */
static double estimate_quantile(int64_t count, const double *values, double quantile)
{
    pr_sort_entry sample[MAX_SAMPLE_SIZE];
    const int64_t size = pr_min(count, MAX_SAMPLE_SIZE);
    for (int64_t k = 0; k < size; k++)
        sample[k] = (pr_sort_entry){values[k * count / size], k};
    pr_sort_descending(sample, size);
    return sample[size - 1 - (int64_t)(quantile * (double)size)].key;
}

static double compute_outlier_ratio(int64_t rows, const double *column, double center,
                                    double *workspace)
{
    int64_t count = 0;
    double max_abs = 0;
    for (int64_t k = 0; k < rows; k++) {
        workspace[count] = fabs(column[k] - center);
        max_abs = pr_max_double(max_abs, workspace[count]);
        count += column[k] != center;
    }
    return count > 0 ? max_abs / estimate_quantile(count, workspace, TYPICAL_QUANTILE) : 1;
}

penreg_status pr_measure_outlier_ratio(const pr_data *data, const pr_exec_context *exec,
                                       pr_index_list cols, double *out)
{
    const int64_t rows = data->row_weights.rows.count;
    pr_arena arena = {0};
    const pr_matrix_view column = pr_allocate_matrix(&arena, rows, 1);
    double *workspace = PR_ALLOC(&arena, double, rows);
    penreg_status status = arena.status;
    *out = 1;
    for (int64_t k = 0; k < cols.count && !status; k++) {
        pr_read_block(data->x, exec, data->row_weights.rows, (pr_index_view){NULL, cols.data[k], 1},
                      column);
        const double median = estimate_quantile(rows, column.data, 0.5);
        *out = pr_max_double(*out, compute_outlier_ratio(rows, column.data, 0, workspace));
        *out = pr_max_double(*out, compute_outlier_ratio(rows, column.data, median, workspace));
        status = pr_report_progress(exec, 0, COST_PER_ROW * (double)rows);
    }
    return pr_destroy_and_return(&arena, status);
}
