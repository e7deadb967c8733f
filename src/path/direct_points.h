/* Converting direct solutions of the standard form to the points of a path. */
#ifndef PR_DIRECT_POINTS_H
#define PR_DIRECT_POINTS_H

#include "path/fit_context.h"

typedef struct pr_point_builder {
    const pr_fit_context *fit;
    const pr_exec_context *exec;
    pr_arena arena;
    const pr_standard_form *standard_form;
    pr_eigenvalue_range eigenvalue_range;
    double *centers; /* From pr_read_centers(), which must precede the functions that store. */
    /* Of the points with lambda > 0, over all targets */
    int64_t point_count;
    double min_shift, max_shift;
} pr_point_builder;

penreg_status pr_read_centers(pr_point_builder *builder);

/* Set the point's gap and statistics. */
void pr_describe_point(const pr_point_builder *builder, int64_t target, const pr_ridge_fit *fit,
                       pr_point *point);

/* Add the fit of the unpenalized columns to the coefficients, and make them the point's. */
penreg_status pr_store_dense_point(const pr_point_builder *builder, int64_t target,
                                   double *coefficients, pr_point *point);

/* There is one solution for each point with lambda > 0, in order. */
penreg_status pr_store_solutions(const pr_point_builder *builder, pr_matrix_view solutions);

/* Describe and store all those points: as factors if that takes less memory, and otherwise dense.
 */
penreg_status pr_store_spectrum(pr_point_builder *builder, const pr_spectrum *spectrum);

#endif
