/* The state of an exact subproblem: the rounding error and the tolerance of each gradient entry. */
#ifndef PR_SUBPROBLEM_STATE_H
#define PR_SUBPROBLEM_STATE_H

#include "solver/iterate.h"

typedef struct pr_subproblem {
    pr_iterate *iterate;
    pr_loss *loss;
    pr_index_list cols; /* The optimized set. */
    pr_index_list free_set;

    /* By column */
    pr_gradient_error *error;
    double *tolerance; /* A smaller violation is rounding error. */
    double *sign;      /* The orthant to which a free column is confined. */
    double *shift;     /* The L2 term. */

    /* In the order of the list of columns that a step moves */
    double *direction, *workspace;
    bool *is_leaving;

    double newton_decrement;     /* The H-norm of the last Newton step on the basis. */
    bool assumes_null_direction; /* Some direction was taken to have no curvature. */
    uint64_t random_state;
} pr_subproblem;

penreg_status pr_subproblem_init(pr_subproblem *subproblem, pr_arena *arena, pr_iterate *iterate);

/* Set the columns and their errors, at the current theta and residual. */
void pr_prepare_subproblem(pr_subproblem *subproblem);

/* Compute the gradient of the quadratic model, from the updated residual. */
penreg_status pr_update_subproblem_gradient(pr_subproblem *subproblem);

#endif
