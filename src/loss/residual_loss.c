#include "loss/residual_loss.h"

#include <assert.h>

/* The mean of a cached column under the row weights. */
static double get_column_mean(const pr_column_cache *cache, int64_t j)
{
    const pr_double_double center = cache->scales->center[j];
    return (center.high - pr_get_cache_shift(cache, j)) + center.low;
}

static penreg_status load_columns(pr_loss *loss, pr_index_list cols)
{
    pr_column_cache *cache = ((pr_residual_loss *)loss)->cache;
    return cache->ops->load_columns(cache, cols);
}

static void evict_columns(pr_loss *loss, const bool *is_needed)
{
    pr_column_cache *cache = ((pr_residual_loss *)loss)->cache;
    cache->ops->evict_columns(cache, is_needed);
}

static double get_column_shift(const pr_loss *loss, int64_t j)
{
    return pr_get_cache_shift(((const pr_residual_loss *)loss)->cache, j);
}

static void update_column_curvature(pr_loss *loss, pr_index_list cols)
{
    const pr_residual_loss *self = (pr_residual_loss *)loss;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        pr_column_state *column = &self->column[j];
        if (pr_is_curvature_current(self, j)) continue;
        column->hessian_version = loss->hessian_version;
        if (loss->hessian_version == 0) {
            column->mean = get_column_mean(self->cache, j);
            loss->curvature[j] = loss->weight;
            continue;
        }
        const pr_weighted_sums sums = self->cache->ops->compute_sums(self->cache, j, self->weights);
        column->mean = self->has_intercept ? sums.sum / self->weight_sum : 0;
        const double sum_squares = pr_max_double(sums.sum_squares - sums.sum * column->mean,
                                                 DBL_EPSILON * sums.sum_squares);
        loss->curvature[j] =
            pr_max_double(sum_squares * column->inverse_scale * column->inverse_scale, DBL_MIN);
    }
}

static double get_neg_gradient(pr_loss *loss, int64_t j)
{
    const pr_residual_loss *self = (pr_residual_loss *)loss;
    const pr_column_state *column = &self->column[j];
    assert(pr_is_curvature_current(self, j));
    const double dot = self->cache->ops->dot(self->cache, j, self->uncentered_residual);
    return column->inverse_scale * (dot + self->residual_shift * self->weight_sum * column->mean);
}

static void update_coordinate(pr_loss *loss, int64_t j, double step)
{
    pr_residual_loss *self = (pr_residual_loss *)loss;
    assert(pr_is_curvature_current(self, j));
    const double scaled_step = step * self->column[j].inverse_scale;
    self->cache->ops->axpy(self->cache, j, -scaled_step, self->weights, self->uncentered_residual);
    self->residual_shift += scaled_step * self->column[j].mean;
}

static void multiply_transposed(const pr_residual_loss *self, pr_index_list cols, const double *v,
                                double shift, double *out)
{
    self->cache->ops->gemv_transposed(self->cache, cols, v, out);
    for (int64_t k = 0; k < cols.count; k++) {
        const pr_column_state *column = &self->column[cols.data[k]];
        out[k] = column->inverse_scale * (out[k] + shift * self->weight_sum * column->mean);
    }
}

static void compute_neg_gradient(pr_loss *loss, pr_index_list cols, double *out)
{
    const pr_residual_loss *self = (pr_residual_loss *)loss;
    assert(self->residual_shift == 0 || pr_are_curvatures_current(self, cols));
    multiply_transposed(self, cols, self->uncentered_residual, self->residual_shift, out);
}

static void multiply_columns(pr_residual_loss *self, pr_index_list cols, const double *theta,
                             double *out)
{
    for (int64_t k = 0; k < cols.count; k++)
        self->column_workspace[k] = theta[k] * self->column[cols.data[k]].inverse_scale;
    self->cache->ops->gemv(self->cache, cols, self->column_workspace, out);
    self->has_direction = false;
}

double pr_residual_loss_multiply(pr_residual_loss *self, pr_index_list cols, const double *theta,
                                 double *out)
{
    multiply_columns(self, cols, theta, out);
    double mean = 0;
    for (int64_t k = 0; self->has_intercept && k < cols.count; k++)
        mean += self->column_workspace[k] * get_column_mean(self->cache, cols.data[k]);
    return mean;
}

