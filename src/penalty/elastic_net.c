#include "penalty/elastic_net.h"

/* Weights within this range can be multiplied by a sum over 2^31 rows without overflow. */
static const double MIN_WEIGHT = 1e-295;
static const double MAX_WEIGHT = 1e295;

static double evaluate(const pr_penalty *penalty, pr_penalty_strength strength, pr_index_list cols,
                       const double *theta)
{
    double l1 = 0;
    double l2 = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        l1 += penalty->l1[j] * fabs(theta[j]);
        l2 += penalty->l2[j] * theta[j] * theta[j];
    }
    return strength.lambda * (l1 + strength.l2_unit * l2 / 2);
}

static void compute_kkt_violations(const pr_penalty *penalty, const pr_penalty_point *point,
                                   pr_index_list cols, double *out)
{
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        out[k] = pr_compute_kkt_violation(pr_get_column_penalty(penalty, point->strength, j),
                                          point->theta[j], point->neg_gradient[j]);
    }
}

static void compute_dual_norms(const pr_penalty *penalty, const double *neg_gradient,
                               pr_index_list cols, double *out)
{
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        out[k] = pr_get_projected_gradient_norm(penalty, j, neg_gradient[j]) / penalty->l1[j];
    }
}

/* The L2 term counts as additional rows of the loss. An active bound makes a column feasible. */
static double compute_dual_divisor(const pr_penalty *penalty, const pr_penalty_point *point,
                                   pr_index_list cols, double slack, double zero_slack,
                                   double min_divisor)
{
    double divisor = min_divisor;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        const pr_scalar_penalty term = pr_get_column_penalty(penalty, point->strength, j);
        const double theta = point->theta[j];
        const double smooth_part = point->neg_gradient[j] - term.l2 * theta;
        const double magnitude = slack + (theta == 0 ? zero_slack : 0) +
                                 pr_max_double(theta < term.upper ? smooth_part : -DBL_MAX,
                                               theta > term.lower ? -smooth_part : -DBL_MAX);
        if (magnitude > divisor * term.l1 && term.l1 > 0) divisor = magnitude / term.l1;
    }
    return divisor;
}

/* The Fenchel-Young gap h(theta) + h*(v) - v theta, for h = l1 |.| within the bounds. */
static double compute_l1_gap(pr_scalar_penalty term, double theta, double neg_gradient,
                             double slack, double scale)
{
    const double v = scale * (neg_gradient - term.l2 * theta);
    const double margin = term.l1 + scale * slack;
    const bool is_at_bound =
        (theta == term.upper && v > margin) || (theta == term.lower && v < -margin);
    const double maximizer = is_at_bound ? theta : pr_clamp(0, term.lower, term.upper);
    return fabs(term.l1 * (fabs(theta) - fabs(maximizer)) - v * (theta - maximizer)) +
           scale * slack * fabs(theta - maximizer) +
           pr_square(1 - scale) * term.l2 * theta * theta / 2;
}

/* The same for h = l2 t^2 / 2, at the worse end of the gradient's error interval. */
static double compute_l2_gap(pr_scalar_penalty term, double theta, double neg_gradient,
                             double slack)
{
    double gap = 0;
    for (int sign = slack > 0 ? -1 : 1; sign <= 1; sign += 2) {
        const double v = neg_gradient + sign * slack;
        const double maximizer = pr_apply_prox(term, 0, v);
        const double difference = (theta - maximizer) * (term.l2 * (theta + maximizer) / 2 - v);
        gap = pr_max_double(gap, fabs(difference)); /* Also if the maximizer overflows. */
    }
    return gap;
}

/* An unpenalized column must be at a bound, where it is feasible if the bound is strictly active.
 */
static double compute_column_gap(pr_scalar_penalty term, double theta, double neg_gradient,
                                 double slack, double scale)
{
    if (term.l1 > 0) return compute_l1_gap(term, theta, neg_gradient, slack, scale);
    if (term.l2 > 0) return compute_l2_gap(term, theta, neg_gradient, slack);
    return fabs(neg_gradient) >= slack || term.lower == term.upper ? 0 : INFINITY;
}

static double compute_fenchel_gap(const pr_penalty *penalty, const pr_penalty_point *point,
                                  pr_index_list cols, double slack, double scale)
{
    double gap = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        gap += compute_column_gap(pr_get_column_penalty(penalty, point->strength, j),
                                  point->theta[j], point->neg_gradient[j], slack, scale);
    }
    return gap;
}

static penreg_status add_column(const pr_elastic_net_params *params, int64_t j, pr_penalty *penalty)
{
    const double scale = params->scales[j];
    const double factor = pr_get_column_option(params->factors, j, 1);
    const bool is_used = scale > 0 && factor < INFINITY;
    const double norm = params->standardize || !is_used ? 1 : 1 / scale;
    const double l1 = is_used ? factor * params->l1_ratio * norm : 1;
    const double l2 = is_used ? factor * (1 - params->l1_ratio) * norm * norm : 1;
    PR_REQUIRE(factor == 0 || ((penalty->has_l1 ? l1 : l2) > MIN_WEIGHT && l1 + l2 < MAX_WEIGHT),
               PENREG_ERR_DATA, "the penalty on column %" PRId64 " is out of the range of doubles",
               j);
    penalty->norm[j] = norm;
    penalty->l1[j] = l1;
    penalty->l2[j] = l2;
    if (penalty->has_bounds) {
        penalty->lower[j] = is_used ? pr_get_column_option(params->lower, j, -INFINITY) * scale : 0;
        penalty->upper[j] = is_used ? pr_get_column_option(params->upper, j, INFINITY) * scale : 0;
    }
    if (is_used) pr_append(&penalty->used, j);
    if (is_used && factor == 0) pr_append(&penalty->unpenalized, j);
    if (is_used && l1 > 0) penalty->min_l1 = pr_min_double(penalty->min_l1, l1);
    return PENREG_OK;
}

penreg_status pr_create_elastic_net(pr_arena *arena, const pr_elastic_net_params *params,
                                    pr_penalty *out)
{
    static const pr_penalty_ops OPS = {.evaluate = evaluate,
                                       .compute_kkt_violations = compute_kkt_violations,
                                       .compute_dual_norms = compute_dual_norms,
                                       .compute_dual_divisor = compute_dual_divisor,
                                       .compute_fenchel_gap = compute_fenchel_gap};
    const int64_t cols = params->cols;
    *out = (pr_penalty){.ops = &OPS,
                        .cols = cols,
                        .used = pr_allocate_list(arena, cols),
                        .unpenalized = pr_allocate_list(arena, params->factors.count ? cols : 0),
                        .has_l1 = params->l1_ratio > 0,
                        .has_l2 = params->l1_ratio < 1,
                        .has_bounds = params->has_bounds,
                        .l1 = PR_ALLOC(arena, double, cols),
                        .l2 = PR_ALLOC(arena, double, cols),
                        .min_l1 = INFINITY,
                        .norm = PR_ALLOC(arena, double, cols),
                        .lower = params->has_bounds ? PR_ALLOC(arena, double, cols) : NULL,
                        .upper = params->has_bounds ? PR_ALLOC(arena, double, cols) : NULL};
    PR_TRY(arena->status);
    for (int64_t j = 0; j < cols; j++)
        PR_TRY(add_column(params, j, out));
    return PENREG_OK;
}
