/* A loss that works on rows and keeps a residual. Squared error and the likelihoods differ only in
 * how they evaluate it.
 *
 * With cached columns s and working weights h, the optimal intercept centers each column on its
 * h-weighted mean. Subtracting that mean would touch every row of a sparse column, so updates
 * accumulate it in a scalar: r = uncentered_residual + residual_shift h. */
#ifndef PR_RESIDUAL_LOSS_H
#define PR_RESIDUAL_LOSS_H

#include "loss/loss.h"
#include "matrix/column_cache.h"

typedef struct pr_column_state {
    double inverse_scale;
    double mean;             /* Of s under h. */
    int64_t hessian_version; /* For which the mean and the curvature were computed. */
} pr_column_state;

typedef struct pr_residual_loss {
    pr_loss base;
    pr_column_cache *cache;
    bool has_intercept;
    const double *weights; /* h; the row weights until the first update_hessian(). */
    double weight_sum;
    double *uncentered_residual;
    double residual_shift;
    pr_column_state *column;
    double *row_workspace, *column_workspace;
    bool has_direction;    /* row_workspace holds the product of set_direction(). */
    double direction_mean; /* Of that product under h. */
} pr_residual_loss;

static inline bool pr_is_curvature_current(const pr_residual_loss *self, int64_t j)
{
    return self->column[j].hessian_version == self->base.hessian_version;
}

static inline bool pr_are_curvatures_current(const pr_residual_loss *self, pr_index_list cols)
{
    for (int64_t k = 0; k < cols.count; k++)
        if (!pr_is_curvature_current(self, cols.data[k])) return false;
    return true;
}

/* Leaves to the caller evaluate() and the operations that depend on the family. */
penreg_status pr_residual_loss_init(pr_arena *arena, const pr_exec_context *exec,
                                    const pr_target *target, pr_residual_loss *self);

/* out = S diag(inverse_scale) theta. Returns its mean under the row weights, or 0 without an
 * intercept. */
double pr_residual_loss_multiply(pr_residual_loss *self, pr_index_list cols, const double *theta,
                                 double *out);

penreg_status pr_create_least_squares_loss(pr_arena *arena, const pr_exec_context *exec,
                                           const pr_target *target, pr_loss **out);
penreg_status pr_create_likelihood_loss(pr_arena *arena, const pr_exec_context *exec,
                                        const pr_target *target, pr_loss **out);

#endif
