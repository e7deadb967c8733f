/* The penalty of one coefficient at one lambda: l1 |t| + l2 t^2 / 2 on [lower, upper]. */
#ifndef PR_SCALAR_PENALTY_H
#define PR_SCALAR_PENALTY_H

#include "base/scalar.h"

typedef struct pr_scalar_penalty {
    double l1, l2, lower, upper;
} pr_scalar_penalty;

static inline double pr_evaluate_scalar_penalty(pr_scalar_penalty term, double theta)
{
    return (term.l1 + term.l2 * fabs(theta) / 2) * fabs(theta);
}

static inline bool pr_is_unpenalized(pr_scalar_penalty term)
{
    return term.l1 == 0 && term.l2 == 0;
}

/* Whether the penalty is differentiable at theta: neither at the L1 kink nor at a bound. */
static inline bool pr_is_free(pr_scalar_penalty term, double theta)
{
    return (theta != 0 || term.l1 == 0) && theta > term.lower && theta < term.upper;
}

/* sign(z) max(|z| - threshold, 0) */
static inline double pr_soft_threshold(double z, double threshold)
{
    return z - pr_clamp(z, -threshold, threshold);
}

/* The proximal operator: the t that minimizes curvature t^2 / 2 - z t plus the penalty. */
static inline double pr_apply_prox(pr_scalar_penalty term, double curvature, double z)
{
    return pr_clamp(pr_soft_threshold(z, term.l1) / (curvature + term.l2), term.lower, term.upper);
}

/* The rate at which the objective decreases as theta moves, with the sign of that move. It is 0 at
 * an optimum. */
static inline double pr_compute_kkt_violation(pr_scalar_penalty term, double theta,
                                              double neg_gradient)
{
    const double smooth_part = neg_gradient - term.l2 * theta;
    /* The ends of the subdifferential. The signs are unpredictable, so branches are avoided; both
     * sums are +0 for theta = +0 and for theta = -0. */
    const double high = theta < term.upper ? copysign(term.l1, 0.0 + theta) : INFINITY;
    const double low = theta > term.lower ? -copysign(term.l1, 0.0 - theta) : -INFINITY;
    return smooth_part - pr_clamp(smooth_part, low, high);
}

/* One side of the L1 kink, within the bounds. There the penalty is linear t + l2 t^2 / 2. */
typedef struct pr_orthant_interval {
    double low, high, linear;
} pr_orthant_interval;

static inline pr_orthant_interval pr_get_orthant_interval(pr_scalar_penalty term, double sign)
{
    return (pr_orthant_interval){
        .low = term.l1 > 0 && sign > 0 ? pr_max_double(term.lower, 0) : term.lower,
        .high = term.l1 > 0 && sign <= 0 ? pr_min_double(term.upper, 0) : term.upper,
        .linear = sign > 0 ? term.l1 : -term.l1};
}

/* The negative gradient of loss plus penalty, on the orthant of the given sign. */
static inline double pr_compute_reduced_gradient(pr_scalar_penalty term, double theta, double sign,
                                                 double neg_gradient)
{
    return neg_gradient - term.l2 * theta - pr_get_orthant_interval(term, sign).linear;
}

#endif
