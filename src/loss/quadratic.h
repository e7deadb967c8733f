/* What all losses for squared error share. */
#ifndef PR_QUADRATIC_H
#define PR_QUADRATIC_H

#include "loss/loss.h"

/* Set is_quadratic, and the operations that are trivial under a constant Hessian. */
void pr_set_quadratic_ops(pr_loss *loss);

/* Set the error bounds of an evaluation, from loss->value and the coefficients on the support. */
void pr_bound_least_squares_errors(pr_loss *loss, int64_t count, const double *theta);

#endif
