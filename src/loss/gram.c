#include "loss/gram.h"

#include "base/parallel_blas.h"
#include "matrix/products_sparse.h"

/* `stats` describes the columns and then the targets. `factor` receives the inverse scales. */
static penreg_status set_scales(pr_arena *arena, pr_column_stats *stats, pr_gram *gram,
                                double **factor)
{
    *factor = PR_ALLOC(arena, double, gram->cols);
    PR_TRY(pr_allocate_scales(arena, gram->cols, &gram->scales));
    gram->y = stats + gram->cols;
    for (int64_t j = 0; j < gram->cols; j++) {
        double *scale = &gram->scales.scale[j];
        PR_TRY(pr_compute_scale(&stats[j], gram->weight, "X", j, scale));
        gram->scales.center[j] = stats[j].mean;
        (*factor)[j] = *scale > 0 ? 1 / *scale : 0;
    }
    return PENREG_OK;
}

/* Without an intercept, the products about zero are the centered ones plus W mean mean'. */
static void standardize_column(const penreg_moments *moments, bool has_intercept,
                               const double *factor, int64_t j, double *out)
{
    const double *products = pr_get_column(moments->gram, j);
    const double shift = has_intercept ? 0 : moments->weight * moments->mean[j].high;
    const double own_factor = j < moments->cols ? factor[j] : 1;
    for (int64_t i = j < moments->cols ? j : 0; i < moments->cols; i++)
        out[i] = (products[i] + shift * moments->mean[i].high) * factor[i] * own_factor;
}

penreg_status pr_build_dense_gram(pr_arena *arena, const pr_exec_context *exec,
                                  const penreg_moments *moments, bool has_intercept, pr_gram *out)
{
    const int64_t p = moments->cols;
    *out = (pr_gram){.cols = p,
                     .targets = moments->targets,
                     .rows = moments->rows,
                     .weight = moments->weight,
                     .has_intercept = has_intercept,
                     .null_neg_gradient = pr_allocate_matrix(arena, p, moments->targets),
                     .columns = PR_ALLOC(arena, const double *, p)};
    const pr_matrix_view padded = pr_allocate_matrix(arena, pr_ceil_div(p, 8) * 8, p);
    pr_column_stats *stats = PR_ALLOC(arena, pr_column_stats, p + moments->targets);
    PR_TRY(arena->status);
    const pr_matrix_view hessian = pr_slice_rows(padded, 0, p);
    for (int64_t j = 0; j < p + moments->targets; j++)
        stats[j] = pr_moments_get_column_stats(moments, j, has_intercept);
    double *factor = NULL;
    PR_TRY(set_scales(arena, stats, out, &factor));
    for (int64_t j = 0; j < p; j++) {
        standardize_column(moments, has_intercept, factor, j, pr_get_column(hessian, j));
        out->columns[j] = pr_get_column(hessian, j);
    }
    for (int64_t t = 0; t < moments->targets; t++)
        standardize_column(moments, has_intercept, factor, p + t,
                           pr_get_column(out->null_neg_gradient, t));
    pr_symmetrize(hessian, PR_NO_TRANSPOSE);
    return pr_report_progress(exec, 0, (double)(p * p));
}

penreg_status pr_build_sparse_gram(pr_arena *arena, const pr_exec_context *exec,
                                   const pr_data *data, bool has_intercept, pr_gram *out)
{
    const int64_t p = data->x->cols;
    pr_sparse_products products;
    PR_TRY(pr_compute_sparse_products(arena, data, has_intercept, exec, &products));
    *out = (pr_gram){.cols = p,
                     .targets = data->targets,
                     .rows = data->row_weights.rows.count,
                     .weight = data->row_weights.weight_sum,
                     .has_intercept = has_intercept,
                     .null_neg_gradient = products.cross,
                     .sparse = products.columns,
                     .mean_correction = products.residual_mean};
    double *factor = NULL;
    PR_TRY(set_scales(arena, products.stats, out, &factor));
    for (int64_t j = 0; j < p; j++) {
        double *values = (double *)out->sparse[j].values;
        for (int64_t e = 0; e < out->sparse[j].count; e++)
            values[e] = values[e] * factor[out->sparse[j].indices[e]] * factor[j];
    }
    exec->kernels->scale(p, sqrt(out->weight), factor, out->mean_correction, 0,
                         out->mean_correction);
    for (int64_t t = 0; t < out->targets; t++)
        exec->kernels->scale(p, 1, factor, pr_get_column(out->null_neg_gradient, t), 0,
                             pr_get_column(out->null_neg_gradient, t));
    return PENREG_OK;
}