static void multiply_direction(pr_residual_loss *self, pr_index_list cols, const double *v)
{
    assert(pr_are_curvatures_current(self, cols));
    multiply_columns(self, cols, v, self->row_workspace);
    self->direction_mean = 0;
    for (int64_t k = 0; self->has_intercept && k < cols.count; k++)
        self->direction_mean += self->column_workspace[k] * self->column[cols.data[k]].mean;
}

static penreg_status set_direction(pr_loss *loss, pr_index_list cols, const double *v,
                                   double *curvature)
{
    pr_residual_loss *self = (pr_residual_loss *)loss;
    if (self->cache->ops->record_access) PR_TRY(self->cache->ops->record_access(self->cache, cols));
    multiply_direction(self, cols, v);
    self->has_direction = true;
    *curvature = loss->exec->kernels
                     ->compute_sums(loss->row_count, self->weights, self->row_workspace,
                                    self->direction_mean)
                     .sum_squares;
    return PENREG_OK;
}

static void step_along_direction(pr_loss *loss, double length)
{
    pr_residual_loss *self = (pr_residual_loss *)loss;
    assert(self->has_direction);
    loss->exec->kernels->axpy(loss->row_count, -length, self->weights, self->row_workspace,
                              self->uncentered_residual);
    self->residual_shift += length * self->direction_mean;
}

/* Z v is centered before the product, whose error is then relative to |Z v| and not to |v|. */
static void apply_hessian(pr_loss *loss, pr_index_list cols, const double *v, double *out)
{
    pr_residual_loss *self = (pr_residual_loss *)loss;
    const pr_kernels *kernels = loss->exec->kernels;
    multiply_direction(self, cols, v);
    kernels->scale(loss->row_count, 1, self->weights, self->row_workspace, self->direction_mean,
                   self->row_workspace);
    const double sum = kernels->compute_sums(loss->row_count, NULL, self->row_workspace, 0).sum;
    multiply_transposed(self, cols, self->row_workspace,
                        self->has_intercept ? -sum / self->weight_sum : 0, out);
}

static pr_column_precision get_column_precision(const pr_loss *loss, int64_t j)
{
    const pr_residual_loss *self = (const pr_residual_loss *)loss;
    const pr_column_state *column = &self->column[j];
    const double unit = sqrt(self->weight_sum) * column->inverse_scale;
    const double given_mean = column->mean + pr_get_cache_shift(self->cache, j);
    return (pr_column_precision){loss->curvature[j] + pr_square(unit * column->mean),
                                 PR_ROUNDING_ERROR *
                                     hypot(sqrt(loss->curvature[j]), unit * given_mean)};
}

/* The error of a sum of n terms grows as sqrt(n) roundings of its partial sums. The kernels keep at
 * least four of those, and each is a quarter of the sum of the magnitudes at most. */
static void bound_gradient_errors(const pr_loss *loss, pr_index_list cols, pr_gradient_error *out)
{
    const pr_residual_loss *self = (const pr_residual_loss *)loss;
    const double rounding = (2 + sqrt((double)loss->row_count) / 8) * DBL_EPSILON;
    double residual_sum = 0;
    for (int64_t i = 0; i < loss->row_count; i++)
        residual_sum += fabs(self->uncentered_residual[i]);
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        const pr_column_state *column = &self->column[j];
        const double terms = self->cache->ops->abs_dot(self->cache, j, self->uncentered_residual) +
                             fabs(column->mean) * residual_sum;
        const double given_terms = terms + fabs(pr_get_cache_shift(self->cache, j)) * residual_sum;
        out[j].product = rounding * terms * column->inverse_scale;
        out[j].data = out[j].product + PR_ROUNDING_ERROR * given_terms * column->inverse_scale;
    }
}

