/* The solver's tuning constants. They choose among methods, and never change what counts as
 * converged. They were chosen on the paths of `./dev bench`. Costs are in multiply-adds. */
#ifndef PR_SOLVER_TUNING_H
#define PR_SOLVER_TUNING_H

/* ---- The working set ------------------------------------------------------------------------- */

/* A gradient entry seldom changes faster than this many times the relative change of lambda. The
 * columns that could reach their threshold by the next lambda at that rate are admitted early. */
#define PR_GRADIENT_SLOPE_BOUND 1.5

/* Fractions of its threshold: no column is admitted below the first, and every inactive one is
 * evicted below the second. */
#define PR_MIN_ADMIT_RATIO 0.7
#define PR_MIN_EVICT_RATIO 0.5

/* After the first step at a lambda, the gradient moves by only this fraction of the margin. */
#define PR_REMAINING_MARGIN 0.3

/* Candidates are checked in batches of this size plus that of the support. */
#define PR_MIN_SCREENING_BATCH 48

/* A quantized product costs the first for each row, and the second for each column. */
#define PR_QUANTIZED_ROW_COST 0.25
#define PR_QUANTIZED_COLUMN_COST 30

/* The solutions are extrapolated over at most this many times the last step in log(lambda). */
#define PR_MAX_EXTRAPOLATION_STEPS 3

/* ---- Coordinate descent ---------------------------------------------------------------------- */

/* Sweeps over the free columns end at this count, or at this fraction of the first decrease. */
#define PR_MAX_INNER_SWEEPS 50
#define PR_MIN_SWEEP_DECREASE 1e-4

/* While the solver stalls, one step in this many is by coordinate descent. */
#define PR_STALL_PERIOD 4

/* ---- Conjugate gradients --------------------------------------------------------------------- */

/* The forcing term is at most this, and this fraction of the reduction that the gap requires. */
#define PR_MAX_FORCING_TERM 0.5

/* CG measures the largest violation, which overstates the required reduction by about this factor.
 */
#define PR_CG_FORCING_FACTOR 1.4

/* The least forcing terms: while the working set may grow, and on a local quadratic model. */
#define PR_FIRST_CG_FORCING_TERM 3e-2
#define PR_LIKELIHOOD_CG_FORCING_TERM 1e-2

/* After a failed projection, this many more sweeps precede CG, up to the maximum. */
#define PR_LEADING_SWEEP_INCREMENT 3
#define PR_MAX_LEADING_SWEEPS 9

#define PR_MIN_CG_ITERATIONS 8
#define PR_MAX_CG_ITERATIONS 1000

/* A change of the free set destroys conjugacy, so CG restarts once the set has been stable
 * for this many iterations. It also restarts if the old direction would cancel the first fraction
 * of the slope, or a step was cut below the second fraction of its length. */
#define PR_STABLE_CG_ITERATIONS 5
#define PR_MAX_SLOPE_LOSS 0.8
#define PR_MIN_STEP_FRACTION 0.3

/* A step whose projection costs too much is shortened by this factor. */
#define PR_STEP_SHRINKAGE 0.7

/* ---- Newton steps on a Cholesky factor ------------------------------------------------------- */

/* This many columns, plus half the factor's order, may enter at once. More would leave again. */
#define PR_MIN_ENTERING_COUNT 12

/* With a current Hessian, an outer iteration on a likelihood gains about this many digits. */
#define PR_NEWTON_DIGITS 4
#define PR_LIKELIHOOD_NEWTON_FORCING_TERM 1e-4

/* A current L2 term in the factor would save about this fraction of the solves. */
#define PR_STALE_SOLVE_FRACTION 0.5

/* A dependent column forces a pivot only if its violation is this fraction of the largest. */
#define PR_PIVOT_VIOLATION_FRACTION 0.5

/* An outer iteration that leaves more than this fraction of the gap is slow. */
#define PR_SLOW_GAP_RATIO 0.5

/* PCG stops at an infeasible step once its residual has fallen to this fraction, or at this count.
 */
#define PR_RELIABLE_RESIDUAL_RATIO 0.2
#define PR_MAX_INFEASIBLE_ITERATIONS 16

/* ---- The cost model -------------------------------------------------------------------------- */

/* Fixed costs of a pass over some columns, and of a triangular solve. */
#define PR_PASS_OVERHEAD 1000
#define PR_SOLVE_OVERHEAD 500

/* Solves in one Newton step; twice as many with an L2 term, which makes the factor inexact. */
#define PR_SOLVES_PER_STEP 4

/* Passes of one matrix-free step, before any has been counted, and of CG to rounding error. */
#define PR_INITIAL_PASS_ESTIMATE 30
#define PR_EXACT_CG_PASS_ESTIMATE 1000

/* CG is interrupted for a new choice after this many times the credit that a factor lacks. */
#define PR_CG_BUDGET_FACTOR 2

/* A typical lambda takes this many steps, and replaces one in this many active columns. */
#define PR_STEPS_PER_LAMBDA 3
#define PR_TURNOVER_PERIOD 20

/* A rank-revealing factor is always affordable below this cost, and is not used for a dual
 * correction or a minimum norm above this order; CG takes over. */
#define PR_NEGLIGIBLE_BASIS_COST 1e8
#define PR_MAX_PROJECTED_COLUMNS 2000

/* The rank is only reported, so it may add this fraction to the cost of a fit, or this little. */
#define PR_RANK_COST_FRACTION 0.1
#define PR_NEGLIGIBLE_RANK_COST 3e5

#endif
