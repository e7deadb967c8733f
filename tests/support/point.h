/* The checker's state for one model: terms, residual and negative gradient, in long double. */
#ifndef TESTS_POINT_H
#define TESTS_POINT_H

#include "cleanup.h"
#include "family.h"
#include "problem.h"

#include <float.h>
#include <math.h>

/* A column is constant if sd / |mean| is below the first threshold. Below the second, the library
 * may treat it as constant. */
static const real CONSTANT_THRESHOLD = DBL_EPSILON / 4;
static const real NEARLY_CONSTANT_THRESHOLD = 256 * DBL_EPSILON;

typedef struct term {
    const double *x;
    real center, sd;
    real b, l1, l2, lower, upper;
    real neg_gradient;  /* x'u, of the centered column */
    bool is_projected;  /* u is orthogonal to x */
    bool is_eliminated; /* constant or excluded */
} term;

typedef struct point {
    problem p;
    real weight;
    real intercept;
    real loss, objective, objective_error;
    real *w, *y, *eta, *curvature; /* the curvature is w times the slope of the mean */
    real *u;
    term *terms;
    real **basis; /* orthonormal under the curvature; u is orthogonal to it */
    int64_t rank;
} point;

static inline real *alloc_reals(int64_t count)
{
    return alloc_scoped(count, sizeof(real));
}

static inline real clamp_to_bounds(const term *t, real b)
{
    return fmaxl(t->lower, fminl(t->upper, b));
}

static inline void update_neg_gradients(point *state)
{
    for (term *t = state->terms; t < state->terms + state->p.cols; t++) {
        real neg_gradient = 0;
        for (int64_t i = 0; i < state->p.rows; i++)
            neg_gradient += (t->x[i] - t->center) * state->u[i];
        t->neg_gradient = t->is_eliminated ? 0 : neg_gradient;
    }
}

/* The distance from the negative gradient to the subdifferential of the penalty. */
static inline real compute_kkt_violation(const term *t)
{
    const real neg_gradient = t->neg_gradient - t->l2 * t->b;
    const real right_violation = t->b < t->upper ? neg_gradient - (t->b < 0 ? -t->l1 : t->l1) : 0;
    const real left_violation = t->b > t->lower ? (t->b > 0 ? t->l1 : -t->l1) - neg_gradient : 0;
    return fmaxl(0, fmaxl(right_violation, left_violation));
}

static inline real compute_penalty(const term *t, real b)
{
    return t->l1 * fabsl(b) + t->l2 * b * b / 2;
}

/* Set eta, the residual u, the curvature and the objective from the coefficients. */
void evaluate_point(point *state);

/* Turns u into a dual point, and returns the duality gap. */
real compute_duality_gap(point *state);

/* Run Newton's method. Returns the minimum over its iterates of objective + rounding error. */
real polish_point(point *state);

int64_t count_free_rank(point *state);

#endif
