/* Squared error from a dense Gram matrix. */
#include "base/index_list.h"
#include "loss/gram_loss.h"

/* Copying one entry of a Hessian block costs about this many multiply-adds. */
enum { GATHER_COST = 4 };

typedef struct gemv_operands {
    const pr_gram_loss *self;
    pr_index_list cols;
    const double *v;
} gemv_operands;

/* The Gram matrix is aligned and tends to stay in the cache, so its entries count half. */
static double estimate_pass_cost(const pr_loss *loss, pr_index_list cols)
{
    return (double)(cols.count * ((const pr_gram_loss *)loss)->gram->cols) / 2;
}

static double estimate_hessian_cost(const pr_loss *loss, pr_index_list left, int64_t right_count)
{
    (void)loss;
    return (double)(right_count * GATHER_COST * left.count);
}

static void multiply_rows(void *context, int64_t first, int64_t end)
{
    const gemv_operands *operands = context;
    const pr_gram_loss *self = operands->self;
    const pr_column_panel panel = {self->gram->columns, operands->cols, first, end - first};
    pr_fill(end - first, 0, self->product + first);
    self->base.exec->kernels->gemv(panel, operands->v, self->product + first);
}

static void multiply_columns(const pr_gram_loss *self, pr_index_list cols, const double *v)
{
    gemv_operands operands = {self, cols, v};
    pr_run_ranges(self->base.exec, self->gram->cols, estimate_pass_cost(&self->base, cols),
                  multiply_rows, &operands);
}

static double get_neg_gradient(pr_loss *loss, int64_t j)
{
    return ((const pr_gram_loss *)loss)->neg_gradient[j];
}

static void compute_neg_gradient(pr_loss *loss, pr_index_list cols, double *out)
{
    pr_gather(((const pr_gram_loss *)loss)->neg_gradient, cols, out);
}

static void update_coordinate(pr_loss *loss, int64_t j, double step)
{
    const pr_gram_loss *self = (const pr_gram_loss *)loss;
    pr_blas_axpy(self->gram->cols, -step, self->gram->columns[j], self->neg_gradient);
}

static void compute_hessian_block(pr_loss *loss, pr_index_list left, pr_index_list right,
                                  pr_matrix_view out)
{
    const pr_gram *gram = ((const pr_gram_loss *)loss)->gram;
    for (int64_t k = 0; k < right.count; k++)
        pr_gather(gram->columns[right.data[k]], left, pr_get_column(out, k));
}

penreg_status pr_create_dense_gram_loss(pr_arena *arena, const pr_exec_context *exec,
                                        const pr_gram *gram, int64_t target, pr_loss **out)
{
    pr_gram_loss *self = PR_ALLOC(arena, pr_gram_loss, 1);
    PR_TRY(arena->status);
    PR_TRY(pr_gram_loss_init(arena, exec, gram, target, self));
    self->multiply_columns = multiply_columns;
    pr_loss_ops *ops = &self->base.ops;
    ops->compute_neg_gradient = compute_neg_gradient;
    ops->get_neg_gradient = get_neg_gradient;
    ops->update_coordinate = update_coordinate;
    ops->compute_hessian_block = compute_hessian_block;
    ops->estimate_pass_cost = estimate_pass_cost;
    ops->estimate_hessian_cost = estimate_hessian_cost;
    *out = &self->base;
    return PENREG_OK;
}
