/* The closed form of leave-one-out on one block of rows. loo_problem.h defines the notation. */
#ifndef PR_LOO_BLOCK_H
#define PR_LOO_BLOCK_H

#include "cv/loo_problem.h"

typedef struct pr_loo_block {
    const pr_exec_context *exec;
    int64_t first_row; /* Among the rows with positive weight. */
    pr_index_view rows;
    pr_matrix_view vectors;              /* The unpenalized columns, then U. */
    pr_matrix_view squared_vectors;      /* U_ik^2 */
    pr_matrix_view orthogonal_residuals; /* r, for each target. */
    double *leverage_complements;        /* q */
    double *weights, *sqrt_weights;
    double *shifts; /* At which the next two were computed. NaN if they were not. */
    pr_matrix_view filters, inverse_divisors;
    pr_matrix_view residuals; /* rows x points */
    pr_matrix_view workspace;
} pr_loo_block;

/* For up to `capacity` rows. A failure is left in the arena's status. */
pr_loo_block pr_loo_allocate_block(pr_arena *arena, const pr_loo_problem *loo, int64_t capacity,
                                   const pr_exec_context *exec);

/* Loads `count` of the rows with positive weight. Sets needs_refit, which is indexed like those
 * rows, where the leverage is too close to 1 for the closed form. */
penreg_status pr_loo_load_block(const pr_loo_problem *loo, pr_loo_block *block, int64_t first_row,
                                int64_t count, bool *needs_refit);

/* Sets block->residuals to the signed held-out residuals of the loaded rows. */
void pr_loo_compute_residuals(const pr_loo_problem *loo, const pr_loo_block *block,
                              pr_path_slice slice);

#endif
