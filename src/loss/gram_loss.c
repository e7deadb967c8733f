#include "loss/gram_loss.h"

#include <assert.h>

#include "base/index_list.h"
#include "loss/quadratic.h"

static void multiply_columns(pr_gram_loss *self, pr_index_list cols, const double *v)
{
    self->multiply_columns(self, cols, v);
    self->has_direction = false;
}

static void evaluate_loss(pr_loss *loss, pr_index_list support, const double *theta)
{
    pr_gram_loss *self = (pr_gram_loss *)loss;
    multiply_columns(self, support, theta);
    for (int64_t j = 0; j < self->gram->cols; j++)
        self->neg_gradient[j] = self->null_neg_gradient[j] - self->product[j];
    self->gradient_shift = 0;
    double decrease = 0;
    for (int64_t k = 0; k < support.count; k++) {
        const int64_t j = support.data[k];
        decrease += theta[k] * (self->null_neg_gradient[j] + self->neg_gradient[j]);
    }
    loss->value = pr_max_double(0, loss->null_value - decrease / 2);
    pr_bound_least_squares_errors(loss, support.count, theta);
}

penreg_status pr_gram_loss_set_direction(pr_loss *loss, pr_index_list cols, const double *v,
                                         double *curvature)
{
    pr_gram_loss *self = (pr_gram_loss *)loss;
    multiply_columns(self, cols, v);
    self->has_direction = true;
    double sum = 0;
    for (int64_t k = 0; k < cols.count; k++)
        sum += v[k] * self->product[cols.data[k]];
    *curvature = sum;
    return PENREG_OK;
}

static void step_along_direction(pr_loss *loss, double length)
{
    const pr_gram_loss *self = (pr_gram_loss *)loss;
    assert(self->has_direction);
    loss->exec->kernels->axpy(self->gram->cols, -length, NULL, self->product, self->neg_gradient);
}

static void apply_hessian(pr_loss *loss, pr_index_list cols, const double *v, double *out)
{
    pr_gram_loss *self = (pr_gram_loss *)loss;
    multiply_columns(self, cols, v);
    pr_gather(self->product, cols, out);
}

/* The entries of the Gram matrix have errors of a few roundings, so v'H v has an error of that
 * many times (sum_j |v_j| |z_j|)^2. */
static pr_column_precision get_column_precision(const pr_loss *loss, int64_t j)
{
    (void)j;
    return (pr_column_precision){loss->weight, sqrt(2 * PR_ROUNDING_ERROR * loss->weight)};
}

static void bound_gradient_errors(const pr_loss *loss, pr_index_list cols, pr_gradient_error *out)
{
    for (int64_t k = 0; k < cols.count; k++)
        out[cols.data[k]] =
            (pr_gradient_error){loss->gradient_error_bound, loss->gradient_error_bound};
}

static double get_column_shift(const pr_loss *loss, int64_t j)
{
    return ((const pr_gram_loss *)loss)->gram->scales.center[j].high;
}

/* All columns are always loaded, centered, and of constant curvature. */

static penreg_status load_columns(pr_loss *loss, pr_index_list cols)
{
    (void)loss, (void)cols;
    return PENREG_OK;
}

static void evict_columns(pr_loss *loss, const bool *is_needed)
{
    (void)loss, (void)is_needed;
}

static void update_column_curvature(pr_loss *loss, pr_index_list cols)
{
    (void)loss, (void)cols;
}

static void center_residual(pr_loss *loss)
{
    (void)loss;
}

penreg_status pr_gram_loss_init(pr_arena *arena, const pr_exec_context *exec, const pr_gram *gram,
                                int64_t target, pr_gram_loss *self)
{
    const int64_t cols = gram->cols;
    *self = (pr_gram_loss){.gram = gram,
                           .null_neg_gradient = pr_get_column(gram->null_neg_gradient, target),
                           .neg_gradient = PR_ALLOC(arena, double, cols),
                           .product = PR_ALLOC(arena, double, cols)};
    self->base =
        (pr_loss){.ops = {.load_columns = load_columns,
                          .evict_columns = evict_columns,
                          .get_column_shift = get_column_shift,
                          .evaluate = evaluate_loss,
                          .update_column_curvature = update_column_curvature,
                          .apply_hessian = apply_hessian,
                          .set_direction = pr_gram_loss_set_direction,
                          .step_along_direction = step_along_direction,
                          .get_column_precision = get_column_precision,
                          .bound_gradient_errors = bound_gradient_errors,
                          .center_residual = center_residual},
                  .exec = exec,
                  .has_only_moments = gram->has_only_moments,
                  .weight = gram->weight,
                  /* A covariance matrix may have a higher rank than its row count. */
                  .rank_limit = gram->rows > cols ? gram->rows - gram->has_intercept : cols,
                  .null_value = gram->y[target].sum_squares / 2,
                  .null_curvature = gram->weight,
                  .curvature = PR_ALLOC(arena, double, cols),
                  .intercept = gram->y[target].mean.high};
    PR_TRY(arena->status);
    pr_set_quadratic_ops(&self->base);
    pr_fill(cols, gram->weight, self->base.curvature);
    return PENREG_OK;
}