static void center_residual(pr_loss *loss)
{
    pr_residual_loss *self = (pr_residual_loss *)loss;
    for (int pass = 0; pass < 2 && self->has_intercept; pass++) { /* The first may cancel. */
        const double mean =
            loss->exec->kernels->compute_sums(loss->row_count, NULL, self->uncentered_residual, 0)
                .sum /
            self->weight_sum;
        for (int64_t i = 0; i < loss->row_count; i++)
            self->uncentered_residual[i] -= mean * pr_get_weight(self->weights, i);
    }
    self->residual_shift = 0;
}

static void compute_hessian_block(pr_loss *loss, pr_index_list left, pr_index_list right,
                                  pr_matrix_view out)
{
    const pr_residual_loss *self = (pr_residual_loss *)loss;
    assert(pr_are_curvatures_current(self, left) && pr_are_curvatures_current(self, right));
    self->cache->ops->compute_gram_block(self->cache, left, right, self->weights, out);
    for (int64_t r = 0; r < right.count; r++) {
        const pr_column_state b = self->column[right.data[r]];
        double *entries = pr_get_column(out, r);
        for (int64_t l = 0; l < left.count; l++) {
            const pr_column_state *a = &self->column[left.data[l]];
            entries[l] = (entries[l] - self->weight_sum * a->mean * b.mean) * a->inverse_scale *
                         b.inverse_scale;
        }
    }
}

static double estimate_pass_cost(const pr_loss *loss, pr_index_list cols)
{
    const pr_column_cache *cache = ((const pr_residual_loss *)loss)->cache;
    return cache->ops->estimate_cost(cache, cols) + (double)loss->row_count;
}

static double estimate_hessian_cost(const pr_loss *loss, pr_index_list left, int64_t right_count)
{
    const pr_column_cache *cache = ((const pr_residual_loss *)loss)->cache;
    return (double)right_count * cache->ops->estimate_cost(cache, left) / cache->gram_speedup;
}

penreg_status pr_residual_loss_init(pr_arena *arena, const pr_exec_context *exec,
                                    const pr_target *target, pr_residual_loss *self)
{
    const pr_matrix *x = target->data->x;
    const pr_row_weights *row_weights = &target->data->row_weights;
    *self = (pr_residual_loss){.has_intercept = target->has_intercept,
                               .weights = row_weights->weights,
                               .weight_sum = row_weights->weight_sum,
                               .uncentered_residual = PR_ALLOC(arena, double, x->rows),
                               .column = PR_ALLOC(arena, pr_column_state, x->cols),
                               .row_workspace = PR_ALLOC(arena, double, x->rows),
                               .column_workspace = PR_ALLOC(arena, double, x->cols)};
    self->base = (pr_loss){.ops = {.load_columns = load_columns,
                                   .evict_columns = evict_columns,
                                   .get_column_shift = get_column_shift,
                                   .compute_neg_gradient = compute_neg_gradient,
                                   .update_column_curvature = update_column_curvature,
                                   .get_neg_gradient = get_neg_gradient,
                                   .update_coordinate = update_coordinate,
                                   .set_direction = set_direction,
                                   .step_along_direction = step_along_direction,
                                   .apply_hessian = apply_hessian,
                                   .compute_hessian_block = compute_hessian_block,
                                   .estimate_pass_cost = estimate_pass_cost,
                                   .estimate_hessian_cost = estimate_hessian_cost,
                                   .get_column_precision = get_column_precision,
                                   .bound_gradient_errors = bound_gradient_errors,
                                   .center_residual = center_residual},
                           .exec = exec,
                           .has_residual = true,
                           .row_count = x->rows,
                           .row_weights = row_weights,
                           .weight = row_weights->weight_sum,
                           .null_curvature = row_weights->weight_sum,
                           .rank_limit = row_weights->rows.count - target->has_intercept,
                           .curvature = PR_ALLOC(arena, double, x->cols),
                           .residual = self->uncentered_residual};
    PR_TRY(arena->status);
    for (int64_t j = 0; j < x->cols; j++) {
        const double scale = target->scales->scale[j];
        self->column[j] =
            (pr_column_state){.inverse_scale = scale > 0 ? 1 / scale : 0, .hessian_version = -1};
    }
    const pr_column_cache base = {.x = x, .scales = target->scales, .exec = exec, .arena = arena};
    return pr_create_column_cache(&base, &self->cache);
}
