#include "direct/standard_form_rows.h"

#include "base/parallel_blas.h"
#include "base/tuning.h"
#include "direct/unpenalized_basis.h"
#include "linalg/truncated_svd.h"

/* Wide enough for SYRK to reach its peak rate. */
enum { PANEL_COLS = 256 };

/* Reading a column of A takes one pass to copy it and one to standardize it. */
enum { PASSES_PER_READ = 2 };

/* out = factor sqrt_weights (x - center). Without center.low, the rounding error of a large mean
 * would add a constant vector, and so raise the numerical rank. */
static void standardize_vector(const pr_standard_form *form, const pr_exec_context *exec,
                               const double *x, pr_double_double center, double factor, double *out)
{
    if (center.low != 0) {
        exec->kernels->scale(form->rows, 1, NULL, x, center.high, out);
        exec->kernels->scale(form->rows, factor, form->sqrt_weights, out, center.low, out);
    } else {
        exec->kernels->scale(form->rows, factor, form->sqrt_weights, x, center.high, out);
    }
}

static void read_columns(const pr_standard_form *form, const pr_exec_context *exec,
                         const pr_scaled_columns *columns, int64_t first, pr_matrix_view out)
{
    const pr_data *data = form->problem.data;
    const pr_index_view all_columns = columns->cols.count == data->x->cols
                                          ? pr_make_range(data->x->cols)
                                          : pr_view_list(columns->cols);
    const pr_matrix_view x = pr_view_block(data->x, exec, data->row_weights.rows,
                                           pr_slice_indices(all_columns, first, out.cols), out);
    for (int64_t k = 0; k < out.cols; k++)
        standardize_vector(form, exec, pr_get_column(x, k),
                           form->problem.scales->center[columns->cols.data[first + k]],
                           columns->factor[first + k], pr_get_column(out, k));
}

/* projections = Q'a, then a -= Q projections */
static void project_out_q(const pr_standard_form *form, const pr_exec_context *exec,
                          pr_matrix_view a, pr_matrix_view projections)
{
    pr_parallel_gemm(exec, 1, form->unpenalized.q, PR_TRANSPOSE, a, 0, projections);
    pr_parallel_gemm(exec, -1, form->unpenalized.q, PR_NO_TRANSPOSE, projections, 1, a);
}

static void read_penalized(const pr_standard_form *form, const pr_exec_context *exec, int64_t first,
                           pr_matrix_view out)
{
    read_columns(form, exec, &form->penalized, first, out);
    if (form->unpenalized.rank > 0)
        project_out_q(form, exec, out,
                      pr_slice_columns(form->unpenalized.coupling, first, out.cols));
}

/* A parallel pass over the penalized columns. If partial_kernels is allocated, each chunk
 * accumulates its term of A A' there. Otherwise the pass computes out = A'a. */
typedef struct column_pass {
    const pr_standard_form *standard_form;
    int64_t chunk_count;
    pr_matrix_view partial_kernels, a, out;
} column_pass;

static penreg_status process_panels(const column_pass *pass, int64_t task,
                                    const pr_exec_context *exec, pr_matrix_view buffer)
{
    const pr_standard_form *form = pass->standard_form;
    const int64_t start = pr_get_chunk_start(form->penalized.cols.count, pass->chunk_count, task);
    const int64_t end = pr_get_chunk_start(form->penalized.cols.count, pass->chunk_count, task + 1);
    for (int64_t first = start; first < end; first += buffer.cols) {
        const pr_matrix_view panel = pr_slice_columns(buffer, 0, pr_min(buffer.cols, end - first));
        if (pass->partial_kernels.data) {
            read_penalized(form, exec, first, panel);
            pr_syrk(1, panel, PR_NO_TRANSPOSE,
                    pr_slice_columns(pass->partial_kernels, task * form->rows, form->rows));
        } else {
            read_columns(form, exec, &form->penalized, first, panel);
            pr_gemm(1, panel, PR_TRANSPOSE, pass->a, PR_NO_TRANSPOSE, 0,
                    pr_slice_rows(pass->out, first, panel.cols));
        }
        PR_TRY(pr_report_progress(exec, (double)panel.cols / (double)(end - start),
                                  (double)(form->rows * panel.cols) * (double)form->rows / 2 /
                                      PR_BLAS3_SPEEDUP));
    }
    return PENREG_OK;
}

