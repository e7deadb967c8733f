/* The duality gap: a bound on how far the objective is above its minimum. */
#ifndef PR_DUALITY_GAP_H
#define PR_DUALITY_GAP_H

#include "solver/iterate.h"

typedef struct pr_optimality {
    double objective;
    double excess; /* An upper bound on the objective less its minimum. */
    double gap;    /* An estimate of excess / objective, which guides the steps. */
    double max_kkt_violation;
} pr_optimality;

/* A bound from an exactly solved subproblem. */
typedef struct pr_certificate {
    double excess;          /* As above; infinite if the subproblem was not solved. */
    double objective_error; /* The rounding error of evaluating the objective. */
} pr_certificate;

/* Measure the accepted point, on the optimized set. A tight bound may need a dual correction, which
 * is computed only with allows_correction, and only if the estimated gap is at most certify_below.
 */
penreg_status pr_measure_gap(pr_iterate *iterate, bool allows_correction, double certify_below,
                             pr_optimality *out);

/* Set out->excess and out->gap from a bound, given out->objective. */
void pr_set_excess(const pr_loss *loss, double excess, pr_optimality *out);

#endif
