#include "matrix/matrix.h"

#include <stdio.h>

#include "base/tuning.h"

penreg_status pr_init_row_weights(pr_arena *arena, const double *weights, int64_t rows,
                                  pr_row_weights *out)
{
    *out = (pr_row_weights){.rows = pr_make_range(rows), .weight_sum = (double)rows};
    if (!weights) return PENREG_OK;
    pr_index_list positive_rows = pr_allocate_list(arena, rows);
    PR_TRY(arena->status);
    long double sum = 0;
    for (int64_t i = 0; i < rows; i++) {
        if (weights[i] > 0) pr_append(&positive_rows, i);
        if (weights[i] > weights[out->max_weight_row]) out->max_weight_row = i;
        sum += weights[i];
    }
    out->weights = weights;
    out->weight_sum = (double)sum;
    if (positive_rows.count < rows) out->rows = pr_view_list(positive_rows);
    return PENREG_OK;
}

int64_t pr_get_panel_width(int64_t rows)
{
    enum { PANEL_ELEMENTS = 1 << 16 }; /* 512 KiB, a typical L2 cache. */
    return pr_max(PANEL_ELEMENTS / pr_max(rows, 1) / PR_CACHE_LINE_DOUBLES, 1) *
           PR_CACHE_LINE_DOUBLES;
}

pr_matrix_view pr_view_block(const pr_matrix *x, const pr_exec_context *exec, pr_index_view rows,
                             pr_index_view cols, pr_matrix_view buffer)
{
    if (x->is_contiguous_f64 && !rows.data && !cols.data)
        return (pr_matrix_view){(double *)pr_get_f64_column(x, cols.first) + rows.first, rows.count,
                                cols.count, pr_max(x->dense.col_step, x->rows)};
    const pr_matrix_view copy = {buffer.data, rows.count, cols.count, buffer.stride};
    pr_read_block(x, exec, rows, cols, copy);
    return copy;
}

void pr_read_response(const pr_data *data, int64_t target, pr_index_view rows, double *out)
{
    const double *y = data->y + target * data->x->rows;
    for (int64_t i = 0; i < rows.count; i++) {
        const int64_t row = pr_get_index(rows, i);
        out[i] = data->offset ? y[row] - data->offset[row] : y[row];
    }
}

penreg_status pr_report_invalid_value(double value, const char *name, int64_t row, int64_t column)
{
    char column_text[PR_MESSAGE_SIZE] = "";
    if (column >= 0) (void)snprintf(column_text, sizeof column_text, ", column %" PRId64, column);
    if (isnan(value))
        return PR_FAIL(PENREG_ERR_DATA, "%s has NaN at row %" PRId64 "%s", name, row, column_text);
    return PR_FAIL(PENREG_ERR_DATA, "%s has %g at row %" PRId64 "%s; the maximum magnitude is %g",
                   name, value, row, column_text, PR_MAX_MAGNITUDE);
}
