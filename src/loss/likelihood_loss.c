/* Half the deviance of a generalized linear model. An evaluation makes the residual exact but keeps
 * the working weights, so a factor of the Hessian stays valid until update_hessian(). */
#include <assert.h>

#include "loss/residual_loss.h"

/* Bisection of a bracket reaches rounding error within this many steps. */
enum { MAX_INTERCEPT_STEPS = 60 };

/* A Newton step near 1 means that the rows are saturated, and the root may be far away. */
static const double SATURATED_STEP = 0.9;

typedef struct point {
    double *eta;      /* The linear predictor. */
    double *variance; /* Weighted. */
    double variance_sum;
} point;

typedef struct likelihood_loss {
    pr_residual_loss rows;
    const pr_family *family;
    const double *y, *offset;
    double constant;
    point trial, accepted;
    double *working_weights;
} likelihood_loss;

typedef struct evaluation {
    pr_likelihood_kernel kernel;
    pr_likelihood_rows rows;
    int64_t chunk_count;
    pr_likelihood_sums chunk_sums[PR_MAX_THREADS];
} evaluation;

static penreg_status evaluate_chunk(void *context, int64_t k, const pr_exec_context *exec)
{
    (void)exec;
    evaluation *batch = context;
    const pr_likelihood_rows *all = &batch->rows;
    const int64_t first_row = pr_get_chunk_start(all->count, batch->chunk_count, k);
    const pr_likelihood_rows chunk = {pr_get_chunk_start(all->count, batch->chunk_count, k + 1) -
                                          first_row,
                                      all->eta + first_row,
                                      all->y + first_row,
                                      all->weights ? all->weights + first_row : NULL,
                                      all->residual + first_row,
                                      all->variance + first_row};
    batch->chunk_sums[k] = batch->kernel(&chunk);
    return PENREG_OK;
}

static pr_likelihood_sums evaluate_rows(const likelihood_loss *self)
{
    const pr_loss *loss = &self->rows.base;
    const double cost = PR_LIKELIHOOD_ROW_COST * (double)self->rows.base.row_count;
    evaluation batch;
    batch.kernel = self->family->kernel(loss->exec->kernels);
    batch.rows = (pr_likelihood_rows){
        self->rows.base.row_count,      self->trial.eta,     self->y, loss->row_weights->weights,
        self->rows.uncentered_residual, self->trial.variance};
    batch.chunk_count = pr_get_thread_count(loss->exec, cost);
    (void)pr_run_tasks(loss->exec, batch.chunk_count, cost, evaluate_chunk, &batch);
    pr_likelihood_sums sums = batch.chunk_sums[0];
    for (int k = 1; k < batch.chunk_count; k++) {
        sums.loss += batch.chunk_sums[k].loss;
        sums.residual += batch.chunk_sums[k].residual;
        sums.variance += batch.chunk_sums[k].variance;
        sums.pearson += batch.chunk_sums[k].pearson;
        sums.magnitude += batch.chunk_sums[k].magnitude;
    }
    return sums;
}

static void shift_intercept(likelihood_loss *self, double step)
{
    self->rows.base.exec->kernels->scale(self->rows.base.row_count, 1, NULL, self->trial.eta, -step,
                                         self->trial.eta);
    self->rows.base.intercept += step;
}

/* Newton's method on the intercept, kept within a bracket, until the next step is small. */
static pr_likelihood_sums fit_intercept(likelihood_loss *self)
{
    double lower = -INFINITY;
    double upper = INFINITY;
    double total_step = 0;
    pr_likelihood_sums sums = evaluate_rows(self);
    for (int step_count = 0; self->rows.has_intercept && step_count < MAX_INTERCEPT_STEPS;
         step_count++) {
        const double newton_step = sums.residual / sums.variance;
        if (!(fabs(newton_step) > PR_MAX_LINEAR_INTERCEPT_STEP)) break;
        *(newton_step > 0 ? &lower : &upper) = total_step;
        const double max_step = 1 + fabs(total_step);
        double next = total_step + (step_count >= 2 && fabs(newton_step) > SATURATED_STEP
                                        ? copysign(max_step, newton_step)
                                        : pr_clamp(newton_step, -max_step, max_step));
        if (next <= lower || next >= upper) next = (lower + upper) / 2;
        shift_intercept(self, next - total_step);
        total_step = next;
        sums = evaluate_rows(self);
    }
    return sums;
}

/* The last step of the intercept needs no new exponentials: to first order it moves the residual
 * along the variances. The second-order term becomes intercept_error. */
