/* The state that the solver's components share: theta, its gradient, and the working set. */
#ifndef PR_ITERATE_H
#define PR_ITERATE_H

#include <assert.h>

#include "base/index_list.h"
#include "linalg/basis.h"
#include "loss/loss.h"
#include "penalty/penalty.h"

/* An outer iteration goes through these phases in order, and may skip PR_TRACKED or PR_MOVED.
 * Debug builds assert the phase that each function requires. */
typedef enum pr_phase {
    PR_ACCEPTED, /* theta is accepted_theta, and the loss and the gradient belong to it. */
    PR_TRACKED,  /* theta has moved, and the loss's quadratic model has followed. */
    PR_MOVED,    /* theta has moved, and the loss's residual is out of date. */
    PR_EVALUATED /* The loss has been evaluated at theta, which is not yet accepted. */
} pr_phase;

/* Each array has an entry for every column. No content survives the call that wrote it. */
typedef struct pr_solver_workspace {
    double *values;
    int32_t *indices;
    pr_sort_entry *sort_entries;
} pr_solver_workspace;

typedef struct pr_iterate {
    pr_arena *arena;
    pr_loss *loss;
    const pr_penalty *penalty;
    pr_penalty_strength strength;
    pr_phase phase;

    /* By column */
    double *theta; /* Zero outside the working set. */
    double *accepted_theta;
    double *neg_gradient; /* Exact on the working set; elsewhere an estimate, or stale. */
    bool *is_working;

    pr_index_list working_set; /* Ascending. */
    pr_index_list support;     /* Where theta was nonzero at the last evaluation. */
    bool is_null_fit;          /* Only the unpenalized columns move. */

    int64_t iterations; /* At this lambda. */
    double cost;        /* In multiply-adds, since the solver last reported progress. */
    pr_solver_workspace workspace;

    /* Private */
    double *packed_values;
    pr_basis *basis; /* Created by the first pr_get_basis(). */
} pr_iterate;

/* Starts in PR_MOVED, at the feasible point nearest zero, with an empty working set. */
penreg_status pr_iterate_init(pr_iterate *iterate, pr_arena *arena, pr_loss *loss,
                              const pr_penalty *penalty, double l2_unit);

/* The columns that a step may move. */
static inline pr_index_list pr_get_optimized_set(const pr_iterate *iterate)
{
    return iterate->is_null_fit ? iterate->penalty->unpenalized : iterate->working_set;
}

static inline bool pr_is_residual_current(const pr_iterate *iterate)
{
    return iterate->phase != PR_MOVED;
}

static inline pr_scalar_penalty pr_get_scalar_penalty(const pr_iterate *iterate, int64_t j)
{
    return pr_get_column_penalty(iterate->penalty, iterate->strength, j);
}

static inline pr_penalty_point pr_get_penalty_point(const pr_iterate *iterate)
{
    return (pr_penalty_point){iterate->strength, iterate->theta, iterate->neg_gradient};
}

static inline bool pr_is_column_free(const pr_iterate *iterate, int64_t j)
{
    return pr_is_free(pr_get_scalar_penalty(iterate, j), iterate->theta[j]);
}

/* The KKT violation of column j, under a gradient that is indexed by column. */
static inline double pr_get_column_violation(const pr_iterate *iterate, const double *neg_gradient,
                                             int64_t j)
{
    return pr_compute_kkt_violation(pr_get_scalar_penalty(iterate, j), iterate->theta[j],
                                    neg_gradient[j]);
}

/* Rebuild working_set from is_working. */
void pr_rebuild_working_set(pr_iterate *iterate);

/* Load the columns, and compute their exact gradient entries. */
penreg_status pr_update_gradient(pr_iterate *iterate, pr_index_list cols);

/* The loss of the last evaluation plus the penalty at theta. */
double pr_compute_objective(const pr_iterate *iterate);

/* Evaluate the loss at theta. */
void pr_evaluate_iterate(pr_iterate *iterate);

/* Keep only this fraction of the step from the accepted point. */
void pr_backtrack(pr_iterate *iterate, double fraction);

/* Evaluate theta, halving the step until the objective is at most `slack` above that of the
 * accepted point. Returns whether the step was shortened. */
bool pr_search_line(pr_iterate *iterate, double slack);

/* Accept the evaluated point, and compute its gradient on the working set. */
penreg_status pr_accept_iterate(pr_iterate *iterate);

/* A rank-revealing factor of the Hessian, which is kept from one call to the next. */
penreg_status pr_get_basis(pr_iterate *iterate, pr_basis **out);

/* The cost of making that factor hold these columns. */
double pr_estimate_selection_cost(const pr_iterate *iterate, pr_index_list cols);

#endif
