/* Column pivoting gives B diag(scales) P = Q T, with a trapezoid T whose row norms decrease. The
 * SVD of such a T is accurate in every singular value (Drmac, "Algorithm 977", 2017). An entry of V
 * that belongs to a large column and a small singular value is tiny, and still has an absolute
 * error of epsilon; back substitution in T V = W S restores it. */
#include "linalg/graded_svd.h"

#include "base/tolerances.h"

/* Divide and conquer has errors of epsilon times the ratio of the singular values. Above this ratio
 * it is not tried, since it would fail PR_MAX_FAST_SVD_ERROR. */
static const double MAX_FAST_SVD_RATIO = 1e8;

/* A Gram-Schmidt step reads a column for the projection, the update and the norm. */
enum { PASSES_PER_STEP = 3 };

typedef struct pivoted_qr {
    pr_matrix_view q;
    pr_matrix_view transposed; /* T' */
    int32_t *permutation;      /* The column of B at each row of T'. */
    double dropped_scale;
} pivoted_qr;

static void swap_doubles(double *a, double *b)
{
    const double value = *a;
    *a = *b;
    *b = value;
}

/* Swap the remaining column of largest norm to index k. Returns false if all are zero. */
static bool select_pivot(const pivoted_qr *qr, const double *norms, int64_t k)
{
    int64_t pivot = k;
    for (int64_t i = k + 1; i < qr->transposed.rows; i++)
        if (norms[qr->permutation[i]] > norms[qr->permutation[pivot]]) pivot = i;
    const int32_t j = qr->permutation[pivot];
    qr->permutation[pivot] = qr->permutation[k];
    qr->permutation[k] = j;
    for (int64_t earlier = 0; earlier < k; earlier++)
        swap_doubles(pr_get_column(qr->transposed, earlier) + k,
                     pr_get_column(qr->transposed, earlier) + pivot);
    return norms[j] > 0;
}

/* Set column k of Q to `column`, reorthogonalized and normalized. */
static void set_unit_vector(const pivoted_qr *qr, const pr_kernels *kernels, const double *column,
                            int64_t k)
{
    const int64_t n = qr->q.rows;
    double *q = pr_get_column(qr->q, k);
    pr_copy(n, column, q);
    for (int64_t earlier = 0; earlier < k; earlier++)
        kernels->axpy(n, -kernels->dot(n, pr_get_column(qr->q, earlier), q), NULL,
                      pr_get_column(qr->q, earlier), q);
    kernels->scale(n, 1 / sqrt(kernels->dot(n, q, q)), NULL, q, 0, q);
}

/* Modified Gram-Schmidt. LAPACK's pivoting would prefer the rounding error that remains of a large
 * dependent column to a small independent column. */
static penreg_status compute_pivoted_qr(pr_arena *arena, const pr_exec_context *exec,
                                        pr_matrix_view b, const double *scales, double resolution,
                                        pivoted_qr *qr)
{
    const pr_kernels *kernels = exec->kernels;
    double *norms = PR_ALLOC(arena, double, b.cols);
    *qr = (pivoted_qr){.q = pr_allocate_matrix(arena, b.rows, b.rows),
                       .transposed = pr_allocate_zero_matrix(arena, b.cols, b.rows),
                       .permutation = PR_ALLOC(arena, int32_t, b.cols)};
    PR_TRY(arena->status);
    for (int64_t j = 0; j < b.cols; j++) {
        const double norm = sqrt(kernels->dot(b.rows, pr_get_column(b, j), pr_get_column(b, j)));
        qr->permutation[j] = (int32_t)j;
        norms[j] = norm > resolution ? norm * scales[j] : 0;
    }
    int64_t rank = 0;
    for (; rank < b.rows && select_pivot(qr, norms, rank); rank++) {
        const double *q = pr_get_column(qr->q, rank);
        set_unit_vector(qr, kernels, pr_get_column(b, qr->permutation[rank]), rank);
        for (int64_t i = rank; i < b.cols; i++) {
            const int64_t j = qr->permutation[i];
            if (norms[j] == 0) continue;
            double *column = pr_get_column(b, j);
            const double projection = kernels->dot(b.rows, q, column);
            kernels->axpy(b.rows, -projection, NULL, q, column);
            pr_get_column(qr->transposed, rank)[i] = projection * scales[j];
            const double norm = sqrt(kernels->dot(b.rows, column, column));
            norms[j] = norm > resolution ? norm * scales[j] : 0;
            if (norms[j] == 0 && i > rank && rank + 1 < b.rows)
                qr->dropped_scale = pr_max_double(qr->dropped_scale, scales[j]);
        }
        PR_TRY(pr_report_progress(exec, 0, PASSES_PER_STEP * (double)(b.rows * (b.cols - rank))));
    }
    qr->q.cols = qr->transposed.cols = rank;
    return PENREG_OK;
}

