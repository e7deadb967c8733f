/* The points at lambda = 0, for squared error without bounds. */
#ifndef PR_LEAST_SQUARES_H
#define PR_LEAST_SQUARES_H

#include "path/fit_context.h"

penreg_status pr_fit_least_squares(const pr_fit_context *fit, const pr_exec_context *exec);

#endif
