/* A'A and A A' cannot distinguish a singular value of zero from sqrt(epsilon) times the largest.
 * Multiplying their computed null vectors by the rows of A can. */
#ifndef PR_NULL_SPACE_CHECK_H
#define PR_NULL_SPACE_CHECK_H

#include "direct/ridge_problem.h"

/* Check that these eigenvectors of form->matrix are null vectors of A. matrix_norm is the largest
 * eigenvalue plus form->deflated_norm. Without rows, *is_null is false. */
penreg_status pr_check_null_space(const pr_standard_form *form, const pr_exec_context *exec,
                                  pr_matrix_view vectors, double matrix_norm, bool *is_null);

/* The same for eigenvectors of the Gram matrix of the unpenalized columns. */
penreg_status pr_check_unpenalized_null_space(const pr_standard_form *form,
                                              const pr_exec_context *exec, pr_matrix_view vectors,
                                              double matrix_norm, bool *is_null);

#endif
