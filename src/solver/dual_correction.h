/* Making the residual dual feasible for columns with little or no penalty, by a Newton step on
 * those columns. Only the effects of the step are computed: theta does not move. */
#ifndef PR_DUAL_CORRECTION_H
#define PR_DUAL_CORRECTION_H

#include "solver/iterate.h"

typedef struct pr_correction_effect {
    double loss_gap, penalty_gap; /* Parts of the duality gap; infinite if the correction failed. */
    double gradient_change;       /* A bound for every column. */
} pr_correction_effect;

/* Overwrites the workspace's values. */
penreg_status pr_correct_dual_point(pr_iterate *iterate, pr_index_list cols,
                                    pr_correction_effect *out);

/* The decrease that may lie along directions in cols that the loss cannot tell from null ones. */
double pr_bound_null_space_decrease(const pr_iterate *iterate, pr_index_list cols);

#endif