static penreg_status process_chunk(void *context, int64_t task, const pr_exec_context *exec)
{
    const column_pass *pass = context;
    pr_arena arena = {0};
    const pr_matrix_view buffer =
        pr_allocate_matrix(&arena, pass->standard_form->rows,
                           pr_min(PANEL_COLS, pass->standard_form->penalized.cols.count));
    PR_TRY(arena.status);
    return pr_destroy_and_return(&arena, process_panels(pass, task, exec, buffer));
}

static double estimate_pass_cost(const pr_standard_form *form, int64_t width)
{
    return (double)(form->rows * form->penalized.cols.count) *
           (PASSES_PER_READ + (double)width / PR_BLAS3_SPEEDUP);
}

penreg_status pr_apply_transpose(const pr_standard_form *form, const pr_exec_context *exec,
                                 pr_matrix_view a, pr_matrix_view out)
{
    const double cost = estimate_pass_cost(form, a.cols);
    column_pass pass = {
        .standard_form = form, .chunk_count = pr_get_thread_count(exec, cost), .a = a, .out = out};
    PR_TRY(pr_run_tasks(exec, pass.chunk_count, cost, process_chunk, &pass));
    if (form->unpenalized.rank == 0) return PENREG_OK;
    /* The columns were read without projection. Q'a is rounding error, but a small lambda magnifies
     * it, so its contribution is subtracted. */
    pr_arena arena = {0};
    const pr_matrix_view projection = pr_allocate_matrix(&arena, form->unpenalized.rank, a.cols);
    PR_TRY(arena.status);
    pr_parallel_gemm(exec, 1, form->unpenalized.q, PR_TRANSPOSE, a, 0, projection);
    pr_parallel_gemm(exec, -1, form->unpenalized.coupling, PR_TRANSPOSE, projection, 1, out);
    return pr_destroy_and_return(&arena, PENREG_OK);
}

static penreg_status compute_kernel_matrix(pr_arena *arena, const pr_exec_context *exec,
                                           pr_standard_form *form)
{
    const int64_t n = form->rows;
    const double cost = estimate_pass_cost(form, n / 2);
    const double max_chunk_count = PR_MAX_WORKSPACE_BYTES / (sizeof(double) * pr_square((double)n));
    column_pass pass = {.standard_form = form,
                        .chunk_count =
                            (int64_t)pr_clamp(max_chunk_count, 1, pr_get_thread_count(exec, cost))};
    pass.partial_kernels = pr_allocate_zero_matrix(arena, n, n * pass.chunk_count);
    PR_TRY(arena->status);
    PR_TRY(pr_run_tasks(exec, pass.chunk_count, cost, process_chunk, &pass));
    form->matrix = pr_slice_columns(pass.partial_kernels, 0, n);
    for (int64_t chunk = 1; chunk < pass.chunk_count; chunk++)
        exec->kernels->axpy(n * n, 1, NULL, pr_get_column(pass.partial_kernels, chunk * n),
                            form->matrix.data);
    return PENREG_OK;
}

static penreg_status read_targets(pr_arena *arena, const pr_exec_context *exec,
                                  pr_standard_form *form)
{
    const pr_data *data = form->problem.data;
    const double *weights = data->row_weights.weights;
    form->sqrt_weights = weights ? PR_ALLOC(arena, double, form->rows) : NULL;
    form->rhs = pr_allocate_matrix(arena, form->rows, form->targets);
    double *response = PR_ALLOC(arena, double, data->x->rows);
    PR_TRY(arena->status);
    for (int64_t i = 0; weights && i < form->rows; i++)
        form->sqrt_weights[i] = sqrt(weights[pr_get_index(data->row_weights.rows, i)]);
    for (int64_t t = 0; t < form->targets; t++) {
        double *y = pr_get_column(form->rhs, t);
        pr_read_response(data, t, pr_make_range(data->x->rows), response);
        const pr_column_stats stats =
            pr_compute_mean_variance(exec->kernels, &data->row_weights, data->x->rows, response,
                                     form->problem.has_intercept);
        pr_read_response(data, t, data->row_weights.rows, y);
        standardize_vector(form, exec, y, stats.mean, !pr_is_constant(stats.mode, form->weight), y);
        form->center[t] = stats.mean.high;
        form->total_sum_squares[t] = form->sum_squares[t] = exec->kernels->dot(form->rows, y, y);
    }
    return PENREG_OK;
}

