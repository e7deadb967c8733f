/* The transformation of solutions in standard form to coefficients of X. */
#ifndef PR_BACK_TRANSFORM_H
#define PR_BACK_TRANSFORM_H

#include "direct/ridge_problem.h"

/* Compute the coefficients for solutions u (with PR_BY_KERNEL for a, where u = A'a). The
 * unpenalized coefficients only cancel the projection of the penalized columns on Q; add their fit
 * to y from unpenalized.solution. */
penreg_status pr_from_standard_form(const pr_standard_form *form, const pr_exec_context *exec,
                                    pr_matrix_view solutions, pr_matrix_view out);

/* Copy the center of every column of X to out. */
void pr_get_centers(const pr_standard_form *form, double *out);

#endif
