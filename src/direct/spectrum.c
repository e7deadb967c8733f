#include "direct/spectrum.h"

#include "base/index_list.h"
#include "base/parallel_blas.h"
#include "base/tolerances.h"
#include "direct/null_space_check.h"
#include "linalg/graded_svd.h"
#include "linalg/truncated_svd.h"

/* An upper bound on the rank of A, from its dimensions. */
static int64_t get_max_rank(const pr_standard_form *form)
{
    return pr_max(0, pr_min(form->penalized.cols.count,
                            form->rows - form->problem.has_intercept - form->unpenalized.rank));
}

static penreg_status decompose_by_svd(pr_arena *arena, const pr_exec_context *exec,
                                      pr_spectrum *spectrum)
{
    const pr_standard_form *form = spectrum->standard_form;
    pr_thin_svd svd;
    PR_TRY(pr_compute_truncated_svd(arena, exec, form->matrix, form->deflated_norm, &svd));
    spectrum->rank = pr_min(svd.left.cols, get_max_rank(form));
    spectrum->eigenvalues = svd.values;
    spectrum->left = pr_slice_columns(svd.left, 0, spectrum->rank);
    spectrum->vectors = pr_slice_columns(svd.right, 0, spectrum->rank);
    for (int64_t k = 0; k < spectrum->rank; k++)
        spectrum->eigenvalues[k] =
            pr_max_double(spectrum->eigenvalues[k] * spectrum->eigenvalues[k], DBL_MIN);
    if (spectrum->rank > 0) {
        spectrum->min_eigenvalue = spectrum->eigenvalues[spectrum->rank - 1];
        spectrum->range = (pr_eigenvalue_range){
            .max = spectrum->eigenvalues[0],
            .min = spectrum->rank == get_max_rank(form) ? spectrum->min_eigenvalue : 0,
            .size = spectrum->eigenvalues[0] + form->deflated_norm};
    }
    return PENREG_OK;
}

/* Eigenvalues within the rounding error are clamped to a positive minimum, since their entries of
 * V'A'y are still correct. They are dropped only if the dimensions or the rows prove them zero. */
static penreg_status decompose_by_eigenvectors(pr_arena *arena, const pr_exec_context *exec,
                                               pr_spectrum *spectrum)
{
    const pr_standard_form *form = spectrum->standard_form;
    const int64_t order = form->matrix.rows;
    double *values = PR_ALLOC(arena, double, order);
    PR_TRY(arena->status);
    spectrum->eigenvalues = values;
    spectrum->vectors = pr_slice_columns(form->matrix, 0, 0);
    /* Moments built from a covariance matrix may have a rank above their row count. */
    const int64_t max_rank = form->problem.data ? get_max_rank(form) : order;
    if (max_rank == 0) return PENREG_OK;
    PR_TRY(pr_check_order(order));
    PR_TRY(pr_compute_eigenvectors(form->matrix, values));
    spectrum->range.max = pr_max_double(values[order - 1], DBL_MIN);
    const double matrix_norm = spectrum->range.size = spectrum->range.max + form->deflated_norm;
    int64_t null_count = 0;
    while (null_count < order && values[null_count] <= PR_NULL_EIGENVALUE_FACTOR *
                                                           pr_get_factorization_error(form) *
                                                           matrix_norm)
        null_count++;
    bool is_null = null_count <= order - get_max_rank(form);
    if (!is_null && null_count < order)
        PR_TRY(pr_check_null_space(form, exec, pr_slice_columns(form->matrix, 0, null_count),
                                   matrix_norm, &is_null));
    const int64_t dropped_count = is_null ? pr_max(null_count, order - max_rank) : 0;
    spectrum->min_eigenvalue = null_count < order ? values[pr_max(null_count, dropped_count)] : 0;
    spectrum->range.min = null_count <= dropped_count ? spectrum->min_eigenvalue : 0;
    spectrum->rank = order - dropped_count;
    spectrum->eigenvalues = values + dropped_count;
    spectrum->vectors = pr_slice_columns(form->matrix, dropped_count, spectrum->rank);
    for (int64_t k = 0; k < spectrum->rank; k++)
        spectrum->eigenvalues[k] = pr_max_double(spectrum->eigenvalues[k],
                                                 pr_max_double(DBL_EPSILON * matrix_norm, DBL_MIN));
    return pr_report_progress(exec, 0, pow((double)order, 3));
}

