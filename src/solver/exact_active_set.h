/* A primal active-set method for the exact subproblem, on a rank-revealing factor. Newton steps
 * with iterative refinement make the free columns optimal; then one violator enters at a time. */
#ifndef PR_EXACT_ACTIVE_SET_H
#define PR_EXACT_ACTIVE_SET_H

#include "solver/subproblem_state.h"

/* If is_solved is set, every violation is within the subproblem's tolerances. */
penreg_status pr_solve_by_active_set(pr_subproblem *subproblem, bool *is_solved);

#endif
