/* With u = w (y - m) for any feasible means m, and v_j = x_j'u, the duality gap is a sum of terms
 * that are each at least zero, so that nothing cancels:
 *
 *     sum_i w_i deviance(m_i, eta_i) / 2  +  sum_j (g_j(b_j) + g_j*(v_j) - b_j v_j).
 *
 * Here g_j is the penalty of column j with its bounds, and g_j* is its conjugate. The point u is
 * the residual, made orthogonal to the unpenalized columns and then shrunk. */
#include "point.h"

/* The relative norm below which a column is dependent after Gram-Schmidt orthogonalization. */
static const real MAX_DEPENDENT_REMAINDER = 64 * LDBL_EPSILON;

static real compute_inner_product(const point *state, const real *a, const real *b)
{
    real total = 0;
    for (int64_t i = 0; i < state->p.rows; i++)
        total += state->curvature[i] * a[i] * b[i];
    return total;
}

/* Gram-Schmidt with reorthogonalization. */
static void project_out(point *state, real *x)
{
    const real before = compute_inner_product(state, x, x);
    for (int64_t k = 0; k < 2 * state->rank; k++) {
        const real *q = state->basis[k % state->rank];
        const real projection = compute_inner_product(state, q, x);
        for (int64_t i = 0; i < state->p.rows; i++)
            x[i] -= projection * q[i];
    }
    const real after = compute_inner_product(state, x, x);
    if (after <= MAX_DEPENDENT_REMAINDER * MAX_DEPENDENT_REMAINDER * before) return;
    real projection = 0;
    for (int64_t i = 0; i < state->p.rows; i++) {
        x[i] /= sqrtl(after);
        projection += x[i] * state->u[i];
    }
    for (int64_t i = 0; i < state->p.rows; i++)
        state->u[i] -= projection * state->curvature[i] * x[i];
    state->basis[state->rank++] = x;
}

static bool is_strictly_active(const term *t)
{
    const real neg_gradient = t->neg_gradient - t->l2 * t->b;
    return (t->b == t->upper && neg_gradient >= 0) || (t->b == t->lower && neg_gradient <= 0);
}

static void project_out_column(point *state, const term *t)
{
    real *x = alloc_reals(state->p.rows);
    for (int64_t i = 0; i < state->p.rows; i++)
        x[i] = t ? t->x[i] - t->center : 1;
    project_out(state, x);
}

/* Take Newton's step in the unpenalized columns. That may release others from their bounds. */
static void project_out_columns(point *state)
{
    if (state->p.intercept) project_out_column(state, NULL);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        update_neg_gradients(state);
        for (term *t = state->terms; t < state->terms + state->p.cols; t++) {
            if (t->is_eliminated || t->is_projected || t->l1 + t->l2 > 0 || is_strictly_active(t))
                continue;
            project_out_column(state, t);
            t->is_projected = has_changed = true;
        }
    }
}

/* g(b) + g*(v) - b v, where g*(v) is the maximum of c v - g(c) over c within the bounds. */
static real compute_fenchel_gap(const term *t, real v)
{
    const real excess = fabsl(v) - t->l1;
    const real unbounded = excess > 0 ? copysignl(t->l2 > 0 ? excess / t->l2 : INFINITY, v) : 0;
    const real best = clamp_to_bounds(t, unbounded);
    if (isinf(best)) return INFINITY;
    return compute_penalty(t, t->b) - compute_penalty(t, best) + (best - t->b) * v;
}

/* Whether projection has nearly canceled the residual of a row whose y is on the boundary of the
 * family's domain. Its sign, on which feasibility depends, is then rounding error. */
static bool is_near_boundary(const point *state, int64_t i)
{
    const real y = state->y[i];
    const bool is_boundary_response = state->p.family != PENREG_GAUSSIAN &&
                                      (y == 0 || (y == 1 && state->p.family == PENREG_BINOMIAL));
    return is_boundary_response && (y == 0 ? -state->u[i] : state->u[i]) < state->curvature[i] / 2;
}

static real evaluate_gap(const point *state, real dual_scale)
{
    real gap = 0;
    for (int64_t i = 0; i < state->p.rows; i++) {
        if (state->w[i] == 0) continue;
        const real mean = state->y[i] - dual_scale * state->u[i] / state->w[i];
        if (is_near_boundary(state, i)) return INFINITY;
        gap += state->w[i] * compute_half_deviance(state->p.family, mean, state->eta[i]);
    }
    for (const term *t = state->terms; t < state->terms + state->p.cols; t++)
        if (!t->is_eliminated && !t->is_projected)
            gap += compute_fenchel_gap(t, dual_scale * t->neg_gradient);
    return gap;
}

/* The factor that brings each negative gradient, minus its L2 part, within the L1 weight. */
static real compute_feasible_scale(const point *state)
{
    real dual_scale = 1;
    for (const term *t = state->terms; t < state->terms + state->p.cols; t++) {
        const real neg_gradient = fabsl(t->neg_gradient - t->l2 * t->b);
        if (!t->is_eliminated && t->l1 > 0 && neg_gradient > t->l1 && compute_kkt_violation(t) > 0)
            dual_scale = fminl(dual_scale, t->l1 / neg_gradient);
    }
    return dual_scale * (1 - 4 * LDBL_EPSILON);
}

real compute_duality_gap(point *state)
{
    project_out_columns(state);
    return fminl(evaluate_gap(state, 1), evaluate_gap(state, compute_feasible_scale(state)));
}
