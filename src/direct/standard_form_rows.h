/* The standard form from rows. PR_BY_KERNEL reads A in column panels and never stores all of it. */
#ifndef PR_STANDARD_FORM_ROWS_H
#define PR_STANDARD_FORM_ROWS_H

#include "direct/ridge_problem.h"

/* Complete a form whose problem, sizes and column sets are initialized. */
penreg_status pr_standardize_rows(pr_arena *arena, const pr_exec_context *exec,
                                  pr_standard_form *form);

/* out = A'a */
penreg_status pr_apply_transpose(const pr_standard_form *form, const pr_exec_context *exec,
                                 pr_matrix_view a, pr_matrix_view out);

#endif
