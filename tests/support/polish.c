/* An active-set Newton method in long double, on a QR factorization of the weighted columns. Every
 * point that it reaches is evaluated from the definition, so any decrease that it reports is real.
 */
#include "point.h"

#include <string.h>

enum { MAX_ITERATIONS = 300, MAX_HALVINGS = 70, MAX_STALL_COUNT = 2 };

/* A direction v is null if |X v| is below this times sum_j |v_j| |x_j|: its coefficients would have
 * a rounding error of a tenth of its gain, or more. */
static const real NULL_TOLERANCE = 1e-13;

/* The columns of one step. The intercept is a term with a column of ones. */
typedef struct newton_system {
    point *state;
    term intercept;
    term **columns;
    int64_t count, capacity, height;
    real **q, **r; /* Column k of R is r[k][0 .. k]. */
    real *norm, *sign, *step, *start, *previous_eta;
    bool *is_excluded; /* By column of X: it would leave zero or a bound on the wrong side. */
} newton_system;

static real compute_dot(int64_t count, const real *a, const real *b)
{
    real total = 0;
    for (int64_t i = 0; i < count; i++)
        total += a[i] * b[i];
    return total;
}

static bool is_free(const term *t)
{
    return (t->b != 0 || t->l1 == 0) && t->b > t->lower && t->b < t->upper;
}

/* x = R^-1 x, for the first `count` columns. */
static void solve_upper(const newton_system *s, int64_t count, real *x)
{
    for (int64_t k = count - 1; k >= 0; k--) {
        x[k] /= s->r[k][k];
        for (int64_t i = 0; i < k; i++)
            x[i] -= s->r[k][i] * x[k];
    }
}

/* A dependent column is kept only if an L1 term can have a slope along the dependence. It then gets
 * a tiny pivot, so that the step runs to the next breakpoint. */
static void append_column(newton_system *s, term *t, bool keeps_dependent)
{
    const int64_t n = s->state->p.rows;
    const int64_t k = s->count;
    const int64_t height = t->l2 > 0 || s->height > n ? n + k + 1 : n;
    real *q = s->q[k] = s->q[k] ? s->q[k] : alloc_reals(n + s->capacity);
    real *r = s->r[k] = s->r[k] ? s->r[k] : alloc_reals(k + 1);
    memset(q, 0, (size_t)(n + s->capacity) * sizeof *q);
    memset(r, 0, (size_t)(k + 1) * sizeof *r);
    for (int64_t i = 0; i < n; i++)
        q[i] = sqrtl(s->state->curvature[i]) * t->x[i];
    q[n + k] = sqrtl(t->l2);
    s->norm[k] = sqrtl(compute_dot(height, q, q));
    for (int64_t pass = 0; pass < 2 * k; pass++) {
        const real projection = compute_dot(height, s->q[pass % k], q);
        r[pass % k] += projection;
        for (int64_t i = 0; i < height; i++)
            q[i] -= projection * s->q[pass % k][i];
    }
    memcpy(s->step, r, (size_t)k * sizeof *r);
    solve_upper(s, k, s->step);
    real resolution = NULL_TOLERANCE * s->norm[k];
    for (int64_t i = 0; i < k; i++)
        resolution += NULL_TOLERANCE * fabsl(s->step[i]) * s->norm[i];
    const real remainder = sqrtl(compute_dot(height, q, q));
    const bool is_dependent = !(remainder > resolution);
    if (is_dependent && !(keeps_dependent && resolution > 0)) return;
    r[k] = is_dependent ? resolution : remainder;
    for (int64_t i = 0; i < height; i++)
        q[i] = is_dependent ? 0 : q[i] / remainder;
    s->height = height;
    s->columns[s->count++] = t;
}

static void append_free_columns(newton_system *s, bool keeps_dependent)
{
    s->count = 0;
    s->height = s->state->p.rows;
    if (s->state->p.intercept) append_column(s, &s->intercept, false);
    for (term *t = s->state->terms; t < s->state->terms + s->state->p.cols; t++)
        if (!t->is_eliminated && is_free(t)) append_column(s, t, keeps_dependent && t->l1 > 0);
}

static void solve_system(newton_system *s)
{
    for (int64_t k = 0; k < s->count; k++) {
        const term *t = s->columns[k];
        s->sign[k] = copysignl(1, t->b != 0 ? t->b : t->neg_gradient);
        const real slope = t->neg_gradient - t->l2 * t->b - s->sign[k] * t->l1;
        s->step[k] = (slope - compute_dot(k, s->r[k], s->step)) / s->r[k][k];
    }
    solve_upper(s, s->count, s->step);
}

