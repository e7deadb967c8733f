/* Data handles: describing the user's arrays, and checking their values for a call. */
#include "api/arguments.h"
#include "family/family.h"
#include "matrix/dense_matrix.h"
#include "matrix/sparse_matrix.h"

PR_ASSERT_HANDLE_LAYOUT(penreg_data);

/* More than any address space holds, and few enough that a byte offset fits an int64_t. */
static const double MAX_ARRAY_ELEMENTS = 0x1p56;

static penreg_status check_shape(penreg_type type, penreg_layout layout, int64_t rows, int64_t cols)
{
    PR_TRY(pr_check_range("type", type, PENREG_DOUBLE, PENREG_INT8));
    PR_TRY(pr_check_range("layout", layout, PENREG_COL_MAJOR, PENREG_ROW_MAJOR));
    PR_TRY(pr_check_size("rows", rows, 1));
    return pr_check_size("cols", cols, 1);
}

static penreg_status create_data(penreg_data **out)
{
    void *handle = NULL;
    PR_TRY(pr_create_handle(sizeof **out, &handle));
    *out = handle;
    return PENREG_OK;
}

penreg_status penreg_data_dense(const void *values, penreg_type type, penreg_layout layout,
                                int64_t rows, int64_t cols, int64_t leading, penreg_data **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(values);
    PR_TRY(check_shape(type, layout, rows, cols));
    const bool by_columns = layout == PENREG_COL_MAJOR;
    const int64_t min_leading = by_columns ? rows : cols;
    const int64_t stride = leading ? leading : min_leading;
    PR_REQUIRE(stride >= min_leading, PENREG_ERR_ARGUMENT,
               "leading is %" PRId64 "; it must be 0 or at least %" PRId64, leading, min_leading);
    PR_REQUIRE((double)stride * (double)(by_columns ? cols : rows) < MAX_ARRAY_ELEMENTS,
               PENREG_ERR_TOO_LARGE,
               "%" PRId64 " rows and %" PRId64 " cols with leading = %" PRId64
               " overflow an address",
               rows, cols, stride);
    const pr_array array = {values, type, by_columns ? 1 : stride, by_columns ? stride : 1};
    PR_TRY(create_data(out));
    (*out)->x = pr_make_dense_matrix(array, rows, cols);
    return PENREG_OK;
}

penreg_status penreg_data_sparse(const void *values, penreg_type type, penreg_layout layout,
                                 int64_t rows, int64_t cols, const void *starts,
                                 const void *indices, penreg_type index_type, int64_t entries,
                                 penreg_data **out)
{
    static const double NO_ENTRIES[1] = {0};
    PR_CLEAR_OUT(out);
    PR_TRY(check_shape(type, layout, rows, cols));
    PR_TRY(pr_check_range("index_type", index_type, PENREG_INT32, PENREG_INT64));
    PR_TRY(pr_check_range("entries", entries, 0, INT64_MAX));
    if (entries == 0) values = indices = NO_ENTRIES;
    PR_NOT_NULL(values);
    PR_NOT_NULL(starts);
    PR_NOT_NULL(indices);
    PR_TRY(create_data(out));
    (*out)->compressed = (pr_sparse_input){.values = values,
                                           .starts = starts,
                                           .indices = indices,
                                           .type = type,
                                           .index_type = index_type,
                                           .layout = layout,
                                           .entries = entries};
    (*out)->x = pr_make_sparse_matrix(&(*out)->compressed, rows, cols);
    return PENREG_OK;
}

static penreg_status check_length(const penreg_data *data, const char *name, int64_t length)
{
    PR_REQUIRE(length == data->x.rows, PENREG_ERR_ARGUMENT,
               "%s has a length of %" PRId64 ", but X has %" PRId64 " rows", name, length,
               data->x.rows);
    return PENREG_OK;
}

penreg_status penreg_data_set_response(penreg_data *data, const double *y, int64_t rows,
                                       int64_t targets)
{
    PR_NOT_NULL(data);
    PR_NOT_NULL(y);
    PR_TRY(check_length(data, "y", rows));
    PR_TRY(pr_check_size("targets", targets, 1));
    data->y = y;
    data->targets = targets;
    return PENREG_OK;
}

penreg_status penreg_data_set_weights(penreg_data *data, const double *weights, int64_t length)
{
    PR_NOT_NULL(data);
    if (weights) PR_TRY(check_length(data, "weights", length));
    data->weights = weights;
    return PENREG_OK;
}

