#include "path/direct_points.h"

penreg_status pr_read_centers(pr_point_builder *builder)
{
    builder->centers = PR_ALLOC(&builder->arena, double, builder->fit->path->cols);
    PR_TRY(builder->arena.status);
    pr_get_centers(builder->standard_form, builder->centers);
    return PENREG_OK;
}

void pr_describe_point(const pr_point_builder *builder, int64_t target, const pr_ridge_fit *fit,
                       pr_point *point)
{
    const pr_standard_form *standard_form = builder->standard_form;
    const penreg_path *path = builder->fit->path;
    const double shift = point->lambda * path->target_paths[target].ridge_unit;
    const double tol = builder->fit->options->tol;
    const bool is_lost = pr_has_lost_objective(standard_form, target, shift, fit);
    point->gap = is_lost
                     ? 1
                     : pr_min_double(pr_bound_ridge_gap(standard_form, builder->eigenvalue_range,
                                                        target, shift, fit),
                                     1);
    /* With accurate coefficients, a larger gap is the rounding error of a tiny objective. */
    point->converged =
        point->gap <= tol ||
        (!is_lost && shift > 0 &&
         pr_meets_accuracy(standard_form, builder->eigenvalue_range, shift, PR_MIN_DIRECT_TOL));
    point->df =
        fit->df + (double)(standard_form->unpenalized.rank + standard_form->problem.has_intercept);
    pr_set_fit_statistics(path, point, fit->rss / 2, standard_form->total_sum_squares[target] / 2);
}

penreg_status pr_store_dense_point(const pr_point_builder *builder, int64_t target,
                                   double *coefficients, pr_point *point)
{
    const int64_t cols = builder->fit->path->cols;
    const pr_unpenalized_block *unpenalized = &builder->standard_form->unpenalized;
    for (int64_t k = 0; unpenalized->rank > 0 && k < unpenalized->solution.rows; k++)
        coefficients[unpenalized->columns.cols.data[k]] +=
            pr_get_column(unpenalized->solution, target)[k];
    point->storage = PR_DENSE;
    point->values = coefficients;
    point->intercept = builder->standard_form->center[target] -
                       builder->exec->kernels->dot(cols, builder->centers, coefficients);
    PR_REQUIRE(isfinite(point->intercept), PENREG_ERR_NUMERICAL,
               "the coefficients overflow at lambda = %g", point->lambda);
    return PENREG_OK;
}

penreg_status pr_store_solutions(const pr_point_builder *builder, pr_matrix_view solutions)
{
    penreg_path *path = builder->fit->path;
    const pr_matrix_view coefficients =
        pr_allocate_matrix(&path->arena, path->cols, builder->point_count);
    PR_TRY(path->arena.status);
    PR_TRY(pr_from_standard_form(builder->standard_form, builder->exec, solutions, coefficients));
    for (int64_t t = 0, next = 0; t < path->targets; t++)
        for (int64_t k = 0; k < path->target_paths[t].length; k++)
            if (path->target_paths[t].points[k].lambda > 0)
                PR_TRY(pr_store_dense_point(builder, t, pr_get_column(coefficients, next++),
                                            &path->target_paths[t].points[k]));
    return PENREG_OK;
}

static penreg_status store_factors(const pr_point_builder *builder, const pr_spectrum *spectrum)
{
    penreg_path *path = builder->fit->path;
    const pr_unpenalized_block *unpenalized = &builder->standard_form->unpenalized;
    const int64_t rank = unpenalized->rank + spectrum->rank;
    pr_factors *factors = &path->factors;
    *factors =
        (pr_factors){unpenalized->rank, pr_allocate_zero_matrix(&path->arena, path->cols, rank),
                     pr_allocate_matrix(&path->arena, rank, path->targets),
                     PR_ALLOC(&path->arena, double, spectrum->rank)};
    PR_TRY(path->arena.status);
    pr_get_projected_rhs(spectrum, factors->projected_rhs);
    pr_copy(spectrum->rank, spectrum->eigenvalues, factors->eigenvalues);
    return pr_get_spectrum_basis(spectrum, builder->exec, factors->basis);
}

