/* Accessors of a path, and prediction. */
#include "api/arguments.h"
#include "family/family.h"
#include "path/predict.h"

int64_t penreg_path_cols(const penreg_path *path)
{
    return path ? path->cols : -1;
}

int64_t penreg_path_targets(const penreg_path *path)
{
    return path ? path->targets : -1;
}

int64_t penreg_path_length(const penreg_path *path, int64_t target)
{
    return path && target >= 0 && target < path->targets ? path->target_paths[target].length : -1;
}

void penreg_path_free(penreg_path *path)
{
    pr_path_free(path);
}

static penreg_status check_slice(pr_path_slice slice)
{
    const penreg_path *path = slice.path;
    PR_NOT_NULL(path);
    PR_TRY(pr_check_range("target", slice.target, 0, path->targets - 1));
    const int64_t length = path->target_paths[slice.target].length;
    PR_TRY(pr_check_range("first", slice.first, 0, length));
    return pr_check_range("count", slice.count, 0, length - slice.first);
}

/* Only factored points use the execution context, for their matrix product. */
static penreg_status read_with_context(penreg_status (*read)(pr_path_slice, const pr_exec_context *,
                                                             pr_matrix_view),
                                       pr_path_slice slice, pr_matrix_view out)
{
    pr_call_state call;
    return pr_end_call(
        &call,
        read(slice, pr_begin_call_with_options(&call, pr_get_options_or_defaults(NULL)), out));
}

static penreg_status count_nonzeros(pr_path_slice slice, const pr_exec_context *exec,
                                    pr_matrix_view out)
{
    return pr_count_nonzeros(slice, exec, out.data);
}

static double get_point_field(const pr_point *point, penreg_path_field field)
{
    const double values[] = {[PENREG_PATH_LAMBDA] = point->lambda,
                             [PENREG_PATH_INTERCEPT] = point->intercept,
                             [PENREG_PATH_GAP] = point->gap,
                             [PENREG_PATH_CONVERGED] = point->converged,
                             [PENREG_PATH_EXPLAINED] = point->explained,
                             [PENREG_PATH_DF] = point->df,
                             [PENREG_PATH_GCV] = point->gcv,
                             [PENREG_PATH_ITERATIONS] = (double)point->iterations};
    return values[field];
}

penreg_status penreg_path_get(const penreg_path *path, penreg_path_field field, int64_t target,
                              double *out, int64_t length)
{
    PR_TRY(check_slice((pr_path_slice){.path = path, .target = target, .first = 0, .count = 0}));
    if (field >= PENREG_PATH_WEIGHT && field <= PENREG_PATH_HAS_OFFSET) {
        const double values[] = {path->weight, path->l1_ratio, path->family, path->has_offset};
        return pr_write_scalar(values[field - PENREG_PATH_WEIGHT], out, length);
    }
    PR_REQUIRE(field >= PENREG_PATH_LAMBDA && field <= PENREG_PATH_ITERATIONS, PENREG_ERR_ARGUMENT,
               "field %d is not a valid penreg_path_field", (int)field);
    const pr_path_slice slice = {
        .path = path, .target = target, .first = 0, .count = path->target_paths[target].length};
    PR_TRY(pr_check_capacity("out", out, length, slice.count));
    if (field == PENREG_PATH_NONZEROS)
        return read_with_context(count_nonzeros, slice, pr_make_view(out, slice.count, 1));
    for (int64_t k = 0; k < slice.count; k++)
        out[k] = get_point_field(pr_get_points(slice) + k, field);
    return PENREG_OK;
}

penreg_status penreg_path_coefficients(const penreg_path *path, int64_t target, int64_t first,
                                       int64_t count, double *out, int64_t length)
{
    const pr_path_slice slice = {.path = path, .target = target, .first = first, .count = count};
    PR_TRY(check_slice(slice));
    PR_TRY(pr_check_capacity("out", out, length, path->cols * count));
    return read_with_context(pr_expand_coefficients, slice, pr_make_view(out, path->cols, count));
}

