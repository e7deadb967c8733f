/* A path by the iterative solver. Targets run concurrently, and so may partitions of one grid. */
#ifndef PR_PATH_SOLVER_H
#define PR_PATH_SOLVER_H

#include "path/fit_context.h"

penreg_status pr_solve_path(const pr_fit_context *fit, const pr_exec_context *exec);

#endif
