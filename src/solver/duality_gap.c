/* The dual point is the residual times the largest scale <= 1 that makes it feasible. The gap is
 * summed from non-negative terms, so nothing cancels.
 *
 * Scaling fails for a column whose penalty is zero, or below the rounding error of its gradient.
 * Such columns are made feasible first, by dual_correction.h. If there are no others, the gap is
 * then the Newton decrement. */
#include "solver/duality_gap.h"

#include "solver/dual_correction.h"
#include "solver/tuning.h"

/* The optimized set, divided by how each column is made dual feasible. */
typedef struct dual_point {
    pr_index_list scaled, corrected;
    double max_corrected_violation;
    pr_correction_effect effect;
    bool is_certified; /* Otherwise the effect is a lower estimate. */
} dual_point;

/* The columns outside the working set are known to be feasible only without the slack. Finding
 * their least threshold takes a pass, so the least of all serves if the effect is negligible. */
static double compute_outside_divisor(const pr_iterate *iterate, double slack)
{
    const pr_penalty *penalty = iterate->penalty;
    double min_l1 = penalty->min_l1;
    if (slack > PR_NEGLIGIBLE_SLACK * iterate->strength.lambda * min_l1) {
        min_l1 = INFINITY;
        for (int64_t k = 0; k < penalty->used.count; k++)
            if (!iterate->is_working[penalty->used.data[k]])
                min_l1 = pr_min_double(min_l1, penalty->l1[penalty->used.data[k]]);
    }
    return 1 + slack / (iterate->strength.lambda * min_l1);
}

/* Every gradient entry may be wrong by the slack. */
static double compute_feasible_scale(const pr_iterate *iterate, const dual_point *dual,
                                     double slack)
{
    const pr_penalty *penalty = iterate->penalty;
    if (!penalty->has_l1 || iterate->strength.lambda == 0) return 1;
    const bool has_outside = pr_get_optimized_set(iterate).count < penalty->used.count;
    const double min_divisor =
        has_outside && dual->is_certified ? compute_outside_divisor(iterate, slack) : 1;
    /* gram_error covers the nonzero coefficients, but rounding may also hide a violator at zero. */
    const double zero_slack = iterate->loss->has_residual ? 0 : iterate->loss->gradient_error_bound;
    const pr_penalty_point point = pr_get_penalty_point(iterate);
    return 1 / penalty->ops->compute_dual_divisor(penalty, &point, dual->scaled, slack, zero_slack,
                                                  min_divisor);
}

/* The loss's part of the gap is at most a squared distance, and by convexity linear in the scale.
 */
static double bound_loss_gap(const pr_loss *loss, double correction_gap, double scale)
{
    const double unscaled = sqrt(correction_gap) + sqrt(loss->intercept_error);
    const double scaling =
        scale < 1 ? (1 - scale) * sqrt(loss->pearson + loss->value_error_bound) : 0;
    return pr_min_double(pr_square(unscaled + scaling),
                         unscaled * unscaled +
                             (1 - scale) * (loss->value + loss->value_error_bound));
}

static double compute_gap(const pr_iterate *iterate, const dual_point *dual)
{
    const pr_penalty *penalty = iterate->penalty;
    const pr_penalty_point point = pr_get_penalty_point(iterate);
    const double slack = dual->effect.gradient_change + iterate->loss->intercept_error;
    const double scale = compute_feasible_scale(iterate, dual, slack);
    return bound_loss_gap(iterate->loss, dual->effect.loss_gap, scale) + dual->effect.penalty_gap +
           (1 - scale) *
               penalty->ops->evaluate(penalty, point.strength, dual->corrected, point.theta) +
           penalty->ops->compute_fenchel_gap(penalty, &point, dual->scaled, slack, scale);
}

static bool needs_correction(pr_scalar_penalty term, double theta, double violation, double min_l1,
                             double min_l2)
{
    if (term.l1 > min_l1 || (term.l1 == 0 && term.l2 > min_l2)) return false;
    return pr_is_free(term, theta) || (term.l1 == 0 && violation != 0);
}

