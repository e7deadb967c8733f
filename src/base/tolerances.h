/* Every threshold that decides convergence, numerical rank or separation, with its derivation.
 * Changing one can change a result. Constants that affect only speed are in the tuning.h files. */
#ifndef PR_TOLERANCES_H
#define PR_TOLERANCES_H

#include <float.h>

/* ---- Rounding errors of a loss --------------------------------------------------------------- */

/* The relative error of a linear combination or a blocked sum, against the sum of the magnitudes of
 * its terms: one rounding each for centering, scaling, the product and the accumulation. */
#define PR_ROUNDING_ERROR (4 * DBL_EPSILON)

/* The objective is a sum of non-negative terms, each with a few roundings. About 50 roundings
 * separate a real change from noise for any working set. */
#define PR_OBJECTIVE_RESOLUTION 1e-14

/* A gradient entry from a Gram matrix has an error of epsilon times the terms of Z theta. Along a
 * null direction it counts as zero only while the squares of those terms are at most this many
 * times those of y, which leaves 12 digits of the loss. */
#define PR_MAX_CANCELLATION 1e4

/* From moments the objective has the rounding error of the Gram matrix, which is allowed for up to
 * this fraction of the null loss: PR_MAX_CANCELLATION times PR_ROUNDING_ERROR, rounded up. */
#define PR_MAX_MOMENTS_ERROR 1e-11

/* Subtracting a mean m leaves an error of epsilon m in every residual. Below this ratio of their
 * squares that exceeds 1e-13 of the residual, which is then centered again. */
#define PR_MIN_RESIDUAL_TO_MEAN_RATIO 1e-6

/* An intercept step up to this size is applied to first order. The neglected term, step^2 times the
 * sum of the variances, is carried into the duality gap as pr_loss.intercept_error. */
#define PR_MAX_LINEAR_INTERCEPT_STEP 0.02

/* A saturated, misclassified row has a residual but no variance. This fraction of the residual is
 * added to its working weight, which bounds the Newton step by 1e14 = 2^47, within reach of
 * PR_MAX_HALVINGS. Correctly classified rows get no floor: beside an extreme x it would dominate.
 */
#define PR_MIN_WEIGHT_PER_RESIDUAL 1e-14

/* The likelihood kernels clamp the variance at e^-345 = 1e-150. A change of a residual below this
 * threshold comes from that clamp, multiplied by a step of at most 1e50. */
#define PR_MIN_RESIDUAL_CHANGE 1e-100

/* ---- Termination of the iterative solver ----------------------------------------------------- */

/* After 60 halvings a step is below the rounding error of its own length (2^-53). */
#define PR_MAX_HALVINGS 60

/* The line search compares two evaluations, and adds the error bound of the trial point to one of
 * them. Five error bounds allow the trial's bound to be twice the accepted point's. */
#define PR_LINE_SEARCH_ERROR_FACTOR 5

/* An outer iteration makes progress if it multiplies the best gap by at most the first, or lowers
 * the objective by more than the second times its error bound (two evaluations, both doubled). */
#define PR_PROGRESS_GAP_RATIO 0.99
#define PR_PROGRESS_ERROR_FACTOR 4

/* The limits below only end the search: a fit that reaches one is reported as converged only if it
 * has a certificate. Twelve stalls give three attempts to the alternative step, which is tried in
 * every fourth. Coordinate descent alone has no fallback, and so gets more. */
#define PR_MAX_STALL_COUNT 12
#define PR_MAX_DESCENT_STALL_COUNT 40
#define PR_MAX_OUTER_ITERATIONS 200

/* A saturated row with an extreme x moves by 1 in each exact step, without a visible gain until its
 * variance has vanished at |eta| = 345. Steps of at least a tenth of that count as progress. */
#define PR_MAX_EXACT_STEP_COUNT 400
#define PR_MAX_EXACT_STALL_COUNT 3
#define PR_MIN_PROGRESS_PREDICTOR_STEP 0.1

/* The null fit determines lambda_max and the gradient on all other columns. Its tolerance is this
 * fraction of tol, which gives that gradient two more digits than a fit has. */
#define PR_NULL_FIT_TOL_RATIO 1e-4

/* In the null fit a gradient entry counts as zero up to the first times the remaining KKT violation
 * of the unpenalized columns, and never above the second times its rounding error. */
