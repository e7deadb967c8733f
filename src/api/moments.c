/* Moments handles. */
#include "matrix/moments.h"

#include "api/arguments.h"
#include "api/metadata.h"

/* A floor on standard deviations, such that the product of two reciprocals is finite. */
static const double MIN_STANDARD_DEVIATION = 1e-150;
/* A correlation matrix may be asymmetric, or have negative eigenvalues, by these amounts, which
 * cover the rounding errors of computing a covariance in double precision. */
static const double SYMMETRY_TOLERANCE = 1e-8;
static const double DEFINITENESS_TOLERANCE = 1e-9;
/* Correlations are clamped to this, which is invalid but cannot cause overflow. */
static const double CORRELATION_CLAMP = 2;
/* Scaled sums must stay this factor below overflow, so that they can still be merged. */
static const double OVERFLOW_MARGIN = 4;

penreg_status penreg_moments_new(int64_t cols, int64_t targets, penreg_moments **out)
{
    PR_CLEAR_OUT(out);
    PR_TRY(pr_check_size("cols", cols, 1));
    PR_TRY(pr_check_size("targets", targets, 1));
    PR_TRY(pr_check_size("cols + targets", cols + targets, 2));
    return pr_moments_create(cols, targets, out);
}

void penreg_moments_free(penreg_moments *moments)
{
    pr_moments_free(moments);
}

/* The correlation matrix plus a small diagonal shift must have a Cholesky factor. */
static penreg_status check_covariance(pr_arena *arena, pr_matrix_view covariance)
{
    const int64_t order = covariance.rows;
    const pr_matrix_view correlation = pr_allocate_matrix(arena, order, order);
    double *inverse_sd = PR_ALLOC(arena, double, order);
    PR_TRY(arena->status);
    for (int64_t j = 0; j < order; j++) {
        const double variance = pr_get_column(covariance, j)[j];
        PR_REQUIRE(variance >= 0 && pr_is_in_safe_range(sqrt(variance)), PENREG_ERR_DATA,
                   "covariance has %g at row %" PRId64 ", column %" PRId64, variance, j, j);
        inverse_sd[j] = 1 / pr_max_double(sqrt(variance), MIN_STANDARD_DEVIATION);
    }
    for (int64_t j = 0; j < order; j++) {
        for (int64_t i = 0; i < order; i++) {
            const double value = pr_get_column(covariance, j)[i];
            const double transposed = pr_get_column(covariance, i)[j];
            PR_REQUIRE(isfinite(value + transposed) &&
                           fabs(value - transposed) * inverse_sd[i] * inverse_sd[j] <=
                               SYMMETRY_TOLERANCE,
                       PENREG_ERR_DATA,
                       "covariance must be finite and symmetric, but has %g at row %" PRId64
                       ", column %" PRId64 " and %g in the transposed entry",
                       value, i, j, transposed);
            pr_get_column(correlation, j)[i] = pr_clamp(value * inverse_sd[i] * inverse_sd[j],
                                                        -CORRELATION_CLAMP, CORRELATION_CLAMP) +
                                               (i == j) * DEFINITENESS_TOLERANCE;
        }
    }
    pr_conditioning conditioning;
    PR_TRY(pr_solve_definite(correlation, pr_make_view(inverse_sd, order, 1), &conditioning));
    PR_REQUIRE(isfinite(conditioning.inverse_norm), PENREG_ERR_DATA,
               "covariance is not positive semi-definite");
    return PENREG_OK;
}

static penreg_status fill_from_covariance(penreg_moments *moments, const double *means,
                                          const double *values)
{
    const int64_t order = moments->cols + moments->targets;
    const pr_matrix_view covariance = pr_make_view((double *)values, order, order);
    pr_arena arena = {0};
    pr_blas_enter();
    const penreg_status status =
        pr_destroy_and_return(&arena, check_covariance(&arena, covariance));
    pr_blas_leave();
    PR_TRY(status);
    for (int64_t j = 0; j < order; j++) {
        if (!pr_is_in_safe_range(means[j]))
            return pr_report_invalid_value(means[j], "means", j, -1);
        const double *column = pr_get_column(covariance, j);
        moments->mean[j].high = means[j];
        moments->max_abs[j] = sqrt(column[j]);
        pr_moments_infer_mode(moments, j);
        for (int64_t i = j < moments->cols ? j : 0; i < moments->cols; i++)
            pr_get_column(moments->gram, j)[i] = moments->weight * column[i];
        if (j >= moments->cols)
            moments->sum_squares[j - moments->cols] = moments->weight * column[j];
    }
    return PENREG_OK;
}

penreg_status penreg_moments_from_covariance(const double *means, const double *covariance,
                                             int64_t cols, int64_t targets, int64_t rows,
                                             penreg_moments **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(means);
    PR_NOT_NULL(covariance);
    PR_TRY(pr_check_range("rows", rows, 1, INT64_MAX));
    PR_TRY(penreg_moments_new(cols, targets, out));
    (*out)->rows = rows;
    (*out)->weight = (double)rows;
    return pr_moments_free_on_error(fill_from_covariance(*out, means, covariance), out);
}

