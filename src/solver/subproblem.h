/* The proximal Newton subproblem, solved to rounding error. It gives both a step and a certificate,
 * where columns are too nearly dependent, or penalties too small, for the inexact ones.
 *
 * The residual is updated by each step and never evaluated again, so the cancellation in Z theta
 * does not enter the gradient. The final residual is a dual point for the original problem. Its
 * feasibility is checked directly, to the rounding error of the products z_j'r. For any other theta
 * that error times |theta| is the rounding error of its objective, so no gain can hide below it. */
#ifndef PR_SUBPROBLEM_H
#define PR_SUBPROBLEM_H

#include "solver/duality_gap.h"
#include "solver/screening.h"

/* Move theta from the accepted point, where the Hessian must be current, toward the minimizer of
 * the quadratic model. The certificate is for the accepted point. It is rigorous for a likelihood
 * only with checks_dual_domain. */
penreg_status pr_solve_subproblem(pr_iterate *iterate, pr_screener *screener,
                                  bool checks_dual_domain, pr_certificate *out);

#endif