#define PR_NULL_FIT_VIOLATION_FACTOR 4
#define PR_MAX_NULL_FIT_ERROR_FACTOR 1e3

/* Fractions of pr_loss.gradient_error_bound. Termination accepts a violation of the whole bound, so
 * each inner level aims lower than its caller: CG converges, a column enters, and a linear solve on
 * the active set converges. */
#define PR_CG_ERROR_FRACTION 0.5
#define PR_ENTRY_ERROR_FRACTION 0.25
#define PR_LINEAR_SOLVE_ERROR_FRACTION 0.0625

/* A preconditioned step length above about 1 / epsilon is along a null vector. */
#define PR_MAX_STEP_LENGTH 1e15

/* ---- Certificates ---------------------------------------------------------------------------- */

/* A gradient error e adds (e / l1)^2 or e^2 / (l2 objective) to the relative gap. Columns for which
 * that exceeds the square of this, a thousandth of the default tol, get a dual correction. */
#define PR_MAX_RELATIVE_GRADIENT_ERROR 1e-5

/* A gradient slack of this fraction of an L1 threshold adds a thousandth of the default tol. */
#define PR_NEGLIGIBLE_SLACK 1e-10

/* The dual correction is not verified, so its pivots need three digits, and its effects are doubled
 * to cover the rest. */
#define PR_MAX_PIVOT_ERROR 1e-3
#define PR_CORRECTION_SAFETY_FACTOR 2

/* A direction that a Gram matrix takes for null may have a relative singular value s, and then
 * hides a gain of (gradient error / s)^2. Where the rows are available as a fallback, s is assumed
 * to be as small as this, about 100 times the resolution of the rows themselves. */
#define PR_MIN_HIDDEN_SINGULAR_VALUE 1e-13

/* From moments alone there is no fallback, and an apparent dependence is taken as exact if the
 * gradient along it is zero. That says nothing once the objective is below this fraction of the
 * null loss, (PR_ROUNDING_ERROR / s)^2 for s = 1e-10: all of it could be a hidden gain. */
#define PR_MIN_DEPENDENT_OBJECTIVE_RATIO 8e-11

/* With an exact factor the minimum along a Newton direction is at length 1. A factor that errs by
 * more than this no longer halves the error in each refinement, and could miss a weak direction. */
#define PR_MAX_NEWTON_LENGTH_ERROR 0.5

/* The objective's rounding error is a worst-case bound, which can be ten times the actual error. So
 * until one exact step has been tried, only this fraction of it is allowed for. */
#define PR_FIRST_ROUNDING_ALLOWANCE 0.0625

/* Clamping the dual point to its domain may add as much again as the gradient's rounding error. */
#define PR_MAX_CLAMPED_VIOLATION_RATIO 2

/* Safe screening: the rounding error of the sums behind a bound, relative to the residual's norm,
 * for up to 2^31 rows (sqrt(n) epsilon is 1e-11 at worst, and partial sums divide it by 32). */
#define PR_SCREENING_ROUNDING_ERROR 1e-12

/* ---- Separation ------------------------------------------------------------------------------ */

/* On the surrogate loss of family/separation_family.c, each Newton step doubles the linear
 * predictor of the separated rows, while steps toward a finite minimum shrink quadratically. So a
 * step below the first has converged, only one of at least the second can be a recession, and steps
 * that pass the third, ten doublings, without ever converging have diverged. */
#define PR_MAX_FINAL_PREDICTOR_STEP 1e-3
#define PR_MIN_RECESSION_STEP 0.1
#define PR_MIN_DIVERGENT_STEP 1e3

/* A row at t has the surrogate variance 1 / t^2, which up to this step keeps four digits beside the
 * others. Steps that end before it were not ended by rounding. */
#define PR_MAX_RESOLVED_STEP 1e6

/* A change of the linear predictor counts as zero below this fraction of the largest. A Newton step
 * has that accuracy up to a condition number of 1e7. It is also the test's tol. */
#define PR_RECESSION_TOLERANCE 1e-9

/* Outliers in X far below 1 / PR_RECESSION_TOLERANCE times the other entries cannot mimic a
 * recession. Above the first ratio, a recession has to exceed the second times that ratio: at a
 * finite minimum, typical entries move the predictor by less unless the classes nearly separate. */
#define PR_MIN_OUTLIER_RATIO 1e6
#define PR_OUTLIER_STEP_MARGIN 100

/* ---- Principal components -------------------------------------------------------------------- */