static penreg_status copy_contents(const penreg_moments *source, penreg_moments *copy)
{
    if (source->metadata) {
        penreg_metadata *metadata = NULL;
        PR_TRY(penreg_metadata_copy(source->metadata, &metadata));
        copy->metadata = pr_transfer_metadata(metadata, &copy->arena);
    }
    return penreg_moments_merge(copy, source);
}

penreg_status penreg_moments_copy(const penreg_moments *moments, penreg_moments **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(moments);
    PR_TRY(pr_moments_create(moments->cols, moments->targets, out));
    return pr_moments_free_on_error(copy_contents(moments, *out), out);
}

static penreg_status check_shape(const penreg_moments *moments, const char *name, int64_t cols,
                                 int64_t targets)
{
    PR_REQUIRE(cols == moments->cols && targets == moments->targets, PENREG_ERR_ARGUMENT,
               "%s has %" PRId64 " columns and %" PRId64 " targets, but the moments have %" PRId64
               " and %" PRId64,
               name, cols, targets, moments->cols, moments->targets);
    return PENREG_OK;
}

penreg_status penreg_moments_add(penreg_moments *moments, const penreg_data *data,
                                 const penreg_options *options)
{
    PR_NOT_NULL(moments);
    PR_NOT_NULL(data);
    PR_REQUIRE(data->y, PENREG_ERR_ARGUMENT, "data has no response y");
    PR_TRY(check_shape(moments, "data", data->x.cols, data->targets));
    pr_call_state call;
    pr_input input;
    penreg_moments *batch_moments = NULL;
    const pr_exec_context *exec =
        pr_begin_call_with_options(&call, pr_get_options_or_defaults(options));
    penreg_status status = pr_init_input(&input, data, pr_get_options_or_defaults(NULL), exec);
    status = status ? status : pr_compute_moments(&input.data, exec, &batch_moments);
    status = pr_end_call(&call, pr_destroy_and_return(&input.arena, status));
    status = status ? status : pr_moments_merge(moments, batch_moments, exec->kernels);
    pr_moments_free(batch_moments);
    return status;
}

penreg_status penreg_moments_merge(penreg_moments *moments, const penreg_moments *other)
{
    PR_NOT_NULL(moments);
    PR_NOT_NULL(other);
    PR_TRY(check_shape(moments, "other", other->cols, other->targets));
    return pr_moments_merge(moments, other, pr_select_kernels(0));
}

penreg_status penreg_moments_scale(penreg_moments *moments, double factor)
{
    PR_NOT_NULL(moments);
    PR_REQUIRE(factor >= 0 && isfinite(factor), PENREG_ERR_ARGUMENT,
               "factor is %g; it must be finite and at least 0", factor);
    double max_sum = moments->weight;
    for (int64_t j = 0; j < moments->cols + moments->targets; j++)
        max_sum = pr_max_double(max_sum, pr_moments_get_column_stats(moments, j, true).sum_squares);
    PR_REQUIRE(isfinite(OVERFLOW_MARGIN * max_sum * factor), PENREG_ERR_DATA,
               "a factor of %g makes the sums overflow", factor);
    moments->weight *= factor;
    if (moments->weight == 0) return penreg_moments_reset(moments);
    for (int64_t j = 0; j < moments->cols + moments->targets; j++)
        moments->mode[j].other_weight *= factor;
    pr_select_kernels(0)->scale(pr_count_moment_products(moments->cols, moments->targets), factor,
                                NULL, moments->gram.data, 0, moments->gram.data);
    return PENREG_OK;
}

penreg_status penreg_moments_reset(penreg_moments *moments)
{
    PR_NOT_NULL(moments);
    pr_moments_clear(moments);
    return PENREG_OK;
}

penreg_status penreg_moments_get(const penreg_moments *moments, penreg_moments_field field,
                                 double *out, int64_t length)
{
    PR_NOT_NULL(moments);
    if (field >= PENREG_MOMENTS_WEIGHT && field <= PENREG_MOMENTS_HAS_OFFSET) {
        const double values[] = {moments->weight, (double)moments->rows, (double)moments->cols,
                                 (double)moments->targets, moments->has_offset};
        return pr_write_scalar(values[field - PENREG_MOMENTS_WEIGHT], out, length);
    }
    PR_REQUIRE(field == PENREG_MOMENTS_MEANS, PENREG_ERR_ARGUMENT,
               "field %d is not a valid penreg_moments_field", (int)field);
    PR_TRY(pr_check_capacity("out", out, length, moments->cols + moments->targets));
    for (int64_t j = 0; j < moments->cols + moments->targets; j++)
        out[j] = moments->mean[j].high;
    return PENREG_OK;
}
