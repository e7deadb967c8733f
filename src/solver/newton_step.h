/* Proximal Newton steps on a Cholesky factor that is carried along the path. This module decides
 * which columns the factor holds, and when it is too stale to keep; active_set_newton.h solves. */
#ifndef PR_NEWTON_STEP_H
#define PR_NEWTON_STEP_H

#include "solver/active_set_newton.h"

/* What a step knows about the outer loop. */
typedef struct pr_outer_iteration {
    const double
        *predicted_gradient;   /* By column: the negative gradient expected at the solution. */
    double required_gap_ratio; /* tol over the current gap. */
    double max_kkt_violation;
    bool is_first;    /* On this working set, at this lambda. */
    double gap_ratio; /* The current gap over that before the last step; 0 if is_first. */
    bool needs_current_hessian;
    bool is_stalled; /* Set periodically while nothing improves, to try another method. */
} pr_outer_iteration;

typedef struct pr_newton_stepper {
    pr_iterate *iterate;
    pr_cholesky factor;
    pr_active_set_newton newton;
    pr_index_list candidates; /* The columns that are free, or are predicted to become so. */
    pr_index_list entering_columns;
    double l2_regret;     /* The cost so far of an outdated L2 term in the factor. */
    double last_l2_cost;  /* The last step's, which is not yet included. */
    double weight_regret; /* The same for outdated working weights. */
} pr_newton_stepper;

/* The stepper must not be copied. */
penreg_status pr_newton_stepper_init(pr_newton_stepper *stepper, pr_iterate *iterate);

/* List the candidates, and return the cost of a Newton step on them. */
double pr_prepare_newton_step(pr_newton_stepper *stepper, const double *predicted_gradient);

/* Take the prepared step, to a relative residual of forcing_term. */
penreg_status pr_take_newton_step(pr_newton_stepper *stepper, const pr_outer_iteration *iteration,
                                  double forcing_term);

/* Take the Hessian of a likelihood at the accepted point, which empties the factor. */
void pr_stepper_update_hessian(pr_newton_stepper *stepper);

#endif