/* With PR_BY_KERNEL the eigenvectors are U. V = A'U / sqrt(e) is stored without the factor A'. */
static penreg_status derive_right_vectors(pr_arena *arena, const pr_exec_context *exec,
                                          pr_spectrum *spectrum)
{
    spectrum->left = spectrum->vectors;
    spectrum->vectors = pr_allocate_matrix(arena, spectrum->left.rows, spectrum->rank);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < spectrum->rank; k++)
        exec->kernels->scale(spectrum->left.rows, 1 / sqrt(spectrum->eigenvalues[k]), NULL,
                             pr_get_column(spectrum->left, k), 0,
                             pr_get_column(spectrum->vectors, k));
    return PENREG_OK;
}

/* Convert the spectrum of B to that of A = B diag(column_scales), by the graded SVD of
 * diag(sqrt(e)) V' diag(column_scales). The rank is determined on B. */
static penreg_status restore_scales(pr_arena *arena, const pr_exec_context *exec,
                                    pr_spectrum *spectrum)
{
    const pr_standard_form *form = spectrum->standard_form;
    const int64_t cols = form->penalized.cols.count;
    const bool is_svd = form->problem.method == PR_BY_SVD;
    const pr_eigenvalue_range equilibrated_range = spectrum->range;
    const pr_matrix_view sqrt_gram = pr_allocate_matrix(arena, spectrum->rank, cols);
    PR_TRY(arena->status);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t k = 0; k < spectrum->rank; k++)
            pr_get_column(sqrt_gram, j)[k] =
                sqrt(spectrum->eigenvalues[k]) * pr_get_column(spectrum->vectors, k)[j];
    /* The error in a Gram matrix's null vectors is inversely proportional to the smallest nonzero
     * singular value. */
    const double resolution =
        is_svd
            ? pr_get_svd_resolution(form->rows, cols) * sqrt(equilibrated_range.size)
            : PR_GRAM_ERROR_FACTOR * pr_get_factorization_error(form) * equilibrated_range.size /
                  sqrt(pr_max_double(equilibrated_range.min, PR_NULL_EIGENVALUE_FACTOR *
                                                                 pr_get_factorization_error(form) *
                                                                 equilibrated_range.size));
    pr_graded_svd svd;
    PR_TRY(pr_compute_graded_svd(arena, exec, sqrt_gram, form->column_scales, resolution, &svd));
    pr_arena_free(arena, sqrt_gram.data);
    const int64_t rank = svd.left.cols;
    const pr_matrix_view left = pr_allocate_matrix(arena, spectrum->left.rows, rank);
    PR_TRY(arena->status);
    double cancellation = 0;
    if (is_svd && rank > 0)
        pr_parallel_gemm(exec, 1, spectrum->left, PR_NO_TRANSPOSE, svd.left, 0, left);
    for (int64_t k = 0; k < rank; k++) {
        double *vector = pr_get_column(svd.right, k);
        exec->kernels->scale(cols, 1, form->column_scales, vector, 0, vector);
        svd.values[k] = pr_max_double(svd.values[k] * svd.values[k], DBL_MIN);
        /* A singular vector may cancel large columns even if B is well conditioned. */
        cancellation += form->weight * (exec->kernels->dot(cols, vector, vector) / svd.values[k]);
    }
    const double min_eigenvalue = rank > 0 ? svd.values[rank - 1] : 0;
    const double max_eigenvalue = rank > 0 ? svd.values[0] : 0;
    const double min_equilibrated_eigenvalue =
        is_svd ? spectrum->min_eigenvalue : equilibrated_range.min;
    const pr_eigenvalue_range range = {
        .max = max_eigenvalue,
        .min = equilibrated_range.min > 0 && rank == spectrum->rank ? min_eigenvalue : 0,
        .size = max_eigenvalue + form->deflated_norm * pr_square(pr_get_max_column_scale(form)),
        .scaled_condition =
            pr_max_double(equilibrated_range.size / min_equilibrated_eigenvalue, cancellation),
        .relative_error = svd.relative_error,
        .dropped_squared_norm = pr_square(resolution * svd.dropped_scale)};
    *spectrum = (pr_spectrum){.standard_form = form,
                              .rank = rank,
                              .eigenvalues = svd.values,
                              .vectors = svd.right,
                              .left = left,
                              .range = range,
                              .min_eigenvalue = min_eigenvalue};
    return PENREG_OK;
}

