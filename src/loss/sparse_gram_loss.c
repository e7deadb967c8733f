/* Squared error from a sparse Gram matrix S, with H = S - v v' for v = mean_correction. */
#include "base/index_list.h"
#include "loss/gram_loss.h"
#include "matrix/sparse_column_set.h"

/* Copying one entry of a Hessian block costs about this many multiply-adds. */
enum { GATHER_COST = 4 };

typedef struct sparse_gram_loss {
    pr_gram_loss base;
    pr_sparse_column_set columns;
} sparse_gram_loss;

static double estimate_pass_cost(const pr_loss *loss, pr_index_list cols)
{
    return pr_column_set_estimate_cost(&((const sparse_gram_loss *)loss)->columns, cols) / 2;
}

static double estimate_hessian_cost(const pr_loss *loss, pr_index_list left, int64_t right_count)
{
    const pr_gram *gram = ((const pr_gram_loss *)loss)->gram;
    return (double)(right_count * (GATHER_COST * left.count + gram->cols));
}

static void multiply_columns(const pr_gram_loss *self, pr_index_list cols, const double *v)
{
    const pr_gram *gram = self->gram;
    double shift = 0;
    for (int64_t k = 0; k < cols.count; k++)
        shift += v[k] * gram->mean_correction[cols.data[k]];
    pr_column_set_gemv(&((const sparse_gram_loss *)self)->columns, cols, v, self->product);
    self->base.exec->kernels->axpy(gram->cols, -shift, NULL, gram->mean_correction, self->product);
}

static penreg_status set_direction(pr_loss *loss, pr_index_list cols, const double *v,
                                   double *curvature)
{
    PR_TRY(pr_column_set_record_access(&((sparse_gram_loss *)loss)->columns, cols));
    return pr_gram_loss_set_direction(loss, cols, v, curvature);
}

static double get_neg_gradient(pr_loss *loss, int64_t j)
{
    const pr_gram_loss *self = (const pr_gram_loss *)loss;
    return self->neg_gradient[j] + self->gradient_shift * self->gram->mean_correction[j];
}

static void compute_neg_gradient(pr_loss *loss, pr_index_list cols, double *out)
{
    for (int64_t k = 0; k < cols.count; k++)
        out[k] = get_neg_gradient(loss, cols.data[k]);
}

static void update_coordinate(pr_loss *loss, int64_t j, double step)
{
    pr_gram_loss *self = (pr_gram_loss *)loss;
    pr_sparse_axpy(self->gram->sparse[j], -step, NULL, self->neg_gradient);
    self->gradient_shift += step * self->gram->mean_correction[j];
}

static void compute_hessian_block(pr_loss *loss, pr_index_list left, pr_index_list right,
                                  pr_matrix_view out)
{
    pr_gram_loss *self = (pr_gram_loss *)loss;
    self->has_direction = false;
    for (int64_t k = 0; k < right.count; k++) {
        multiply_columns(self, pr_slice_list(right, k, k + 1), &(double){1});
        pr_gather(self->product, left, pr_get_column(out, k));
    }
}

penreg_status pr_create_sparse_gram_loss(pr_arena *arena, const pr_exec_context *exec,
                                         const pr_gram *gram, int64_t target, pr_loss **out)
{
    sparse_gram_loss *self = PR_ALLOC(arena, sparse_gram_loss, 1);
    PR_TRY(arena->status);
    PR_TRY(pr_gram_loss_init(arena, exec, gram, target, &self->base));
    self->columns = (pr_sparse_column_set){.arena = arena,
                                           .exec = exec,
                                           .vectors = gram->sparse,
                                           .rows = gram->cols,
                                           .count = gram->cols};
    self->base.multiply_columns = multiply_columns;
    *out = &self->base.base;
    pr_loss_ops *ops = &(*out)->ops;
    ops->compute_neg_gradient = compute_neg_gradient;
    ops->get_neg_gradient = get_neg_gradient;
    ops->update_coordinate = update_coordinate;
    ops->compute_hessian_block = compute_hessian_block;
    ops->set_direction = set_direction;
    ops->estimate_pass_cost = estimate_pass_cost;
    ops->estimate_hessian_cost = estimate_hessian_cost;
    return PENREG_OK;
}
