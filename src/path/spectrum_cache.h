/* The ridge factorization of a problem, computed once. A request for more accuracy may replace it,
 * which invalidates every spectrum that was returned before. */
#ifndef PR_SPECTRUM_CACHE_H
#define PR_SPECTRUM_CACHE_H

#include "path/problem_cache.h"

penreg_status pr_create_ridge_problem(pr_arena *arena, const pr_problem_cache *problem,
                                      const penreg_options *options,
                                      const pr_representation *representation,
                                      pr_ridge_method method, pr_ridge_problem *out);

/* Set problem->ridge.standard_form. */
penreg_status pr_prepare_standard_form(pr_problem_cache *problem, const penreg_options *options,
                                       const pr_plan *plan, const pr_exec_context *exec);

/* The spectrum by the plan's factorization, whatever its accuracy. */
penreg_status pr_get_approximate_spectrum(pr_problem_cache *problem, const penreg_options *options,
                                          const pr_plan *plan, const pr_exec_context *exec,
                                          const pr_spectrum **out);

/* The same, or by the SVD if that is supported, and needed for accuracy down to min_shift. */
penreg_status pr_get_planned_spectrum(pr_problem_cache *problem, const penreg_options *options,
                                      const pr_plan *plan, double min_shift,
                                      const pr_exec_context *exec, const pr_spectrum **out);

/* The same under the default plan. */
penreg_status pr_get_spectrum(pr_problem_cache *problem, const penreg_options *options,
                              double min_shift, const pr_exec_context *exec,
                              const pr_spectrum **out);

#endif
