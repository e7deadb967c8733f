/* Squared error, from rows. */
#include "loss/quadratic.h"
#include "loss/residual_loss.h"

typedef struct least_squares_loss {
    pr_residual_loss rows;
    double *y; /* Centered, if there is an intercept. */
    double y_mean;
} least_squares_loss;

static void evaluate_loss(pr_loss *loss, pr_index_list support, const double *theta)
{
    least_squares_loss *least_squares = (least_squares_loss *)loss;
    pr_residual_loss *rows = &least_squares->rows;
    const pr_kernels *kernels = loss->exec->kernels;
    const int64_t n = loss->row_count;
    double *neg_residual = rows->row_workspace;
    const double mean = pr_residual_loss_multiply(rows, support, theta, neg_residual);
    kernels->axpy(n, -1, NULL, least_squares->y, neg_residual);
    const pr_weighted_sums sums = kernels->compute_sums(n, rows->weights, neg_residual, mean);
    /* Rounding leaves a remainder of the known mean, which would bias every gradient entry. */
    const double residual_mean = rows->has_intercept ? sums.sum / rows->weight_sum : 0;
    kernels->scale(n, -1, rows->weights, neg_residual, mean + residual_mean,
                   rows->uncentered_residual);
    rows->residual_shift = 0;
    loss->intercept = least_squares->y_mean - (mean + residual_mean);
    loss->value = pr_max_double(0, sums.sum_squares - residual_mean * sums.sum) / 2;
    /* The two means were rounded to one, whose error may be large beside a nearly exact fit. */
    if (2 * loss->value < PR_MIN_RESIDUAL_TO_MEAN_RATIO * rows->weight_sum * mean * mean)
        loss->ops.center_residual(loss);
    pr_bound_least_squares_errors(loss, support.count, theta);
}

penreg_status pr_create_least_squares_loss(pr_arena *arena, const pr_exec_context *exec,
                                           const pr_target *target, pr_loss **out)
{
    const pr_data *data = target->data;
    const int64_t n = data->x->rows;
    least_squares_loss *least_squares = PR_ALLOC(arena, least_squares_loss, 1);
    double *y = PR_ALLOC(arena, double, n);
    PR_TRY(arena->status);
    PR_TRY(pr_residual_loss_init(arena, exec, target, &least_squares->rows));
    pr_read_response(data, target->index, pr_make_range(n), y);
    const pr_column_stats stats =
        pr_compute_mean_variance(exec->kernels, &data->row_weights, n, y, target->has_intercept);
    exec->kernels->scale(n, 1, NULL, y, stats.mean.high, y);
    least_squares->y = y;
    pr_loss *loss = &least_squares->rows.base;
    pr_set_quadratic_ops(loss);
    loss->ops.evaluate = evaluate_loss;
    loss->intercept = least_squares->y_mean = stats.mean.high;
    loss->null_value = pr_max_double(0, stats.sum_squares) / 2;
    *out = loss;
    return PENREG_OK;
}
