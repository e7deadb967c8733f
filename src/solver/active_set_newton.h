/* An active-set method on the columns of a Cholesky factor. Each column is confined to one orthant
 * and its bounds. There the objective is quadratic, so its minimizer is one linear solve. */
#ifndef PR_ACTIVE_SET_NEWTON_H
#define PR_ACTIVE_SET_NEWTON_H

#include "linalg/cholesky.h"
#include "solver/iterate.h"

/* The arrays follow the order of cols. */
typedef struct pr_active_set_newton {
    pr_iterate *iterate;
    pr_cholesky *factor;         /* Of the Hessian, perhaps with an outdated L2 term. */
    pr_index_list cols;          /* The factor's. */
    double *diagonal_correction; /* The Hessian's diagonal less that of the factored matrix. */
    bool is_exact;               /* That correction is zero. */
    double *low, *high;
    double *reduced_neg_gradient; /* Of loss plus penalty. */
    double *step, *hessian_step;  /* The second is the Hessian times the first. */
    double *workspace[4];
    bool *is_leaving;
    int64_t product_count; /* With the factor or its inverse, in the last minimization. */
} pr_active_set_newton;

penreg_status pr_newton_init(pr_active_set_newton *newton, pr_iterate *iterate,
                             pr_cholesky *factor);

/* Move theta toward the minimizer, and remove from the factor the columns that reach an end of
 * their interval. A column at zero takes the orthant of its predicted gradient. */
penreg_status pr_newton_minimize(pr_active_set_newton *newton, const double *predicted_gradient,
                                 double forcing_term);

#endif
