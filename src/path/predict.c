#include "path/predict.h"

#include "base/index_list.h"

void pr_compute_residual_filter(const pr_kernels *kernels, int64_t rank, const double *eigenvalues,
                                double shift, double *out)
{
    pr_fill(rank, shift, out);
    kernels->divide(rank, out, eigenvalues, shift, out);
}

/* Coefficient filters are multiplied by sqrt(e) for the compression and divided by it afterwards,
 * so that every entry's approximation error has the same effect on a prediction. */
penreg_status pr_share_filters(pr_arena *arena, const pr_filter_spec *spec, pr_path_slice grid,
                               int64_t use_count, const pr_exec_context *exec,
                               pr_shared_filters *out)
{
    const pr_kernels *kernels = exec->kernels;
    const int64_t rank = spec->rank;
    const bool is_scaled = spec->kind == PR_FILTER_COEFFICIENT;
    const pr_matrix_view table = pr_allocate_matrix(arena, rank, grid.count);
    double *sqrt_eigenvalues = PR_ALLOC(arena, double, is_scaled ? rank : 0);
    PR_TRY(arena->status);
    for (int64_t k = 0; is_scaled && k < rank; k++)
        sqrt_eigenvalues[k] = sqrt(spec->eigenvalues[k]);
    for (int64_t l = 0; l < grid.count; l++) {
        const double shift =
            pr_max_double(pr_get_points(grid)[l].lambda * spec->unit, spec->min_shift);
        double *filter = pr_get_column(table, l);
        if (is_scaled)
            kernels->divide(rank, sqrt_eigenvalues, spec->eigenvalues, shift, filter);
        else
            pr_compute_residual_filter(kernels, rank, spec->eigenvalues, shift, filter);
    }
    PR_TRY(pr_compress_low_rank(arena, exec, table, use_count, &out->table));
    const pr_matrix_view left = out->table.left_factor;
    for (int64_t k = 0; is_scaled && k < left.cols; k++)
        kernels->divide(rank, pr_get_column(left, k), sqrt_eigenvalues, 0, pr_get_column(left, k));
    out->grid = grid;
    out->is_compressed = left.cols > 0;
    return PENREG_OK;
}

static bool is_finite_matrix(const pr_exec_context *exec, pr_matrix_view a)
{
    for (int64_t k = 0; k < a.cols; k++)
        if (!isfinite(exec->kernels->compute_sums(a.rows, NULL, pr_get_column(a, k), 0).sum))
            return false;
    return true;
}

static penreg_status multiply_checked(const pr_predictor *predictor, const pr_exec_context *exec,
                                      pr_index_list cols, pr_matrix_view b, pr_matrix_view out)
{
    const pr_matrix *x = predictor->data->x;
    const pr_index_view col_view =
        cols.count == x->cols ? pr_make_range(x->cols) : pr_view_list(cols);
    PR_TRY(pr_multiply(
        &(pr_multiplication){
            .x = x, .rows = predictor->rows, .cols = col_view, .centers = NULL, .b = b, .out = out},
        exec));
    if (is_finite_matrix(exec, out)) return PENREG_OK;
    PR_TRY(pr_check_values(x, exec, predictor->rows, col_view));
    return PR_FAIL(PENREG_ERR_NUMERICAL, "a prediction overflows");
}

/* Shares the first non-empty grid, if all its points are factored and it is used more than once. */
static penreg_status share_filters(pr_arena *arena, pr_predictor *predictor,
                                   const penreg_path *path, int64_t point_count,
                                   const pr_exec_context *exec)
{
    int64_t target = 0;
    while (target + 1 < path->targets && path->target_paths[target].length == 0)
        target++;
    const pr_path_slice grid = {
        .path = path, .target = target, .count = path->target_paths[target].length};
    if (point_count <= grid.count || grid.count == 0 ||
        pr_get_uniform_prefix(grid).count < grid.count ||
        pr_get_points(grid)->storage != PR_FACTORED)
        return PENREG_OK;
    const pr_filter_spec spec = {.kind = PR_FILTER_COEFFICIENT,
                                 .rank = path->factors.basis.cols - path->factors.unpenalized_rank,
                                 .eigenvalues = path->factors.eigenvalues,
                                 .unit = path->target_paths[target].ridge_unit};
    return pr_share_filters(arena, &spec, grid, point_count / grid.count, exec,
                            &predictor->filters);
}