/* The first breakpoint of column k along the step: zero or a bound. */
static real get_end_point(const newton_system *s, int64_t k)
{
    const term *t = s->columns[k];
    const bool moves_to_zero = t->l1 > 0 && s->sign[k] * s->step[k] < 0;
    return clamp_to_bounds(t, moves_to_zero ? 0 : copysignl(INFINITY, s->step[k]));
}

/* Newton's step on the free columns and on the KKT violators for which it is a feasible
 * direction. */
static void compute_step(newton_system *s)
{
    point *state = s->state;
    append_free_columns(s, true);
    const int64_t free_count = s->count;
    memset(s->is_excluded, 0, (size_t)state->p.cols);
    for (bool is_blocked = true; is_blocked;) {
        s->count = free_count;
        for (term *t = state->terms; t < state->terms + state->p.cols; t++)
            if (!t->is_eliminated && !is_free(t) && !s->is_excluded[t - state->terms] &&
                compute_kkt_violation(t) > 0)
                append_column(s, t, t->l1 > 0);
        solve_system(s);
        is_blocked = false;
        for (int64_t k = free_count; k < s->count; k++) {
            if (get_end_point(s, k) != s->columns[k]->b) continue;
            is_blocked = s->is_excluded[s->columns[k] - state->terms] = true;
        }
    }
}

static void move_to(newton_system *s, real length)
{
    for (int64_t k = 0; k < s->count; k++) {
        const real end = get_end_point(s, k);
        const bool reaches_end = s->step[k] != 0 && (end - s->start[k]) / s->step[k] <= length;
        s->columns[k]->b = reaches_end && length > 0 ? end : s->start[k] + length * s->step[k];
    }
    s->state->intercept = s->intercept.b;
    evaluate_point(s->state);
}

/* Returns whether there was progress. The curvature of a saturated row with an extreme x limits the
 * step, and decays as its eta grows; that counts as progress, though the objective hardly
 * changes. */
static bool search_line(newton_system *s)
{
    point *state = s->state;
    const real before = state->objective;
    const real error = state->objective_error * (LDBL_EPSILON / DBL_EPSILON);
    real length = 1;
    memcpy(s->previous_eta, state->eta, (size_t)state->p.rows * sizeof *state->eta);
    for (int64_t k = 0; k < s->count; k++) {
        s->start[k] = s->columns[k]->b;
        if (s->step[k] != 0)
            length = fminl(length, (get_end_point(s, k) - s->start[k]) / s->step[k]);
    }
    const bool is_blocked = length < 1;
    move_to(s, length);
    for (int count = 1; !(state->objective <= before + error) && count <= MAX_HALVINGS; count++)
        move_to(s, count < MAX_HALVINGS ? ldexpl(length, -count) : 0);
    bool has_moved = is_blocked && state->objective < before;
    for (int64_t i = 0; i < state->p.rows && state->p.family != PENREG_GAUSSIAN; i++)
        has_moved |=
            state->curvature[i] > 1e-100 && fabsl(state->eta[i] - s->previous_eta[i]) > 0.1;
    return has_moved || state->objective < before - state->objective_error / 16;
}

static void set_gradient(newton_system *s)
{
    for (int64_t j = -1; j < s->state->p.cols; j++) {
        term *t = j < 0 ? &s->intercept : &s->state->terms[j];
        t->neg_gradient = 0;
        for (int64_t i = 0; i < s->state->p.rows; i++)
            t->neg_gradient += t->x[i] * s->state->u[i];
    }
}

static newton_system create_system(point *state)
{
    const int64_t capacity = state->p.cols + 1;
    evaluate_point(state);
    return (newton_system){.state = state,
                           .intercept = {.x = make_filled(state->p.rows, 1).data,
                                         .b = state->intercept,
                                         .lower = -INFINITY,
                                         .upper = INFINITY},
                           .columns = alloc_scoped(capacity, sizeof(term *)),
                           .capacity = capacity,
                           .q = alloc_scoped(capacity, sizeof(real *)),
                           .r = alloc_scoped(capacity, sizeof(real *)),
                           .norm = alloc_reals(capacity),
                           .sign = alloc_reals(capacity),
                           .step = alloc_reals(capacity),
                           .start = alloc_reals(capacity),
                           .previous_eta = alloc_reals(state->p.rows),
                           .is_excluded = alloc_scoped(capacity, sizeof(bool))};
}

real polish_point(point *state)
{
    newton_system s = create_system(state);
    real best = state->objective + state->objective_error;
    for (int count = 0, stall_count = 0; count < MAX_ITERATIONS && stall_count < MAX_STALL_COUNT;
         count++) {
        set_gradient(&s);
        compute_step(&s);
        stall_count = search_line(&s) ? 0 : stall_count + 1;
        best = fminl(best, state->objective + state->objective_error);
    }
    return best;
}

int64_t count_free_rank(point *state)
{
    newton_system s = create_system(state);
    append_free_columns(&s, false);
    return s.count;
}
