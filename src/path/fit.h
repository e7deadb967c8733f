/* The entry point of this layer: a path for every target of a problem. */
#ifndef PR_FIT_H
#define PR_FIT_H

#include "path/fit_context.h"
#include "path/spectrum_cache.h"

/* `grids` is NULL, or has one grid for each target, perhaps empty, and overrides the options.
 * Points that do not converge are marked, and do not change the status. */
penreg_status pr_fit_path(pr_problem_cache *problem, const penreg_options *options,
                          const pr_double_array *grids, const pr_exec_context *exec,
                          penreg_path **out);

/* The same by a given plan, which the problem must support. */
penreg_status pr_fit_path_with_plan(pr_problem_cache *problem, const penreg_options *options,
                                    const pr_double_array *grids, const pr_plan *plan,
                                    const pr_exec_context *exec, penreg_path **out);

#endif
