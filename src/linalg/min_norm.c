#include "linalg/min_norm.h"

#include "base/tolerances.h"

/* Set the weights to the inverse norms, scaled to at most 1. A column that is in no dependence has
 * the same theta for any norm, so its weight is 1, which improves the conditioning. Returns whether
 * any weight differs from 1. */
static bool compute_column_weights(pr_matrix_view vectors, const double *norm, double *weight)
{
    pr_fill(vectors.rows, 1, weight);
    for (int64_t k = 0; k < vectors.cols; k++)
        for (int64_t j = 0; j < vectors.rows; j++)
            weight[j] -= pr_square(pr_get_column(vectors, k)[j]);
    double min_norm = INFINITY;
    for (int64_t j = 0; j < vectors.rows; j++)
        if (weight[j] > PR_MIN_NULL_LEVERAGE) min_norm = pr_min_double(min_norm, norm[j]);
    bool is_weighted = false;
    for (int64_t j = 0; j < vectors.rows; j++) {
        weight[j] = weight[j] > PR_MIN_NULL_LEVERAGE
                        ? pr_max_double(min_norm / norm[j], PR_MIN_NORM_WEIGHT)
                        : 1;
        is_weighted |= weight[j] != 1;
    }
    return is_weighted;
}

static void scale_rows(const pr_exec_context *exec, const double *weight, pr_matrix_view source,
                       pr_matrix_view destination)
{
    for (int64_t k = 0; k < source.cols; k++)
        exec->kernels->scale(source.rows, 1, weight, pr_get_column(source, k), 0,
                             pr_get_column(destination, k));
}

/* With D the inverse norms, B = D^2 V (V'D^2 V)^-1. One step of refinement, B (2 I - V'B), restores
 * V'B = I, on which the fit depends. */
penreg_status pr_compute_min_norm_basis(pr_arena *arena, const pr_exec_context *exec,
                                        pr_matrix_view vectors, const double *norm,
                                        pr_matrix_view *out)
{
    *out = vectors;
    double *weight = PR_ALLOC(arena, double, vectors.rows);
    PR_TRY(arena->status);
    if (vectors.cols == vectors.rows || vectors.cols == 0 ||
        !compute_column_weights(vectors, norm, weight))
        return PENREG_OK;
    const pr_matrix_view approximate = pr_allocate_matrix(arena, vectors.rows, vectors.cols);
    const pr_matrix_view correction = pr_allocate_zero_matrix(arena, vectors.cols, vectors.cols);
    *out = pr_allocate_matrix(arena, vectors.rows, vectors.cols);
    PR_TRY(arena->status);
    scale_rows(exec, weight, vectors, approximate);
    PR_TRY(pr_compute_dual_basis(approximate));
    scale_rows(exec, weight, approximate, approximate);
    for (int64_t k = 0; k < vectors.cols; k++)
        pr_get_column(correction, k)[k] = 2;
    pr_parallel_gemm(exec, -1, vectors, PR_TRANSPOSE, approximate, 1, correction);
    pr_parallel_gemm(exec, 1, approximate, PR_NO_TRANSPOSE, correction, 0, *out);
    return PENREG_OK;
}
