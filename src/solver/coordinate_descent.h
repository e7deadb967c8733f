/* Cyclic coordinate descent on the loss's quadratic model. */
#ifndef PR_COORDINATE_DESCENT_H
#define PR_COORDINATE_DESCENT_H

#include "solver/iterate.h"

/* One sweep over columns whose curvatures are up to date. Returns the largest decrease of the
 * objective by one update. */
double pr_run_coordinate_sweep(pr_iterate *iterate, pr_index_list cols);

/* One sweep over the optimized set, then sweeps over its free columns until they gain little. */
void pr_run_coordinate_descent(pr_iterate *iterate, int64_t max_iterations);

#endif
