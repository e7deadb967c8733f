/* The iterative solver: a working-set proximal Newton method for one target, warm-started from one
 * lambda to the next. At each lambda it
 *
 *   1. measures the duality gap on a working set of columns (duality_gap.h);
 *   2. while that is too large (termination.h), takes a step (step_selector.h), searches along it
 *      and accepts the result (iterate.h);
 *   3. checks all other columns (screening.h), and returns to 1 if any enters the working set;
 *   4. if the gap has stalled above tol, continues with exact steps (subproblem.h).
 *
 * Z is the matrix of standardized columns, and theta holds their coefficients. A column is free if
 * its coefficient is neither at the L1 kink nor at a bound. The steps of 2 are inexact: they only
 * reduce the quadratic model, while those of 4 minimize it to rounding error. A certificate is a
 * proved bound on the objective less its minimum. linalg/basis.h defines basis and deflation.
 *
 * Only solver.c sees all components. Each of them works on the shared pr_iterate. */
#ifndef PR_SOLVER_H
#define PR_SOLVER_H

#include "loss/representation.h"
#include "solver/iterate.h"
#include "solver/recession.h"

typedef struct pr_solver_settings {
    double tol;
    int64_t max_iterations; /* At one lambda. */
    bool descent_only;      /* Every step is by coordinate descent. */
    double l2_unit;         /* Multiplies lambda in the L2 term. */
    /* The loss may have no minimum. Its gradient then vanishes while the Newton steps stay long, so
     * the steps decide termination, by this test. */
    bool detects_separation;
    pr_recession_test recession_test;
} pr_solver_settings;

typedef struct pr_solve_params {
    double lambda, next_lambda, tol;
    const double *initial_point; /* Optional: theta by column, in place of the last solution. */
    bool is_intermediate;        /* The solution is only a warm start, and needs no certificate. */
} pr_solve_params;

typedef struct pr_solve_info {
    double gap; /* The certified bound, relative to the objective. */
    int64_t iterations;
    bool converged;
    bool has_rank;
    int64_t rank; /* Of the free columns. */
} pr_solve_info;

typedef struct pr_solver {
    pr_iterate iterate; /* The caller reads the solution here. */
    pr_solver_settings settings;
    double cost_at_lambda;
    struct pr_screener *screener;
    struct pr_step_selector *step_selector;
    struct pr_path_predictor *path_predictor;
} pr_solver;

/* The loss must have been created from the representation. The solver must not be copied. */
penreg_status pr_solver_init(pr_solver *solver, pr_arena *arena, pr_loss *loss,
                             const pr_representation *representation, const pr_penalty *penalty,
                             const pr_solver_settings *settings);

/* The first solve: the intercept and the unpenalized columns, as for an infinite lambda. */
penreg_status pr_fit_null_model(pr_solver *solver, pr_solve_info *out);

/* From the null model: the largest lambda at which a penalized column moves; 0 if none does. */
penreg_status pr_compute_lambda_max(pr_solver *solver, double *out);

/* Solve at a lambda below the last one, and prepare the working set for next_lambda. Where theta is
 * not unique, it has the minimum norm. */
penreg_status pr_solve_at_lambda(pr_solver *solver, const pr_solve_params *params,
                                 pr_solve_info *out);

#endif