static void finish_evaluation(likelihood_loss *self, pr_likelihood_sums sums, double l1_norm)
{
    pr_loss *loss = &self->rows.base;
    const double step = self->rows.has_intercept ? sums.residual / sums.variance : 0;
    loss->value = sums.loss + self->constant;
    if (step != 0 && fabs(step) <= PR_MAX_LINEAR_INTERCEPT_STEP) {
        loss->exec->kernels->axpy(self->rows.base.row_count, -step, NULL, self->trial.variance,
                                  self->rows.uncentered_residual);
        shift_intercept(self, step);
        loss->value -= step * sums.residual / 2;
    }
    self->trial.variance_sum = sums.variance;
    self->rows.residual_shift = 0;
    loss->value = pr_max_double(0, loss->value);
    loss->pearson = sums.pearson;
    loss->intercept_error = step * sums.residual;
    const double bound = sqrt(loss->weight) * sqrt(sums.magnitude) + sums.variance * l1_norm;
    loss->gradient_error_bound = PR_ROUNDING_ERROR * bound;
    loss->min_value_error = PR_ROUNDING_ERROR / 2 * (fabs(sums.loss) + fabs(self->constant));
    loss->value_error_bound =
        PR_ROUNDING_ERROR * (bound + fabs(sums.loss)) +
        fabs(step) * pr_min_double(loss->intercept_error,
                                   pr_square(PR_MAX_LINEAR_INTERCEPT_STEP / 2) * sums.variance);
}

/* Of a standardized column under the working weights, if known, and at most 1. It is far smaller
 * where the rows that hold the column's outliers are saturated. */
static double get_weighted_rms(const likelihood_loss *self, int64_t j)
{
    const pr_loss *loss = &self->rows.base;
    const pr_column_state *column = &self->rows.column[j];
    if (column->hessian_version != loss->hessian_version) return 1;
    const double variance = loss->curvature[j] / self->rows.weight_sum;
    return pr_min_double(1, sqrt(variance) + fabs(column->mean) * column->inverse_scale);
}

static void evaluate_loss(pr_loss *loss, pr_index_list support, const double *theta)
{
    likelihood_loss *self = (likelihood_loss *)loss;
    const pr_kernels *kernels = loss->exec->kernels;
    const int64_t n = self->rows.base.row_count;
    loss->intercept = 0;
    pr_residual_loss_multiply(&self->rows, support, theta, self->trial.eta);
    if (self->offset) kernels->axpy(n, 1, NULL, self->offset, self->trial.eta);
    if (self->rows.has_intercept) { /* To first order, the optimum keeps this weighted mean. */
        const point *last = &self->accepted;
        shift_intercept(self, (kernels->dot(n, last->variance, last->eta) -
                               kernels->dot(n, last->variance, self->trial.eta)) /
                                  last->variance_sum);
    }
    double l1_norm = 0;
    for (int64_t k = 0; k < support.count; k++)
        l1_norm += fabs(theta[k]) * get_weighted_rms(self, support.data[k]);
    finish_evaluation(self, fit_intercept(self), l1_norm);
}

static pr_predictor_step measure_predictor_step(const pr_loss *loss)
{
    const likelihood_loss *self = (const likelihood_loss *)loss;
    pr_predictor_step out = {0, 0};
    for (int64_t k = 0; k < loss->row_weights->rows.count; k++) {
        const int64_t i = pr_get_index(loss->row_weights->rows, k);
        const double change = self->trial.eta[i] - self->accepted.eta[i];
        const double limit = change > 0 ? self->family->y_max : self->family->y_min;
        out.max_abs = pr_max_double(out.max_abs, fabs(change));
        if (self->y[i] != limit)
            out.max_nonrecession = pr_max_double(out.max_nonrecession, fabs(change));
    }
    return out;
}

static void accept_point(pr_loss *loss)
{
    likelihood_loss *self = (likelihood_loss *)loss;
    const point previous = self->accepted;
    self->accepted = self->trial;
    self->trial = previous;
}

static void update_hessian(pr_loss *loss)
{
    likelihood_loss *self = (likelihood_loss *)loss;
    for (int64_t i = 0; i < self->rows.base.row_count; i++) {
        const double residual = fabs(self->rows.uncentered_residual[i]);
        const double error =
            pr_min_double(residual / pr_get_weight(loss->row_weights->weights, i), 1);
        self->working_weights[i] =
            self->accepted.variance[i] + PR_MIN_WEIGHT_PER_RESIDUAL * residual * error;
    }
    self->rows.weights = self->working_weights;
    self->rows.weight_sum =
        loss->exec->kernels->compute_sums(self->rows.base.row_count, NULL, self->rows.weights, 0)
            .sum;
    loss->hessian_version++;
}

/* A dual point is w (y - mu) for some mean mu in the family's range. It has to stay half a variance
 * inside: nearer the end, a saturated row's residual would be the rounding error of its correction,
 * which beside an extreme x could cancel any gradient. */
static double clamp_to_domain(const likelihood_loss *self, int64_t i, double residual)
{
    const double weight = pr_get_weight(self->rows.base.row_weights->weights, i);
    const double margin = self->accepted.variance[i] / 2;
    return pr_clamp(residual, weight * (self->y[i] - self->family->y_max) + margin,
                    weight * (self->y[i] - self->family->y_min) - margin);
}

