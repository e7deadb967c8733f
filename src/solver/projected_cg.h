/* Matrix-free conjugate gradients on the quadratic model, for sets that are too large to factorize.
 * Columns leave the free set when they reach zero or a bound, and enter it when they violate their
 * KKT condition, without a restart. */
#ifndef PR_PROJECTED_CG_H
#define PR_PROJECTED_CG_H

#include "solver/iterate.h"

/* The iteration ends at whichever limit it reaches first. */
typedef struct pr_cg_limits {
    double tolerance; /* For the largest KKT violation. */
    double max_cost;
    double gradient_error; /* A smaller violation is rounding error. */
} pr_cg_limits;

/* Improve theta on columns whose curvatures are up to date. When many correlated columns leave at
 * once, projecting them can undo a step. That also ends the iteration, with projection_failed. */
penreg_status pr_run_projected_cg(pr_iterate *iterate, pr_index_list cols, pr_cg_limits limits,
                                  bool *projection_failed);

/* Replace theta, which follows the order of cols, by the vector of minimum norm with the same fit.
 * It is unchanged if CG does not converge. Leaves the iterate in PR_MOVED. */
penreg_status pr_solve_min_norm_cg(pr_iterate *iterate, pr_index_list cols, double *theta);

#endif
