/* The range of the default ridge grid, where ridge is solved by iteration. */
#ifndef PR_RIDGE_RANGE_H
#define PR_RIDGE_RANGE_H

#include "path/fit_context.h"
#include "path/grid.h"

/* From the spectrum for a small problem, and from estimated eigenvalues for a large one. */
penreg_status pr_estimate_ridge_range(const pr_fit_context *fit,
                                      const pr_representation *representation,
                                      const pr_penalty *penalty, const pr_exec_context *exec,
                                      pr_lambda_range *out);

#endif