static void clamp_residual(pr_loss *loss)
{
    likelihood_loss *self = (likelihood_loss *)loss;
    for (int64_t k = 0; k < loss->row_weights->rows.count; k++) {
        const int64_t i = pr_get_index(loss->row_weights->rows, k);
        self->rows.uncentered_residual[i] =
            clamp_to_domain(self, i, self->rows.uncentered_residual[i]);
    }
}

/* Within the domain, the loss's part of the gap is a Kullback-Leibler divergence between the two
 * means, which is at most their chi-squared distance. */
static pr_dual_correction measure_correction(const pr_loss *loss, double curvature)
{
    (void)curvature;
    const likelihood_loss *self = (const likelihood_loss *)loss;
    assert(self->rows.has_direction);
    double chi_squared = 0;
    double sum_squares = 0;
    for (int64_t k = 0; k < loss->row_weights->rows.count; k++) {
        const int64_t i = pr_get_index(loss->row_weights->rows, k);
        const double weight = pr_get_weight(loss->row_weights->weights, i);
        const double change =
            self->working_weights[i] * (self->rows.row_workspace[i] - self->rows.direction_mean);
        const double corrected = self->rows.uncentered_residual[i] - change;
        if (fabs(change) <= PR_MIN_RESIDUAL_CHANGE * weight) continue;
        if (clamp_to_domain(self, i, corrected) != corrected)
            return (pr_dual_correction){INFINITY, INFINITY};
        chi_squared += change * (change / self->accepted.variance[i]);
        sum_squares += change * (change / weight);
    }
    return (pr_dual_correction){chi_squared, sqrt(loss->weight) * sqrt(sum_squares)};
}

/* Start from the constant that fits the mean of y. */
static penreg_status init_null_model(likelihood_loss *self)
{
    pr_loss *loss = &self->rows.base;
    const pr_row_weights *row_weights = loss->row_weights;
    const int64_t n = self->rows.base.row_count;
    const pr_column_stats y = pr_compute_mean(loss->exec->kernels, row_weights, n, self->y);
    const bool at_boundary = y.max_abs == 0 && (y.mean.high == self->family->y_min ||
                                                y.mean.high == self->family->y_max);
    PR_REQUIRE(!at_boundary || !self->rows.has_intercept, PENREG_ERR_NO_SOLUTION,
               "y has %s, so the intercept has no finite value", self->family->boundary);
    const double mean =
        pr_clamp(y.mean.high, PR_MIN_SCALE, self->family->y_max * (1 - DBL_EPSILON));
    pr_fill(n, self->family->link(mean), self->accepted.eta);
    for (int64_t i = 0; i < n; i++)
        self->accepted.variance[i] = pr_get_weight(row_weights->weights, i);
    self->accepted.variance_sum = row_weights->weight_sum;
    /* An offset moves the intercept, and the loss after its last step is only an estimate. */
    for (int pass = 0; pass < (self->offset ? 2 : 1); pass++) {
        evaluate_loss(loss, (pr_index_list){NULL, 0}, NULL);
        accept_point(loss);
    }
    loss->null_value = loss->value;
    loss->null_curvature = self->accepted.variance_sum;
    update_hessian(loss);
    return PENREG_OK;
}

penreg_status pr_create_likelihood_loss(pr_arena *arena, const pr_exec_context *exec,
                                        const pr_target *target, pr_loss **out)
{
    const pr_data *data = target->data;
    const int64_t n = data->x->rows;
    likelihood_loss *self = PR_ALLOC(arena, likelihood_loss, 1);
    const pr_matrix_view arrays = pr_allocate_matrix(arena, pr_ceil_div(n, 8) * 8, 5);
    PR_TRY(arena->status);
    *self = (likelihood_loss){.family = target->family,
                              .y = data->y + target->index * n,
                              .offset = data->offset,
                              .trial = {pr_get_column(arrays, 0), pr_get_column(arrays, 1), 0},
                              .accepted = {pr_get_column(arrays, 2), pr_get_column(arrays, 3), 0},
                              .working_weights = pr_get_column(arrays, 4)};
    self->constant =
        pr_compute_deviance_constant(self->family, n, self->y, data->row_weights.weights);
    PR_TRY(pr_residual_loss_init(arena, exec, target, &self->rows));
    pr_loss *loss = &self->rows.base;
    loss->ops.evaluate = evaluate_loss;
    loss->ops.measure_predictor_step = measure_predictor_step;
    loss->ops.accept_point = accept_point;
    loss->ops.update_hessian = update_hessian;
    loss->ops.measure_correction = measure_correction;
    loss->ops.clamp_residual = clamp_residual;
    *out = loss;
    return init_null_model(self);
}