static penreg_status project_targets(pr_arena *arena, const pr_exec_context *exec,
                                     pr_spectrum *spectrum)
{
    const pr_standard_form *form = spectrum->standard_form;
    const bool is_gram = form->problem.method == PR_BY_GRAM;
    spectrum->inverse_eigenvalues = PR_ALLOC(arena, double, spectrum->rank);
    spectrum->projected_rhs = pr_allocate_matrix(arena, spectrum->rank, form->targets);
    spectrum->orthogonal_rss = PR_ALLOC(arena, double, form->targets);
    double *singular_values = PR_ALLOC(arena, double, spectrum->rank);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < spectrum->rank; k++) {
        spectrum->inverse_eigenvalues[k] = 1 / spectrum->eigenvalues[k];
        singular_values[k] = sqrt(spectrum->eigenvalues[k]);
    }
    if (spectrum->rank > 0)
        pr_parallel_gemm(exec, 1, is_gram ? spectrum->vectors : spectrum->left, PR_TRANSPOSE,
                         form->rhs, 0, spectrum->projected_rhs);
    const bool spans_rows =
        !is_gram &&
        spectrum->rank + form->unpenalized.rank + form->problem.has_intercept >= form->rows;
    for (int64_t t = 0; t < form->targets; t++) {
        double *projected_rhs = pr_get_column(spectrum->projected_rhs, t);
        if (!is_gram)
            exec->kernels->scale(spectrum->rank, 1, singular_values, projected_rhs, 0,
                                 projected_rhs);
        const double fitted_sum_squares =
            exec->kernels
                ->compute_sums(spectrum->rank, spectrum->inverse_eigenvalues, projected_rhs, 0)
                .sum_squares;
        spectrum->orthogonal_rss[t] =
            spans_rows && spectrum->range.min > 0 ? 0 : form->sum_squares[t] - fitted_sum_squares;
    }
    return PENREG_OK;
}

penreg_status pr_compute_spectrum(pr_arena *arena, const pr_exec_context *exec,
                                  const pr_standard_form *form, pr_spectrum *out)
{
    *out = (pr_spectrum){.standard_form = form};
    const pr_ridge_method method = form->problem.method;
    PR_TRY((method == PR_BY_SVD ? decompose_by_svd : decompose_by_eigenvectors)(arena, exec, out));
    if (method == PR_BY_KERNEL) PR_TRY(derive_right_vectors(arena, exec, out));
    if (form->column_scales && out->rank > 0) PR_TRY(restore_scales(arena, exec, out));
    return project_targets(arena, exec, out);
}

penreg_status pr_get_spectrum_basis(const pr_spectrum *spectrum, const pr_exec_context *exec,
                                    pr_matrix_view out)
{
    const pr_unpenalized_block *unpenalized = &spectrum->standard_form->unpenalized;
    for (int64_t k = 0; k < unpenalized->rank; k++)
        pr_scatter(pr_get_column(unpenalized->basis, k), unpenalized->columns.cols,
                   pr_get_column(out, k));
    return pr_from_standard_form(spectrum->standard_form, exec, spectrum->vectors,
                                 pr_slice_columns(out, unpenalized->rank, spectrum->rank));
}

void pr_get_projected_rhs(const pr_spectrum *spectrum, pr_matrix_view out)
{
    const pr_unpenalized_block *unpenalized = &spectrum->standard_form->unpenalized;
    pr_copy_matrix(unpenalized->projected_rhs, out);
    pr_copy_matrix(spectrum->projected_rhs, pr_slice_rows(out, unpenalized->rank, spectrum->rank));
}

/* Along each column of U, the residual is lambda / (e + lambda) times the component of y. */
pr_ridge_fit pr_apply_filter_factors(const pr_spectrum *spectrum, const pr_kernels *kernels,
                                     int64_t target, double lambda, double *spectral_coefficients)
{
    const int64_t rank = spectrum->rank;
    kernels->divide(rank, pr_get_column(spectrum->projected_rhs, target), spectrum->eigenvalues,
                    lambda, spectral_coefficients);
    const double scaled_rss =
        kernels->compute_sums(rank, spectrum->inverse_eigenvalues, spectral_coefficients, 0)
            .sum_squares;
    pr_ridge_fit fit = {.rss = spectrum->orthogonal_rss[target],
                        .squared_norm =
                            kernels->dot(rank, spectral_coefficients, spectral_coefficients)};
    if (scaled_rss > PR_MIN_SAFE_SUM_SQUARES && scaled_rss < PR_MAX_SAFE_SUM_SQUARES) {
        fit.rss += lambda * (lambda * scaled_rss);
    } else {
        /* Multiplying by lambda before squaring avoids the overflow or underflow. */
        for (int64_t k = 0; k < rank; k++)
            fit.rss += pr_square(lambda * spectral_coefficients[k] *
                                 sqrt(spectrum->inverse_eigenvalues[k]));
    }
    fit.rss = pr_max_double(0, fit.rss);
    return fit;
}

double pr_compute_ridge_df(const pr_spectrum *spectrum, double lambda)
{
    double df = 0;
    for (int64_t k = 0; k < spectrum->rank; k++)
        df += spectrum->eigenvalues[k] / (spectrum->eigenvalues[k] + lambda);
    return df;
}
