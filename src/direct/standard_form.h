/* The transformation of a ridge problem to standard form. */
#ifndef PR_STANDARD_FORM_H
#define PR_STANDARD_FORM_H

#include "direct/back_transform.h"
#include "direct/ridge_problem.h"

/* Whether some columns of A are so large that the rounding errors of A A' would hide the others. */
bool pr_has_dominant_columns(const pr_penalty *penalty);

penreg_status pr_to_standard_form(pr_arena *arena, const pr_exec_context *exec,
                                  const pr_ridge_problem *problem, pr_standard_form *out);

#endif
