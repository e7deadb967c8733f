#include "direct/normal_equations.h"

#include "base/index_list.h"
#include "base/parallel_blas.h"

/* Fewer rows in a block would read a column-major X in pieces of only a few cache lines. */
enum { MIN_BLOCK_ROWS = 128 };

/* The sums over some rows, at the residual r = y - center - (X - centers) coefficients. */
typedef struct residual_sums {
    pr_matrix_view products;   /* (X - centers)' W r */
    double *sum, *sum_squares; /* Weighted, for each target. */
} residual_sums;

typedef struct residual_pass {
    const pr_data *data;
    const pr_gram *gram;
    pr_index_view cols;
    pr_matrix_view coefficients;
    int64_t chunk_count;
    residual_sums *chunk_sums;
} residual_pass;

/* Both products use a block of rows while it is in the cache. */
static void add_block(const residual_pass *pass, const pr_exec_context *exec, pr_index_view rows,
                      pr_matrix_view workspace, const residual_sums *sums)
{
    const pr_kernels *kernels = exec->kernels;
    const pr_data *data = pass->data;
    const pr_matrix_view block = pr_slice_columns(workspace, 0, pass->cols.count);
    const pr_matrix_view residual = pr_slice_columns(workspace, block.cols, data->targets);
    double *weights = pr_get_column(workspace, block.cols + data->targets);
    const pr_matrix_view x = pr_view_block(data->x, exec, rows, pass->cols, block);
    for (int64_t k = 0; k < block.cols; k++)
        kernels->scale(rows.count, 1, NULL, pr_get_column(x, k),
                       pass->gram->scales.center[pr_get_index(pass->cols, k)].high,
                       pr_get_column(block, k));
    for (int64_t i = 0; i < rows.count; i++)
        weights[i] = pr_get_weight(data->row_weights.weights, pr_get_index(rows, i));
    for (int64_t t = 0; t < data->targets; t++) {
        double *y = pr_get_column(residual, t);
        pr_read_response(data, t, rows, y);
        kernels->scale(rows.count, 1, NULL, y, pass->gram->y[t].mean.high, y);
    }
    pr_gemm(-1, block, PR_NO_TRANSPOSE, pass->coefficients, PR_NO_TRANSPOSE, 1, residual);
    for (int64_t t = 0; t < data->targets; t++) {
        double *r = pr_get_column(residual, t);
        const pr_weighted_sums block_sums = kernels->compute_sums(rows.count, weights, r, 0);
        sums->sum[t] += block_sums.sum;
        sums->sum_squares[t] += block_sums.sum_squares;
        kernels->scale(rows.count, 1, weights, r, 0, r);
    }
    pr_gemm(1, block, PR_TRANSPOSE, residual, PR_NO_TRANSPOSE, 1, sums->products);
}

static penreg_status sum_chunk(void *context, int64_t chunk, const pr_exec_context *exec)
{
    const residual_pass *pass = context;
    const pr_index_view rows = pass->data->row_weights.rows;
    const int64_t end = pr_get_chunk_start(rows.count, pass->chunk_count, chunk + 1);
    const int64_t width = pass->cols.count + pass->data->targets + 1;
    const int64_t height = pr_min(pr_max(pr_get_panel_width(width), MIN_BLOCK_ROWS), rows.count);
    pr_arena arena = {0};
    const pr_matrix_view workspace = pr_allocate_matrix(&arena, height, width);
    penreg_status status = arena.status;
    for (int64_t first = pr_get_chunk_start(rows.count, pass->chunk_count, chunk);
         first < end && !status; first += height) {
        const int64_t count = pr_min(height, end - first);
        add_block(pass, exec, pr_slice_indices(rows, first, count),
                  pr_slice_rows(workspace, 0, count), &pass->chunk_sums[chunk]);
        status = pr_report_progress(exec, 0, 3 * (double)(count * width));
    }
    return pr_destroy_and_return(&arena, status);
}

static penreg_status compute_residual_sums(pr_arena *arena, const pr_exec_context *exec,
                                           residual_pass pass, residual_sums *out)
{
    const int64_t targets = pass.data->targets;
    const double cost =
        (double)(pass.data->row_weights.rows.count * pass.cols.count) * (2 + (double)targets / 2);
    pass.chunk_count = pr_get_thread_count(exec, cost);
    pass.chunk_sums = PR_ALLOC(arena, residual_sums, pass.chunk_count);
    PR_TRY(arena->status);
    for (int64_t chunk = 0; chunk < pass.chunk_count; chunk++)
        pass.chunk_sums[chunk] = (residual_sums){
            pr_allocate_zero_matrix(arena, pass.cols.count, targets),
            PR_ALLOC_ZEROS(arena, double, targets), PR_ALLOC_ZEROS(arena, double, targets)};
    PR_TRY(arena->status);
    PR_TRY(pr_run_tasks(exec, pass.chunk_count, cost, sum_chunk, &pass));
    *out = pass.chunk_sums[0];
    for (int64_t chunk = 1; chunk < pass.chunk_count; chunk++) {
        const residual_sums *sums = &pass.chunk_sums[chunk];
        exec->kernels->axpy(pass.cols.count * targets, 1, NULL, sums->products.data,
                            out->products.data);
        exec->kernels->axpy(targets, 1, NULL, sums->sum, out->sum);
        exec->kernels->axpy(targets, 1, NULL, sums->sum_squares, out->sum_squares);
    }
    return PENREG_OK;
}

