/* Squared error from a Gram matrix ("covariance updates"). The whole negative gradient is kept and
 * updated in place of a residual, so no operation touches the rows. */
#ifndef PR_GRAM_LOSS_H
#define PR_GRAM_LOSS_H

#include "loss/gram.h"

typedef struct pr_gram_loss pr_gram_loss;

/* The part that the dense and the sparse form share. */
struct pr_gram_loss {
    pr_loss base;
    const pr_gram *gram;
    const double *null_neg_gradient;
    /* The negative gradient is neg_gradient + gradient_shift mean_correction, so that an update by
     * a sparse column stays sparse. The dense form leaves the shift at 0. */
    double *neg_gradient;
    double gradient_shift;
    double *product;    /* The result of multiply_columns(). */
    bool has_direction; /* The product is that of set_direction(). */
    /* product = H[:, cols] v */
    void (*multiply_columns)(const pr_gram_loss *self, pr_index_list cols, const double *v);
};

/* Leaves to the caller multiply_columns(), the gradient and coordinate operations, the Hessian
 * block and the costs. */
penreg_status pr_gram_loss_init(pr_arena *arena, const pr_exec_context *exec, const pr_gram *gram,
                                int64_t target, pr_gram_loss *self);

penreg_status pr_gram_loss_set_direction(pr_loss *loss, pr_index_list cols, const double *v,
                                         double *curvature);

penreg_status pr_create_dense_gram_loss(pr_arena *arena, const pr_exec_context *exec,
                                        const pr_gram *gram, int64_t target, pr_loss **out);
penreg_status pr_create_sparse_gram_loss(pr_arena *arena, const pr_exec_context *exec,
                                         const pr_gram *gram, int64_t target, pr_loss **out);

#endif