/* For a factored path, projected_centers is basis' centers, which gives the intercepts. Otherwise
 * it is NULL, and each point's spectral coefficients are kept. */
static penreg_status describe_spectral_points(const pr_point_builder *builder,
                                              const pr_spectrum *spectrum,
                                              pr_matrix_view spectral_coefficients,
                                              const double *projected_centers)
{
    const penreg_path *path = builder->fit->path;
    const pr_kernels *kernels = builder->exec->kernels;
    const int64_t unpenalized_rank = builder->standard_form->unpenalized.rank;
    for (int64_t t = 0, next = 0; t < path->targets; t++) {
        const pr_target_path *target_path = &path->target_paths[t];
        const pr_target_path *previous = &path->target_paths[pr_max(t - 1, 0)];
        for (int64_t k = 0; k < target_path->length; k++) {
            pr_point *point = &target_path->points[k];
            const double shift = point->lambda * target_path->ridge_unit;
            if (point->lambda == 0) continue;
            double *column = pr_get_column(spectral_coefficients, projected_centers ? 0 : next++);
            pr_ridge_fit fit = pr_apply_filter_factors(spectrum, kernels, t, shift, column);
            const bool has_same_df = t > 0 && k < previous->length &&
                                     previous->points[k].lambda > 0 &&
                                     previous->points[k].lambda * previous->ridge_unit == shift;
            fit.df =
                has_same_df
                    ? previous->points[k].df -
                          (double)(unpenalized_rank + builder->standard_form->problem.has_intercept)
                    : pr_compute_ridge_df(spectrum, shift);
            pr_describe_point(builder, t, &fit, point);
            if (!projected_centers) continue;
            point->storage = unpenalized_rank + spectrum->rank > 0 ? PR_FACTORED : PR_SPARSE;
            point->intercept =
                builder->standard_form->center[t] -
                kernels->dot(spectrum->rank, projected_centers + unpenalized_rank, column) -
                kernels->dot(unpenalized_rank, projected_centers,
                             pr_get_column(path->factors.projected_rhs, t));
        }
        PR_TRY(pr_report_progress(builder->exec, 0,
                                  (double)(4 * target_path->length * spectrum->rank)));
    }
    return PENREG_OK;
}

static bool has_large_means(const pr_standard_form *standard_form)
{
    const pr_scales *scales = standard_form->problem.scales;
    const pr_index_list cols = standard_form->problem.penalty.used;
    bool is_large = false;
    for (int64_t k = 0; k < cols.count; k++)
        is_large |= fabs(scales->center[cols.data[k]].high) >
                    PR_MAX_FACTORED_MEAN * scales->scale[cols.data[k]];
    return is_large;
}

penreg_status pr_store_spectrum(pr_point_builder *builder, const pr_spectrum *spectrum)
{
    const penreg_path *path = builder->fit->path;
    const int64_t rank = spectrum->rank + builder->standard_form->unpenalized.rank;
    const bool is_factored =
        builder->point_count > rank && !has_large_means(builder->standard_form);
    const pr_matrix_view spectral_coefficients =
        pr_allocate_matrix(&builder->arena, spectrum->rank, is_factored ? 1 : builder->point_count);
    const pr_matrix_view product =
        is_factored
            ? pr_allocate_matrix(&builder->arena, rank, 1)
            : pr_allocate_matrix(&builder->arena, spectrum->vectors.rows, builder->point_count);
    PR_TRY(pr_read_centers(builder));
    builder->eigenvalue_range = spectrum->range;
    if (!is_factored) {
        PR_TRY(describe_spectral_points(builder, spectrum, spectral_coefficients, NULL));
        pr_parallel_gemm(builder->exec, 1, spectrum->vectors, PR_NO_TRANSPOSE,
                         spectral_coefficients, 0, product);
        return pr_store_solutions(builder, product);
    }
    PR_TRY(store_factors(builder, spectrum));
    pr_gemm(1, path->factors.basis, PR_TRANSPOSE, pr_make_view(builder->centers, path->cols, 1),
            PR_NO_TRANSPOSE, 0, product);
    return describe_spectral_points(builder, spectrum, spectral_coefficients, product.data);
}