/* Also sets the objective and the largest KKT violation. The two lists share the workspace. */
static dual_point classify_columns(const pr_iterate *iterate, pr_optimality *out)
{
    const pr_loss *loss = iterate->loss;
    const pr_index_list cols = pr_get_optimized_set(iterate);
    const pr_penalty_point point = pr_get_penalty_point(iterate);
    double *violations = iterate->workspace.values;
    iterate->penalty->ops->compute_kkt_violations(iterate->penalty, &point, cols, violations);
    *out = (pr_optimality){.objective = pr_compute_objective(iterate),
                           .max_kkt_violation = loss->intercept_error};
    const double min_l1 = loss->gradient_error_bound / PR_MAX_RELATIVE_GRADIENT_ERROR;
    const double min_l2 = out->objective > 0 ? min_l1 * min_l1 / out->objective : 0;
    dual_point dual = {.scaled = cols, .corrected = {iterate->workspace.indices, 0}};
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        const double violation = fabs(violations[k]);
        out->max_kkt_violation = pr_max_double(out->max_kkt_violation, violation);
        if (!needs_correction(pr_get_scalar_penalty(iterate, j), point.theta[j], violation, min_l1,
                              min_l2))
            continue;
        pr_append(&dual.corrected, j);
        dual.max_corrected_violation = pr_max_double(dual.max_corrected_violation, violation);
    }
    if (dual.corrected.count == 0) return dual;
    dual.scaled = (pr_index_list){dual.corrected.data + dual.corrected.count, 0};
    for (int64_t k = 0, next = 0; k < cols.count; k++) {
        if (next < dual.corrected.count && dual.corrected.data[next] == cols.data[k])
            next++;
        else
            pr_append(&dual.scaled, cols.data[k]);
    }
    return dual;
}

/* The ratio stays finite, so that ratios of two gaps are defined. */
static double divide_safely(double numerator, double denominator)
{
    static const double MAX_RATIO = 1e100;
    return numerator <= 0 ? 0 : fmin(numerator / denominator, MAX_RATIO);
}

/* The objective is non-negative, so it is a bound itself. */
void pr_set_excess(const pr_loss *loss, double excess, pr_optimality *out)
{
    out->excess = fmin(excess, out->objective) + loss->gram_error;
    out->gap = divide_safely(excess, out->objective);
}

/* Without a penalty the steps are guided by the relative gradient, which gives the coefficients as
 * many digits as tol has. */
static double compute_relative_gradient(const pr_iterate *iterate, double max_kkt_violation)
{
    const pr_loss *loss = iterate->loss;
    if (iterate->strength.lambda > 0) return 0;
    return divide_safely(max_kkt_violation,
                         sqrt(loss->null_curvature) * sqrt(2 * loss->null_value));
}

/* The first estimate assumes the smallest possible correction. It is a bound only if none is
 * needed. Otherwise the bound is the trivial one until the correction has been computed. */
penreg_status pr_measure_gap(pr_iterate *iterate, bool allows_correction, double certify_below,
                             pr_optimality *out)
{
    assert(iterate->phase == PR_ACCEPTED);
    const pr_loss *loss = iterate->loss;
    dual_point dual = classify_columns(iterate, out);
    PR_REQUIRE(isfinite(out->objective + out->max_kkt_violation), PENREG_ERR_NUMERICAL,
               "the objective overflows at lambda = %g", iterate->strength.lambda);
    /* The correction is expensive, so it is deferred until a lower estimate of the gap is small. */
    const double violation = dual.max_corrected_violation;
    const double relative_gradient = compute_relative_gradient(iterate, out->max_kkt_violation);
    dual.effect = (pr_correction_effect){
        .loss_gap = pr_square(violation) / loss->null_curvature / 2, .gradient_change = violation};
    pr_set_excess(loss, iterate->strength.lambda > 0 ? compute_gap(iterate, &dual) : 0, out);
    out->gap = pr_max_double(out->gap, relative_gradient);
    if (violation == 0 && loss->intercept_error == 0) return PENREG_OK; /* The estimate is exact. */
    out->excess = out->objective + loss->gram_error;
    if (out->gap > certify_below || !allows_correction ||
        (violation != 0 && dual.corrected.count > PR_MAX_PROJECTED_COLUMNS))
        return PENREG_OK;
    if (violation != 0) PR_TRY(pr_correct_dual_point(iterate, dual.corrected, &dual.effect));
    dual.is_certified = true;
    pr_set_excess(
        loss, isfinite(dual.effect.gradient_change) ? compute_gap(iterate, &dual) : INFINITY, out);
    out->gap = pr_max_double(pr_min_double(out->gap, 1), relative_gradient);
    return PENREG_OK;
}