/* The components have errors of epsilon times the largest singular value, in every row. This ratio
 * of eigenvalues leaves ten digits of the smallest. */
#define PR_MAX_COMPONENT_CONDITION 1e12

/* The components are divided by the square roots of the row weights. This ratio of weights
 * magnifies their errors by at most 1e3. */
#define PR_MIN_COMPONENT_WEIGHT_RATIO 1e-6

/* ---- Numerical rank -------------------------------------------------------------------------- */

/* A Cholesky pivot is a diagonal entry minus up to PR_MAX_FACTOR_ORDER = 8192 squares, so its error
 * is about sqrt(8192) PR_ROUNDING_ERROR = 8e-14 of that entry. A smaller pivot counts as zero. */
#define PR_MIN_PIVOT 1e-13

/* The pivot of a dependent column is epsilon |v|^2, for the coefficients v of the dependence. If
 * all earlier pivots exceed this sqrt(epsilon), |v|^2 is below its inverse. So a factor whose
 * pivots all exceed it has independent columns. */
#define PR_MIN_INDEPENDENT_PIVOT 1.5e-8

/* A pivot computed from the Hessian has an error of epsilon |v|^2. Above this fraction of the
 * diagonal entry that leaves four digits for |v| up to 1e3. Other columns are deflated. */
#define PR_MIN_GRAM_PIVOT 1e-5

/* Each refinement multiplies the error of a deflation by epsilon times the condition number. It
 * has converged once the squared correction is the first fraction of the curvature, which gives
 * the pivot six digits. It has stalled if that square falls by less than the second ratio (the
 * error is not halved). The limit suffices for 16 digits at a factor of 20 per refinement. */
#define PR_DEFLATION_TOLERANCE 1e-6
#define PR_MIN_REFINEMENT_RATIO 4
#define PR_MAX_REFINEMENTS 12

/* An eigenvalue of a Gram or kernel matrix has an error of about sqrt(order) epsilon times the
 * largest. Up to this many such errors it counts as zero, so a retained one has a correct digit. */
#define PR_NULL_EIGENVALUE_FACTOR 16

/* A singular value counts as zero up to (offset + sqrt(max(rows, cols))) times the second, relative
 * to the largest: twice the error of centering, scaling and weighting, which is four roundings,
 * plus that of the Householder reflections, which accumulates as a random walk. */
#define PR_SVD_RESOLUTION_OFFSET 4
#define PR_SVD_RESOLUTION_UNIT (2 * DBL_EPSILON)

/* A times a computed null vector has the error of that vector too. It may exceed the resolution of
 * the SVD by this factor. A vector that is rejected wrongly only costs a more accurate method. */
#define PR_NULL_RESIDUAL_FACTOR 10

/* The projection of y on a null vector of a Gram matrix, and the remainder of a dependent column in
 * its square root, count as zero up to this many times their estimated standard error. */
#define PR_GRAM_ERROR_FACTOR 4

/* A column is in a dependence if 1 minus its leverage in the row space exceeds this. The leverage
 * is a sum of squares, with the rounding error derived for PR_MIN_PIVOT. */
#define PR_MIN_NULL_LEVERAGE 1e-13

/* The minimum-norm solution is proportional to the squares of the column weights. Clamping them at
 * this changes it by 1e-12, and keeps the condition number of the weighted basis below 1e6. */
#define PR_MIN_NORM_WEIGHT 1e-6

/* ---- Direct solutions ------------------------------------------------------------------------ */

/* The backward error of a factorization is (this + sqrt(order)) epsilon: one rounding each for
 * centering and scaling, and inner products whose errors accumulate as a random walk. */
#define PR_FACTORIZATION_ERROR_OFFSET 2

/* Up to this ratio of column norms, a factorization of A'A loses at most four digits to scale
 * alone. Beyond it the columns are equilibrated. */
#define PR_MAX_COLUMN_NORM_RATIO 100.0

/* A column dominates if its norm exceeds the geometric mean by this ratio. A A' squares the ratio,
 * which leaves a typical column only half of its digits. */
#define PR_DOMINANT_COLUMN_RATIO 1e4

/* A method is accurate if the relative error of its coefficients is below tol divided by this. The
 * two digits cover the constants that the estimate, epsilon times the condition number, omits. */
#define PR_COEFFICIENT_ERROR_MARGIN 100

