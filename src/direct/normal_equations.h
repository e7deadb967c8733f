/* Least squares from the normal equations, with one step of iterative refinement on the rows
 * (Bjorck's corrected seminormal equations). For well-conditioned columns this is as accurate as
 * the SVD of the rows, at the cost of a Gram matrix and without a copy of X. */
#ifndef PR_NORMAL_EQUATIONS_H
#define PR_NORMAL_EQUATIONS_H

#include "loss/gram.h"

typedef struct pr_least_squares_solution {
    bool is_solved; /* Otherwise the columns are too ill-conditioned, and nothing else is set. */
    pr_matrix_view coefficients;     /* In the units of X: a row for each of the given columns. */
    double *intercepts, *rss, *gaps; /* For each target. */
} pr_least_squares_solution;

/* `gram` is the dense Gram matrix of `data`. The columns ascend, and none is constant. */
penreg_status pr_solve_normal_equations(pr_arena *arena, const pr_exec_context *exec,
                                        const pr_data *data, const pr_gram *gram,
                                        pr_index_list cols, pr_least_squares_solution *out);

#endif
