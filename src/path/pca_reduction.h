/* A ridge penalty does not change under rotation, so a wide X can be replaced by its principal
 * components, of which there are at most as many as rows. Any loss then has the same fits on them.
 */
#ifndef PR_PCA_REDUCTION_H
#define PR_PCA_REDUCTION_H

#include "path/fit_context.h"

typedef struct pr_pca_reduction {
    const pr_spectrum *spectrum; /* NULL if the components are not planned, or not accurate. */
    pr_matrix x;
    pr_data data;
    penreg_options options;
} pr_pca_reduction;

/* For fits on the grids of the path. */
penreg_status pr_reduce_to_components(pr_arena *arena, pr_problem_cache *problem,
                                      const penreg_options *options, const penreg_path *path,
                                      const pr_exec_context *exec, pr_pca_reduction *out);

/* pr_solve_path(), on the components if they can be used. */
penreg_status pr_solve_path_on_components(const pr_fit_context *fit, const pr_exec_context *exec);

#endif
