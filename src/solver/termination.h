/* Deciding when the outer iterations at one lambda end: on convergence, a stall, or a limit. */
#ifndef PR_TERMINATION_H
#define PR_TERMINATION_H

#include "solver/duality_gap.h"
#include "solver/recession.h"

typedef struct pr_stopping_criteria {
    double tol;
    int64_t max_iterations;
    bool descent_only;
    bool detects_separation; /* Convergence is then of the steps, and not of the gap. */
} pr_stopping_criteria;

typedef struct pr_convergence_monitor {
    pr_stopping_criteria criteria;
    pr_optimality current;
    bool has_certificate;   /* The last subproblem was solved to rounding error. */
    double objective_error; /* From the last subproblem; 0 before the first. */
    pr_step_history steps;  /* Only with detects_separation. */

    /* Since the last restart */
    pr_optimality best;
    double last_gap; /* Before the last step. */
    int step_count, stall_count;
} pr_convergence_monitor;

pr_convergence_monitor pr_create_monitor(const pr_stopping_criteria *criteria);

/* After a change of the working set or of the method. */
void pr_restart_monitor(pr_convergence_monitor *monitor);

/* Set `current`. Its bound is tight only if the estimated gap is at most certify_below. */
penreg_status pr_measure_optimality(pr_convergence_monitor *monitor, pr_iterate *iterate,
                                    double certify_below);

/* Whether to take an inexact step. It counts stalls, so call it once per measurement. */
bool pr_should_continue(pr_convergence_monitor *monitor, const pr_iterate *iterate);
void pr_record_step(pr_convergence_monitor *monitor);

/* Tighten `current` by the bound from a subproblem. */
void pr_record_certificate(pr_convergence_monitor *monitor, const pr_iterate *iterate,
                           const pr_certificate *certificate);

/* As pr_should_continue() for exact steps, given the last change of the linear predictor. */
bool pr_needs_exact_step(pr_convergence_monitor *monitor, const pr_iterate *iterate,
                         double predictor_step);

/* Whether the objective is proved to be within tol, plus its rounding error, of the minimum. */
bool pr_is_converged(const pr_convergence_monitor *monitor, const pr_iterate *iterate);

/* Whether iterations remain, and the loss is precise enough for tol. */
bool pr_can_converge(const pr_convergence_monitor *monitor, const pr_iterate *iterate);

/* The proved bound on the relative suboptimality, at most 1. */
double pr_get_certified_gap(const pr_convergence_monitor *monitor, const pr_iterate *iterate);

#endif
