/* Free columns that may be linearly dependent: the minimum-norm solution, and the rank. */
#ifndef PR_DEGENERACY_H
#define PR_DEGENERACY_H

#include "solver/iterate.h"

/* Move the unpenalized columns toward the minimum norm with the same fit, as far as the bounds
 * allow. If has_moved is set, a line search must follow. */
penreg_status pr_move_to_min_norm(pr_iterate *iterate, bool *has_moved);

/* The rank of the free columns, unless finding it would exceed max_cost. The factor of the last
 * Newton step usually proves that it is full. */
penreg_status pr_compute_rank(pr_iterate *iterate, const pr_cholesky *step_factor, double max_cost,
                              bool *has_rank, int64_t *rank);

#endif