/* T = W diag(values) V' */
typedef struct trapezoid_svd {
    pr_matrix_view w_transposed, v;
    double *values;
    pr_matrix_view residual; /* Workspace, rank x rank. */
} trapezoid_svd;

/* Solve the rows of T v = value w whose diagonal entry exceeds the singular value. Returns the
 * maximum of the change in v and the relative residual of the other rows. */
static double correct_vectors(const pr_exec_context *exec, pr_matrix_view transposed,
                              const trapezoid_svd *svd)
{
    const int64_t rank = transposed.cols;
    double error = 0;
    pr_parallel_gemm(exec, -1, transposed, PR_TRANSPOSE, svd->v, 0, svd->residual);
    for (int64_t k = 0; k < rank; k++) {
        double *residual = pr_get_column(svd->residual, k);
        int64_t large_count = 0;
        while (large_count < rank &&
               pr_get_column(transposed, large_count)[large_count] > svd->values[k])
            large_count++;
        for (int64_t i = 0; i < rank; i++) {
            residual[i] += svd->values[k] * pr_get_column(svd->w_transposed, i)[k];
            if (i >= large_count) error = pr_max_double(error, fabs(residual[i]) / svd->values[k]);
        }
        exec->kernels->solve_backward(
            pr_slice_rows(pr_slice_columns(transposed, 0, large_count), 0, large_count), residual);
        exec->kernels->axpy(large_count, 1, NULL, residual, pr_get_column(svd->v, k));
        error = pr_max_double(error,
                              exec->kernels->compute_sums(large_count, NULL, residual, 0).max_abs);
    }
    return svd->values[rank - 1] > 0 ? error : INFINITY;
}

static penreg_status decompose_trapezoid(const pr_exec_context *exec, pr_matrix_view transposed,
                                         const trapezoid_svd *svd, double *error)
{
    const int64_t last = transposed.cols - 1;
    const double ratio = transposed.data[0] / pr_get_column(transposed, last)[last];
    *error = INFINITY;
    if (ratio <= MAX_FAST_SVD_RATIO) {
        PR_TRY(pr_compute_svd(transposed, svd->v, svd->values, svd->w_transposed));
        *error = correct_vectors(exec, transposed, svd);
    }
    if (*error <= PR_MAX_FAST_SVD_ERROR) return PENREG_OK;
    PR_TRY(pr_compute_svd_by_qr_iteration(transposed, svd->v, svd->values, svd->w_transposed));
    *error = 0;
    const int correction_count =
        1 + (int)(log10(pr_min_double(ratio, DBL_MAX)) / PR_DIGITS_PER_CORRECTION);
    for (int count = 0; count < correction_count; count++)
        *error = pr_max_double(*error, correct_vectors(exec, transposed, svd));
    return PENREG_OK;
}

static penreg_status compute_graded_svd(pr_arena *arena, pr_arena *workspace,
                                        const pr_exec_context *exec, pr_matrix_view b,
                                        const double *scales, double resolution, pr_graded_svd *out)
{
    pivoted_qr qr;
    PR_TRY(compute_pivoted_qr(workspace, exec, b, scales, resolution, &qr));
    const int64_t rank = qr.q.cols;
    *out = (pr_graded_svd){.left = pr_allocate_matrix(arena, b.rows, rank),
                           .right = pr_allocate_matrix(arena, b.cols, rank),
                           .values = PR_ALLOC(arena, double, rank),
                           .dropped_scale = qr.dropped_scale};
    const trapezoid_svd svd = {.w_transposed = pr_allocate_matrix(workspace, rank, rank),
                               .v = pr_allocate_matrix(workspace, b.cols, rank),
                               .values = out->values,
                               .residual = pr_allocate_matrix(workspace, rank, rank)};
    PR_TRY(arena->status);
    PR_TRY(workspace->status);
    if (rank == 0) return PENREG_OK;
    PR_TRY(decompose_trapezoid(exec, qr.transposed, &svd, &out->relative_error));
    pr_gemm(1, qr.q, PR_NO_TRANSPOSE, svd.w_transposed, PR_TRANSPOSE, 0, out->left);
    for (int64_t k = 0; k < rank; k++)
        for (int64_t i = 0; i < b.cols; i++)
            pr_get_column(out->right, k)[qr.permutation[i]] = pr_get_column(svd.v, k)[i];
    return PENREG_OK;
}

penreg_status pr_compute_graded_svd(pr_arena *arena, const pr_exec_context *exec, pr_matrix_view b,
                                    const double *scales, double resolution, pr_graded_svd *out)
{
    pr_arena workspace = {0};
    return pr_destroy_and_return(
        &workspace, compute_graded_svd(arena, &workspace, exec, b, scales, resolution, out));
}
