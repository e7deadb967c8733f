/* One step on the optimized set, by the method of least estimated cost: a Newton step on a Cholesky
 * factor, or matrix-free conjugate gradients. Coordinate descent breaks stalls. */
#ifndef PR_STEP_SELECTOR_H
#define PR_STEP_SELECTOR_H

#include "solver/newton_step.h"

typedef struct pr_step_selector pr_step_selector;

typedef struct pr_step_settings {
    int64_t max_iterations;
    bool descent_only;
    bool is_screened; /* The working set may still grow after the first step. */
} pr_step_settings;

penreg_status pr_step_selector_create(pr_iterate *iterate, const pr_step_settings *settings,
                                      pr_step_selector **out);

/* Move theta from the accepted point. A line search must follow. */
penreg_status pr_take_step(pr_step_selector *selector, const pr_outer_iteration *iteration);

/* Take the Hessian of a likelihood at the accepted point: now, or before the next Newton step. */
void pr_update_hessian(pr_step_selector *selector);
void pr_invalidate_hessian(pr_step_selector *selector);

/* After the last step at one lambda. */
void pr_update_cost_model(pr_step_selector *selector);

const pr_cholesky *pr_get_step_factor(const pr_step_selector *selector);

/* Whether the last step was by conjugate gradients. */
bool pr_uses_matrix_free_steps(const pr_step_selector *selector);

/* Whether the steps are inexact, so that a better starting point saves some. */
bool pr_needs_extrapolation(const pr_step_selector *selector);

#endif