penreg_status pr_precompute_components(pr_arena *arena, pr_predictor *predictor,
                                       const penreg_path *path, int64_t point_count,
                                       const pr_exec_context *exec)
{
    const pr_matrix_view basis = path->factors.basis;
    const double n = (double)predictor->rows.count;
    const double rank = (double)basis.cols;
    const double pass_cost =
        n * pr_estimate_pass_cost(predictor->data->x) / (double)predictor->data->x->rows;
    if (basis.cols == 0 || rank * (pass_cost + n * (double)point_count) >=
                               (double)point_count * (pass_cost + rank * (double)path->cols))
        return PENREG_OK;
    pr_index_list used_cols = pr_allocate_list(arena, path->cols);
    predictor->components = pr_allocate_matrix(arena, predictor->rows.count, basis.cols);
    PR_TRY(arena->status);
    for (int64_t j = 0; j < path->cols; j++) {
        int64_t k = 0;
        while (k < basis.cols && pr_get_column(basis, k)[j] == 0)
            k++;
        if (k < basis.cols) pr_append(&used_cols, j);
    }
    const pr_matrix_view used_basis = used_cols.count == path->cols
                                          ? basis
                                          : pr_allocate_matrix(arena, used_cols.count, basis.cols);
    PR_TRY(arena->status);
    for (int64_t k = 0; used_cols.count < path->cols && k < basis.cols; k++)
        pr_gather(pr_get_column(basis, k), used_cols, pr_get_column(used_basis, k));
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    PR_TRY(
        multiply_checked(predictor, &silent_context, used_cols, used_basis, predictor->components));
    predictor->has_components = true;
    return share_filters(arena, predictor, path, point_count, exec);
}

static void apply_shared_filters(const pr_predictor *predictor, pr_path_slice segment,
                                 const pr_exec_context *exec, pr_matrix_view workspace,
                                 pr_matrix_view out)
{
    const pr_factors *factors = &segment.path->factors;
    const pr_matrix_view components = predictor->components;
    const int64_t unpenalized_rank = factors->unpenalized_rank;
    const double *projected_rhs = pr_get_column(factors->projected_rhs, segment.target);
    if (unpenalized_rank > 0) {
        for (int64_t l = 0; l < segment.count; l++)
            pr_copy(unpenalized_rank, projected_rhs, pr_get_column(workspace, l));
        pr_parallel_gemm(exec, 1, pr_slice_columns(components, 0, unpenalized_rank),
                         PR_NO_TRANSPOSE, pr_slice_rows(workspace, 0, unpenalized_rank), 0, out);
    }
    pr_apply_low_rank(
        &predictor->filters.table, exec,
        pr_slice_columns(components, unpenalized_rank, components.cols - unpenalized_rank),
        projected_rhs + unpenalized_rank, unpenalized_rank > 0, out, workspace);
}

static penreg_status predict_from_components(pr_arena *arena, const pr_predictor *predictor,
                                             pr_path_slice segment, const pr_exec_context *exec,
                                             pr_matrix_view out)
{
    const pr_matrix_view components = predictor->components;
    const bool is_shared = pr_has_shared_filters(&predictor->filters, segment);
    const pr_matrix_view workspace = pr_allocate_matrix(
        arena, components.cols + (is_shared ? components.rows : 0), segment.count);
    PR_TRY(arena->status);
    if (is_shared) {
        apply_shared_filters(predictor, segment, exec, workspace, out);
    } else {
        pr_compute_spectral_coefficients(segment, exec->kernels, workspace);
        pr_parallel_gemm(exec, 1, components, PR_NO_TRANSPOSE, workspace, 0, out);
    }
    const double cost = (double)(components.rows * components.cols) * (double)segment.count;
    return pr_report_progress(exec, 1, cost / PR_BLAS3_SPEEDUP);
}

static penreg_status predict_segment(pr_arena *arena, const pr_predictor *predictor,
                                     pr_path_slice segment, const pr_exec_context *exec,
                                     pr_matrix_view out)
{
    if (predictor->has_components && pr_get_points(segment)->storage == PR_FACTORED)
        return predict_from_components(arena, predictor, segment, exec, out);
    pr_index_list cols;
    pr_matrix_view coefficients;
    PR_TRY(pr_expand_used_coefficients(arena, segment, exec, &cols, &coefficients));
    return multiply_checked(predictor, exec, cols, coefficients, out);
}

penreg_status pr_predict(const pr_predictor *predictor, pr_path_slice slice,
                         const pr_exec_context *exec, pr_matrix_view out)
{
    for (pr_path_slice remaining = slice; remaining.count > 0;) {
        const pr_path_slice segment = pr_get_uniform_prefix(remaining);
        const pr_exec_context segment_exec =
            pr_create_subcontext(exec, (double)segment.count / (double)slice.count);
        const pr_matrix_view segment_out =
            pr_slice_columns(out, segment.first - slice.first, segment.count);
        pr_arena arena = {0};
        PR_TRY(pr_destroy_and_return(
            &arena, predict_segment(&arena, predictor, segment, &segment_exec, segment_out)));
        remaining = pr_skip_prefix(remaining, segment);
    }
    const double *offset = predictor->data->offset;
    for (int64_t k = 0; k < slice.count; k++) {
        double *eta = pr_get_column(out, k);
        exec->kernels->scale(out.rows, 1, NULL, eta, -pr_get_points(slice)[k].intercept, eta);
        for (int64_t i = 0; offset && i < out.rows; i++)
            eta[i] += offset[pr_get_index(predictor->rows, i)];
    }
    return PENREG_OK;
}
