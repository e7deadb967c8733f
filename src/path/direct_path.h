/* Ridge by factorization. */
#ifndef PR_DIRECT_PATH_H
#define PR_DIRECT_PATH_H

#include "path/fit_context.h"

/* The points with lambda > 0. Unless is_accurate is set, some need the iterative solver. */
penreg_status pr_fit_ridge(const pr_fit_context *fit, const pr_exec_context *exec,
                           bool *is_accurate);

#endif