/* One Newton step from the residual's sums. The columns were centered by only the high part of each
 * mean, so the low part enters here. */
static void refine_target(const pr_gram *gram, pr_index_list cols, pr_matrix_view inverse_factor,
                          double contraction, const residual_sums *sums, int64_t target,
                          const pr_least_squares_solution *solution)
{
    const pr_double_double *center = gram->scales.center;
    const double mean = gram->has_intercept ? sums->sum[target] / gram->weight : 0;
    double *step = pr_get_column(sums->products, target);
    double *beta = pr_get_column(solution->coefficients, target);
    for (int64_t k = 0; k < cols.count; k++)
        step[k] = (step[k] - center[cols.data[k]].low * sums->sum[target]) /
                  gram->scales.scale[cols.data[k]];
    pr_trmv(inverse_factor, PR_NO_TRANSPOSE, step);
    double decrease = 0;
    for (int64_t k = 0; k < cols.count; k++)
        decrease += step[k] * step[k];
    pr_trmv(inverse_factor, PR_TRANSPOSE, step);
    double correction = mean;
    double predictor_at_centers = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const double change = step[k] / gram->scales.scale[cols.data[k]];
        beta[k] += change;
        correction -= center[cols.data[k]].low * change;
        predictor_at_centers += center[cols.data[k]].high * beta[k];
    }
    solution->intercepts[target] = gram->y[target].mean.high - predictor_at_centers + correction;
    const double rss =
        pr_max_double(0, sums->sum_squares[target] - mean * sums->sum[target] - decrease);
    const double objective = pr_max_double(rss, DBL_EPSILON * gram->y[target].sum_squares);
    solution->rss[target] = rss;
    solution->gaps[target] =
        objective > 0 ? PR_ROUNDING_ERROR + pr_square(contraction) * decrease / objective : 0;
}

penreg_status pr_solve_normal_equations(pr_arena *arena, const pr_exec_context *exec,
                                        const pr_data *data, const pr_gram *gram,
                                        pr_index_list cols, pr_least_squares_solution *out)
{
    const pr_matrix_view factor = pr_allocate_matrix(arena, cols.count, cols.count);
    *out = (pr_least_squares_solution){.coefficients =
                                           pr_allocate_matrix(arena, cols.count, gram->targets),
                                       .intercepts = PR_ALLOC(arena, double, gram->targets),
                                       .rss = PR_ALLOC(arena, double, gram->targets),
                                       .gaps = PR_ALLOC(arena, double, gram->targets)};
    PR_TRY(arena->status);
    for (int64_t k = 0; k < cols.count; k++)
        pr_gather(gram->columns[cols.data[k]], cols, pr_get_column(factor, k));
    for (int64_t t = 0; t < gram->targets; t++)
        pr_gather(pr_get_column(gram->null_neg_gradient, t), cols,
                  pr_get_column(out->coefficients, t));
    pr_conditioning conditioning;
    PR_TRY(pr_solve_definite(factor, out->coefficients, &conditioning));
    const double condition = conditioning.norm * conditioning.inverse_norm;
    if (!(condition <= PR_MAX_NORMAL_EQUATIONS_CONDITION)) return PENREG_OK;
    for (int64_t t = 0; t < gram->targets; t++)
        for (int64_t k = 0; k < cols.count; k++)
            pr_get_column(out->coefficients, t)[k] /= gram->scales.scale[cols.data[k]];

    const residual_pass pass = {.data = data,
                                .gram = gram,
                                .cols = cols.count == gram->cols ? pr_make_range(cols.count)
                                                                 : pr_view_list(cols),
                                .coefficients = out->coefficients};
    residual_sums sums;
    PR_TRY(compute_residual_sums(arena, exec, pass, &sums));
    const double contraction = PR_ROUNDING_ERROR * sqrt((double)cols.count) * condition;
    for (int64_t t = 0; t < gram->targets; t++)
        refine_target(gram, cols, factor, contraction, &sums, t, out);
    out->is_solved = true;
    return PENREG_OK;
}
