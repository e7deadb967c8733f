/* The standard form from a Gram matrix, where the projection is a Schur complement. */
#ifndef PR_STANDARD_FORM_GRAM_H
#define PR_STANDARD_FORM_GRAM_H

#include "direct/ridge_problem.h"

/* Complete a form whose problem, sizes and column sets are initialized. */
penreg_status pr_standardize_gram(pr_arena *arena, const pr_exec_context *exec,
                                  pr_standard_form *form);

#endif
