/* The coefficients of an orthonormal basis of the unpenalized columns. */
#ifndef PR_UNPENALIZED_BASIS_H
#define PR_UNPENALIZED_BASIS_H

#include "direct/ridge_problem.h"

/* Set rank and basis of form->unpenalized from the right singular vectors and the singular values
 * of its columns, and allocate projected_rhs and coupling. */
penreg_status pr_set_unpenalized_basis(pr_arena *arena, const pr_exec_context *exec,
                                       pr_standard_form *form, pr_matrix_view vectors,
                                       const double *singular_values);

#endif