penreg_status penreg_data_set_offset(penreg_data *data, const double *offset, int64_t length)
{
    PR_NOT_NULL(data);
    if (offset) PR_TRY(check_length(data, "offset", length));
    data->offset = offset;
    return PENREG_OK;
}

void penreg_data_free(penreg_data *data)
{
    if (data) pr_arena_destroy(&data->arena);
}

/* The column is -1 for a vector. */
static penreg_status check_vector(const double *values, int64_t n, const char *name, int64_t column)
{
    for (int64_t i = 0; values && i < n; i++)
        if (!pr_is_in_safe_range(values[i]))
            return pr_report_invalid_value(values[i], name, i, column);
    return PENREG_OK;
}

/* An intercept that cancels a larger offset would have too few digits left for the fit. */
static const double MAX_LINK_OFFSET = 1e6;

static penreg_status check_target(const penreg_data *data, int64_t target, const pr_family *family,
                                  const pr_exec_context *exec)
{
    const int64_t n = data->x.rows;
    const double *y = data->y + target * n;
    const pr_weighted_sums sums = exec->kernels->compute_sums(n, NULL, y, 0);
    if (!pr_is_in_safe_range(sums.sum) || !pr_is_in_safe_range(sums.max_abs))
        PR_TRY(check_vector(y, n, "y", data->targets > 1 ? target : -1));
    PR_REQUIRE(sums.max_abs == 0 || sums.max_abs >= PR_MIN_SCALE, PENREG_ERR_DATA,
               "no value of y is larger than %g; the minimum magnitude is %g", sums.max_abs,
               PR_MIN_SCALE);
    for (int64_t i = 0; !family->is_quadratic && i < n; i++)
        PR_REQUIRE(y[i] >= family->y_min && y[i] <= family->y_max, PENREG_ERR_DATA,
                   "y has %g at row %" PRId64 " of target %" PRId64 "; a %s response must be %s",
                   y[i], i, target, family->name, family->range);
    return PENREG_OK;
}

/* Some methods never read the rows with zero weight, and all must reject the same data. */
static penreg_status check_zero_weight_rows(pr_input *input, const pr_exec_context *exec)
{
    const pr_row_weights *row_weights = &input->data.row_weights;
    pr_index_list rows = pr_allocate_list(&input->arena, input->x.rows - row_weights->rows.count);
    PR_TRY(input->arena.status);
    for (int64_t i = 0; i < input->x.rows; i++)
        if (row_weights->weights[i] == 0) pr_append(&rows, i);
    return pr_check_values(&input->x, exec, pr_view_list(rows), pr_make_range(input->x.cols));
}

static penreg_status init_response(pr_input *input, const penreg_data *data,
                                   const penreg_options *options, const pr_exec_context *exec)
{
    const int64_t n = data->x.rows;
    PR_REQUIRE(data->y, PENREG_ERR_ARGUMENT, "data has no response y");
    PR_TRY(check_vector(data->weights, n, "weights", -1));
    bool has_unit_weights = true;
    for (int64_t i = 0; data->weights && i < n; i++) {
        PR_REQUIRE(data->weights[i] >= 0, PENREG_ERR_DATA,
                   "weights has %g at row %" PRId64 "; weights must be >= 0", data->weights[i], i);
        has_unit_weights &= data->weights[i] == 1;
    }
    for (int64_t i = 0; data->offset && !pr_get_fit_family(options)->is_quadratic && i < n; i++)
        PR_REQUIRE(fabs(data->offset[i]) <= MAX_LINK_OFFSET, PENREG_ERR_DATA,
                   "offset has %g at row %" PRId64
                   "; on the link scale its magnitude must be at most %g",
                   data->offset[i], i, MAX_LINK_OFFSET);
    for (int64_t t = 0; t < data->targets; t++)
        PR_TRY(check_target(data, t, pr_get_family((penreg_family)options->family), exec));
    PR_TRY(pr_init_row_weights(&input->arena, has_unit_weights ? NULL : data->weights, n,
                               &input->data.row_weights));
    return input->data.row_weights.rows.count < n ? check_zero_weight_rows(input, exec) : PENREG_OK;
}

penreg_status pr_init_input(pr_input *input, const penreg_data *data, const penreg_options *options,
                            const pr_exec_context *exec)
{
    *input = (pr_input){.x = data->x};
    input->data =
        (pr_data){.x = &input->x, .y = data->y, .targets = data->targets, .offset = data->offset};
    PR_TRY(pr_prepare_matrix(&input->arena, &input->x));
    PR_TRY(check_vector(data->offset, data->x.rows, "offset", -1));
    return options ? init_response(input, data, options, exec) : PENREG_OK;
}
