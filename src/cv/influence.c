/* With z the standardized row and w its weight, the row holds the fraction
 *
 *     a_j = z_j^2 w / (W - w)      (without an intercept, z_j^2 w / W)
 *
 * of column j's sum of squares. Scaled by the other rows, its squared norm in the metric of the
 * penalty grows from sum z_j^2 / f_j to about sum z_j^2 / (f_j (1 - a_j)). */
#include "cv/influence.h"

/* A row's error changes by a similar fraction, with either sign. On skewed, correlated and
 * nearly square designs the mean error then stays within 2 % of n refits; at 0.1 it reaches 3 %. */
static const double MAX_NORM_INCREASE = 0.05;
/* Removing the fraction w / W of the weight changes every variance by up to that fraction. */
static const double MAX_WEIGHT_FRACTION = 0.03;

typedef struct row_norms {
    int64_t count;
    double *fractions; /* a_j / z_j^2 */
    double *norms, *rescaled_norms;
} row_norms;

/* Such a column is constant without that row, and the closed form is exact for it at any scale. In
 * every other row z_j^2 is negligible. */
static bool varies_in_one_row(int64_t count, const double *x, bool has_intercept)
{
    enum { MIN_ROWS_FOR_MAJORITY = 3 };
    if (count < MIN_ROWS_FOR_MAJORITY) return false;
    const double majority_value = x[0] == x[1] ? x[0] : x[2];
    const double constant = has_intercept ? majority_value : 0;
    int64_t exception_count = 0;
    for (int64_t i = 0; i < count && exception_count < 2; i++)
        exception_count += x[i] != constant;
    return exception_count < 2;
}

static void add_column(const row_norms *rows, const pr_ridge_problem *problem, int64_t j,
                       const double *x)
{
    if (varies_in_one_row(rows->count, x, problem->has_intercept)) return;
    const double center = problem->scales->center[j].high;
    const double inverse_scale = 1 / problem->scales->scale[j];
    /* Capped, so that one nearly unpenalized column does not dominate the others. */
    const double inverse_factor = 1 / pr_max_double(problem->penalty.l2[j], 1);
    for (int64_t i = 0; i < rows->count; i++) {
        const double square = pr_square((x[i] - center) * inverse_scale);
        rows->norms[i] += inverse_factor * square;
        rows->rescaled_norms[i] +=
            inverse_factor * square / pr_max_double(1 - rows->fractions[i] * square, DBL_EPSILON);
    }
}

static penreg_status accumulate_norms(pr_arena *arena, const pr_data *data,
                                      const pr_standard_form *form, const pr_exec_context *exec,
                                      const row_norms *rows)
{
    const pr_index_list cols = form->penalized.cols;
    const int64_t panel_width = pr_min(pr_get_panel_width(rows->count), cols.count);
    const pr_matrix_view buffer = pr_allocate_matrix(arena, rows->count, panel_width);
    PR_TRY(arena->status);
    for (int64_t first = 0; first < cols.count; first += panel_width) {
        const pr_index_view panel_cols = {.data = cols.data + first,
                                          .first = 0,
                                          .count = pr_min(panel_width, cols.count - first)};
        const pr_matrix_view panel =
            pr_view_block(data->x, exec, data->row_weights.rows, panel_cols,
                          pr_slice_columns(buffer, 0, panel_cols.count));
        for (int64_t k = 0; k < panel_cols.count; k++)
            add_column(rows, &form->problem, panel_cols.data[k], pr_get_column(panel, k));
        PR_TRY(pr_report_progress(exec, 0, (double)(rows->count * panel_cols.count)));
    }
    return PENREG_OK;
}

static penreg_status flag_rows(pr_arena *arena, const pr_data *data, const pr_standard_form *form,
                               const pr_exec_context *exec, bool *needs_refit)
{
    const pr_row_weights *row_weights = &data->row_weights;
    const int64_t n = row_weights->rows.count;
    const row_norms rows = {.count = n,
                            .fractions = PR_ALLOC(arena, double, n),
                            .norms = PR_ALLOC_ZEROS(arena, double, n),
                            .rescaled_norms = PR_ALLOC_ZEROS(arena, double, n)};
    PR_TRY(arena->status);
    for (int64_t i = 0; i < n; i++) {
        const double fraction =
            pr_get_weight(row_weights->weights, pr_get_index(row_weights->rows, i)) /
            row_weights->weight_sum;
        needs_refit[i] |= fraction > MAX_WEIGHT_FRACTION;
        rows.fractions[i] = form->problem.has_intercept ? fraction / (1 - fraction) : fraction;
    }
    PR_TRY(accumulate_norms(arena, data, form, exec, &rows));
    for (int64_t i = 0; i < n; i++)
        needs_refit[i] |= rows.rescaled_norms[i] > (1 + MAX_NORM_INCREASE) * rows.norms[i];
    return PENREG_OK;
}

penreg_status pr_flag_influential_rows(const pr_data *data, const pr_standard_form *form,
                                       const pr_exec_context *exec, bool *needs_refit)
{
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, flag_rows(&arena, data, form, exec, needs_refit));
}