/* The error of eliminating the unpenalized columns may be this fraction of tol times the total sum
 * of squares. It is then within tol of any objective that is at least this fraction of the total.
 */
#define PR_MAX_ELIMINATION_ERROR 1e-9

/* From a Gram matrix the objective is the total sum of squares minus the fitted one. Below this
 * many times the backward error of the total, it has no correct digit. */
#define PR_MIN_OBJECTIVE_ERROR_FACTOR 16

/* The single solve subtracts sums that differ by the fraction |A'A| / (|A'A| + lambda). It is used
 * only if |A'A| + lambda is at least this many times lambda, so that at most one bit cancels. */
#define PR_MIN_SHIFTED_NORM_RATIO 2

/* In this range a sum of squares has not overflowed, and its terms that underflow (below 1e-308)
 * are less than epsilon times the sum. */
#define PR_MIN_SAFE_SUM_SQUARES 1e-290
#define PR_MAX_SAFE_SUM_SQUARES 1e290

/* The divide-and-conquer SVD of a graded matrix is accepted up to this measured relative error, a
 * tenth of what PR_COEFFICIENT_ERROR_MARGIN allows at the default tol. */
#define PR_MAX_FAST_SVD_ERROR 1e-10

/* Each back substitution reduces the error of a graded singular vector by epsilon, times a growth
 * factor for which two digits are allowed. */
#define PR_DIGITS_PER_CORRECTION 14

/* A factorization is asked for no more than this tol: its coefficients are then accurate to 1e-11,
 * epsilon times a condition number of 5e4, and a larger gap is the rounding of a tiny objective. */
#define PR_MIN_DIRECT_TOL 1e-9

/* The normal equations, and each refinement, multiply the error by about epsilon times the Gram
 * matrix's condition number. Up to this one, two such factors are below the SVD's own error. */
#define PR_MAX_NORMAL_EQUATIONS_CONDITION 1e8

/* Coefficients that are expanded from factors have rounding errors that a stored intercept cannot
 * offset. This ratio of a column's mean to its scale leaves twelve digits of the fit. */
#define PR_MAX_FACTORED_MEAN 1e4

/* ---- Column statistics ----------------------------------------------------------------------- */

/* Sums of squares of values within these magnitudes neither overflow nor underflow: the squares
 * leave 28 decimal orders of the range of a double for the row count and the weights. */
#define PR_MAX_MAGNITUDE 1e140
#define PR_MIN_SCALE 1e-140

/* With extreme weights a sum of squares can still leave that range. The maximum allows a thousand
 * such sums to be added. At the minimum, terms of 1e-12 of the sum are still normal numbers. */
#define PR_MAX_SUM_SQUARES 1e305
#define PR_MIN_SUM_SQUARES 1e-295

/* Least squares sees row i as sqrt(w_i) x_i. Rows with a fraction f of the weight that deviate by d
 * give a standard deviation of sqrt(f) d, which is within the rounding error of d if sqrt(f) is at
 * most PR_RELATIVE_ROUNDING. A column coded 1 and 2 is constant up to rounding from there on, and
 * this threshold, 2^-96 or 1.3e-29, makes the same true of a column coded 0 and 1. */
#define PR_RELATIVE_ROUNDING (16 * DBL_EPSILON)
#define PR_NEGLIGIBLE_WEIGHT_FRACTION (PR_RELATIVE_ROUNDING * PR_RELATIVE_ROUNDING)

/* x'x - W mean^2 has 1 + mean^2 / variance times the relative error of x'x. Above this ratio that
 * costs more than one digit, so the column is centered explicitly. */
#define PR_MAX_SQUARED_MEAN_RATIO 9

/* If the stored entries of a sparse column have a fraction f of the weight, mean^2 / variance is at
 * most f / (1 - f). This is the f at which that equals PR_MAX_SQUARED_MEAN_RATIO. */
#define PR_MAX_STORED_WEIGHT_FRACTION                                                              \
    (PR_MAX_SQUARED_MEAN_RATIO / (PR_MAX_SQUARED_MEAN_RATIO + 1.0))

/* ---- Low-rank compression -------------------------------------------------------------------- */

/* Singular values below this fraction of the largest are within the rounding error of the table. */
#define PR_LOW_RANK_TOLERANCE PR_ROUNDING_ERROR

/* A column is scaled by its largest entry. Above this, entries of epsilon times that are normal. */
#define PR_MIN_LOW_RANK_SCALE 1e-290

#endif
