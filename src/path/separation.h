/* Whether a likelihood has a minimum, where the penalty leaves some columns free to grow. */
#ifndef PR_SEPARATION_H
#define PR_SEPARATION_H

#include "path/fit_context.h"

/* Fails with PENREG_ERR_NO_SOLUTION if a requested fit has none. */
penreg_status pr_check_separation(const pr_fit_context *fit, const pr_exec_context *exec);

#endif