/* Project Q out of y, with one step of iterative refinement. That reduces the residual of an exact
 * fit from the rounding error of the SVD to that of evaluating the residual. */
static penreg_status refine_projection(pr_arena *arena, const pr_exec_context *exec,
                                       pr_standard_form *form, pr_matrix_view columns)
{
    const pr_unpenalized_block *unpenalized = &form->unpenalized;
    const pr_matrix_view coefficients = pr_allocate_matrix(arena, columns.cols, form->targets);
    const pr_matrix_view correction = pr_allocate_matrix(arena, unpenalized->rank, form->targets);
    const pr_matrix_view residual = pr_allocate_matrix(arena, form->rows, form->targets);
    PR_TRY(arena->status);
    pr_copy_matrix(form->rhs, residual);
    project_out_q(form, exec, form->rhs, unpenalized->projected_rhs);
    pr_parallel_gemm(exec, 1, unpenalized->basis, PR_NO_TRANSPOSE, unpenalized->projected_rhs, 0,
                     unpenalized->solution);
    for (int64_t t = 0; t < form->targets; t++)
        exec->kernels->divide(columns.cols, pr_get_column(unpenalized->solution, t),
                              unpenalized->columns.factor, 0, pr_get_column(coefficients, t));
    pr_parallel_gemm(exec, -1, columns, PR_NO_TRANSPOSE, coefficients, 1, residual);
    /* The correction is added to the solution itself, since the product above may cancel. */
    pr_parallel_gemm(exec, 1, unpenalized->q, PR_TRANSPOSE, residual, 0, correction);
    pr_parallel_gemm(exec, 1, unpenalized->basis, PR_NO_TRANSPOSE, correction, 1,
                     unpenalized->solution);
    exec->kernels->axpy(correction.rows * correction.cols, 1, NULL, correction.data,
                        unpenalized->projected_rhs.data);
    pr_arena_free(arena, residual.data);
    return PENREG_OK;
}

static penreg_status eliminate_unpenalized(pr_arena *arena, const pr_exec_context *exec,
                                           pr_standard_form *form)
{
    pr_unpenalized_block *unpenalized = &form->unpenalized;
    const pr_matrix_view columns =
        pr_allocate_matrix(arena, form->rows, unpenalized->columns.cols.count);
    PR_TRY(arena->status);
    read_columns(form, exec, &unpenalized->columns, 0, columns);
    pr_thin_svd svd;
    PR_TRY(pr_compute_truncated_svd(arena, exec, columns, 0, &svd));
    unpenalized->q = svd.left;
    if (svd.left.cols > 0)
        unpenalized->svd_condition = pr_square(svd.values[0] / svd.values[svd.left.cols - 1]);
    PR_TRY(pr_set_unpenalized_basis(arena, exec, form, svd.right, svd.values));
    PR_TRY(refine_projection(arena, exec, form, columns));
    pr_arena_free(arena, columns.data);
    for (int64_t t = 0; t < form->targets; t++)
        form->sum_squares[t] = exec->kernels->dot(form->rows, pr_get_column(form->rhs, t),
                                                  pr_get_column(form->rhs, t));
    return PENREG_OK;
}

penreg_status pr_standardize_rows(pr_arena *arena, const pr_exec_context *exec,
                                  pr_standard_form *form)
{
    PR_TRY(read_targets(arena, exec, form));
    if (form->unpenalized.columns.cols.count > 0) PR_TRY(eliminate_unpenalized(arena, exec, form));
    if (form->problem.method == PR_BY_KERNEL) return compute_kernel_matrix(arena, exec, form);
    form->matrix = pr_allocate_matrix(arena, form->rows, form->penalized.cols.count);
    PR_TRY(arena->status);
    read_penalized(form, exec, 0, form->matrix);
    return PENREG_OK;
}
