#include "path/ridge_range.h"

#include "path/spectrum_cache.h"
#include "path/tuning.h"

/* The Marchenko-Pastur edge vanishes for a square matrix, where it is replaced by this. */
static const double MIN_SPECTRUM_EDGE = 0.05;

/* The largest eigenvalue comes from power iteration. The smallest is estimated from the diagonal,
 * as the Marchenko-Pastur edge of a random matrix of this shape. */
static penreg_status run_power_iteration(pr_arena *arena, pr_loss *loss, const pr_penalty *penalty,
                                         pr_lambda_range *out)
{
    const pr_kernels *kernels = loss->exec->kernels;
    const pr_index_list cols = penalty->used;
    const pr_matrix_view workspace = pr_allocate_matrix(arena, cols.count, 3);
    PR_TRY(arena->status);
    double *factor = pr_get_column(workspace, 0);
    double *vector = pr_get_column(workspace, 1);
    double *product = pr_get_column(workspace, 2);
    double log_sum = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const double l2 = penalty->l2[cols.data[k]];
        factor[k] = l2 > 0 ? 1 / sqrt(l2) : 0;
        vector[k] = 1 + sin((double)(k * k));
        log_sum -= l2 > 0 ? log(l2) : 0;
    }
    PR_TRY(loss->ops.load_columns(loss, cols));
    loss->ops.update_column_curvature(loss, cols);
    const double count = (double)(cols.count - penalty->unpenalized.count);
    const double rows = (double)pr_max(loss->rank_limit, 1);
    const double typical = loss->weight * exp(log_sum / count) * pr_max_double(1, count / rows);
    double max_eigenvalue = typical;
    for (int step = 0; step < PR_POWER_ITERATIONS && max_eigenvalue > 0; step++) {
        const double length = sqrt(kernels->dot(cols.count, vector, vector));
        kernels->scale(cols.count, 1 / length, factor, vector, 0, vector);
        loss->ops.apply_hessian(loss, cols, vector, product);
        kernels->scale(cols.count, 1 / max_eigenvalue, factor, product, 0, vector);
        max_eigenvalue *= sqrt(kernels->dot(cols.count, vector, vector));
    }
    const double edge = pr_square(1 - sqrt(pr_min_double(count / rows, rows / count)));
    *out = pr_compute_ridge_range(penalty, loss->weight, pr_max_double(max_eigenvalue, typical),
                                  typical * pr_max_double(edge, MIN_SPECTRUM_EDGE));
    return PENREG_OK;
}

penreg_status pr_estimate_ridge_range(const pr_fit_context *fit,
                                      const pr_representation *representation,
                                      const pr_penalty *penalty, const pr_exec_context *exec,
                                      pr_lambda_range *out)
{
    const double n = (double)pr_get_row_count(fit->problem);
    const double p = (double)penalty->cols;
    const double order = pr_min_double(n, p);
    *out = pr_compute_ridge_range(penalty, 0, 0, 0);
    if (penalty->used.count == penalty->unpenalized.count) return PENREG_OK;
    if (order * (order * order +
                 (representation->kind == PR_FROM_ROWS ? n * p / 2 / PR_BLAS3_SPEEDUP : 0)) >
        PR_MAX_EXACT_RANGE_COST) {
        pr_arena arena = {0};
        pr_loss *loss = NULL;
        penreg_status status =
            pr_create_loss(&arena, exec, representation, pr_get_family(PENREG_GAUSSIAN), 0, &loss);
        if (!status) status = run_power_iteration(&arena, loss, penalty, out);
        return pr_destroy_and_return(&arena, status);
    }
    const pr_spectrum *spectrum = NULL;
    PR_TRY(pr_get_approximate_spectrum(fit->problem, fit->options, &fit->plan, exec, &spectrum));
    *out = pr_get_ridge_range(spectrum);
    return PENREG_OK;
}