static penreg_status copy_nonzeros(pr_arena *arena, pr_path_slice slice, int64_t *columns,
                                   double *values, int64_t length)
{
    const pr_point *point = pr_get_points(slice);
    pr_index_list cols = {.data = point->columns, .count = point->count};
    pr_matrix_view coefficients = pr_make_view(point->values, point->count, 1);
    if (point->storage != PR_SPARSE) {
        pr_call_state call;
        const pr_exec_context *exec =
            pr_begin_call_with_options(&call, pr_get_options_or_defaults(NULL));
        PR_TRY(pr_end_call(&call,
                           pr_expand_used_coefficients(arena, slice, exec, &cols, &coefficients)));
    }
    PR_TRY(pr_check_capacity("columns", columns, length, cols.count));
    PR_TRY(pr_check_capacity("values", values, length, cols.count));
    for (int64_t k = 0; k < cols.count; k++) {
        columns[k] = cols.data[k];
        values[k] = coefficients.data[k];
    }
    return PENREG_OK;
}

penreg_status penreg_path_nonzeros(const penreg_path *path, int64_t target, int64_t index,
                                   int64_t *columns, double *values, int64_t length)
{
    PR_TRY(check_slice((pr_path_slice){.path = path, .target = target, .first = 0, .count = 0}));
    PR_TRY(pr_check_range("index", index, 0, path->target_paths[target].length - 1));
    pr_arena arena = {0};
    return pr_destroy_and_return(
        &arena,
        copy_nonzeros(&arena,
                      (pr_path_slice){.path = path, .target = target, .first = index, .count = 1},
                      columns, values, length));
}

enum { INVERSE_LINK_COST = 50 }; /* One scalar exp(), in multiply-adds. */

typedef struct inverse_link_task {
    const pr_family *family;
    double *values;
} inverse_link_task;

static void apply_inverse_link(void *context, int64_t first, int64_t end)
{
    const inverse_link_task *task = context;
    for (int64_t k = first; k < end; k++)
        task->values[k] = task->family->mean(task->values[k]);
}

/* The same threshold as in the misclassification metric: a tie goes to class 0. */
static void assign_classes(double *linear_predictors, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        linear_predictors[k] = linear_predictors[k] > 0;
}

static penreg_status predict_slice(pr_input *input, const penreg_data *data, pr_path_slice slice,
                                   penreg_scale scale, const pr_exec_context *exec, double *out)
{
    const int64_t n = data->x.rows;
    PR_TRY(pr_init_input(input, data, NULL, exec));
    pr_predictor predictor = {.data = &input->data, .rows = pr_make_range(n)};
    PR_TRY(pr_precompute_components(&input->arena, &predictor, slice.path, slice.count, exec));
    PR_TRY(pr_predict(&predictor, slice, exec, pr_make_view(out, n, slice.count)));
    inverse_link_task task = {.family = pr_get_family(slice.path->family), .values = out};
    if (scale == PENREG_RESPONSE && !task.family->is_quadratic)
        pr_run_ranges(exec, n * slice.count, INVERSE_LINK_COST * (double)(n * slice.count),
                      apply_inverse_link, &task);
    if (scale == PENREG_CLASS) assign_classes(out, n * slice.count);
    return PENREG_OK;
}

penreg_status penreg_path_predict(const penreg_path *path, const penreg_data *data,
                                  const penreg_options *options, penreg_scale scale, int64_t target,
                                  int64_t first, int64_t count, double *out, int64_t length)
{
    const pr_path_slice slice = {.path = path, .target = target, .first = first, .count = count};
    PR_TRY(check_slice(slice));
    PR_NOT_NULL(data);
    PR_TRY(pr_check_range("scale", scale, PENREG_RESPONSE, PENREG_CLASS));
    PR_REQUIRE(scale != PENREG_CLASS || path->family == PENREG_BINOMIAL, PENREG_ERR_UNSUPPORTED,
               "scale \"class\" requires the binomial family, but the family is %s",
               pr_get_family(path->family)->name);
    PR_REQUIRE(data->x.cols == path->cols, PENREG_ERR_ARGUMENT,
               "X has %" PRId64 " columns, but the fit had %" PRId64, data->x.cols, path->cols);
    PR_REQUIRE(data->offset || !path->has_offset, PENREG_ERR_ARGUMENT,
               "the fit had an offset, so the data requires one");
    PR_TRY(pr_check_capacity("out", out, length, data->x.rows * count));
    pr_call_state call;
    pr_input input;
    const pr_exec_context *exec =
        pr_begin_call_with_options(&call, pr_get_options_or_defaults(options));
    const penreg_status status = predict_slice(&input, data, slice, scale, exec, out);
    return pr_end_call(&call, pr_destroy_and_return(&input.arena, status));
}
