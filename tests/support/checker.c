#include "checker.h"

#include "point.h"

/* The relative error of a sum of products in double, over the sum of their magnitudes. With k
 * terms it gains a further sqrt(k) epsilon, where the worst case would be k epsilon / 2. */
static const real ROUNDING = 4 * DBL_EPSILON;

/* The documented limit on the rounding error of the objective from moments, over the null loss. */
static const real MAX_MOMENTS_ERROR = 1e-11;

static real compute_weighted_mean(const point *state, const real *values)
{
    real total = 0;
    for (int64_t i = 0; i < state->p.rows; i++)
        total += state->w[i] * values[i];
    return total / state->weight;
}

/* The mean and sd of x - offset; without an intercept, zero and the root mean square. */
static term compute_column_stats(const point *state, const double *x, vector offset,
                                 real *workspace)
{
    term t = {.x = x};
    for (int64_t i = 0; i < state->p.rows; i++)
        workspace[i] = (real)x[i] - (offset.length ? offset.data[i] : 0);
    for (int pass = 0; pass < 2 && state->p.intercept; pass++) {
        const real mean = compute_weighted_mean(state, workspace);
        for (int64_t i = 0; i < state->p.rows; i++)
            workspace[i] -= mean;
        t.center += mean;
    }
    for (int64_t i = 0; i < state->p.rows; i++)
        workspace[i] *= workspace[i];
    t.sd = sqrtl(compute_weighted_mean(state, workspace));
    return t;
}

static void set_terms(point *state, double lambda, vector model, const term *response)
{
    const problem p = state->p;
    const real scaled_lambda = p.per_observation ? lambda * state->weight : lambda;
    const real response_scale = p.scale_response && response->sd > 0 ? response->sd : 1;
    real *workspace = alloc_reals(p.rows);
    for (int64_t j = 0; j < p.cols; j++) {
        term t = compute_column_stats(state, get_column(p, j).data, (vector){0}, workspace);
        const real scale = p.standardize ? t.sd : 1;
        const real factor = get_or_default(p.factors, j, 1);
        t.b = model.data[j + 1];
        t.lower = get_or_default(p.lower, j, -INFINITY);
        t.upper = get_or_default(p.upper, j, INFINITY);
        t.is_eliminated =
            isinf(factor) ||
            t.sd <= (t.b == 0 ? NEARLY_CONSTANT_THRESHOLD : CONSTANT_THRESHOLD) * fabsl(t.center);
        if (!t.is_eliminated) {
            t.l1 = scaled_lambda * factor * p.l1_ratio * scale;
            t.l2 = scaled_lambda * factor * (1 - p.l1_ratio) * scale * scale / response_scale;
        }
        state->terms[j] = t;
    }
}

static const char *find_violation(const point *state, vector model)
{
    if (!is_all_finite(model)) return "a coefficient is not finite";
    if (!state->p.intercept && model.data[0] != 0)
        return "the intercept is nonzero with intercept = false";
    for (const term *t = state->terms; t < state->terms + state->p.cols; t++) {
        if (t->b < t->lower || t->b > t->upper) return "a coefficient violates its bounds";
        if (t->is_eliminated && t->b != clamp_to_bounds(t, 0))
            return "a constant or excluded column has a nonzero coefficient";
    }
    return NULL;
}

/* The magnitude of the terms of one row's half deviance, as a program would write it. */
static real measure_loss_terms(penreg_family family, real y, real eta, real loss)
{
    if (family == PENREG_POISSON) return y * (fabsl(eta) + 1) + expl(eta) + loss;
    return family == PENREG_BINOMIAL && y > 0 && y < 1 ? fabsl(eta) + 1 + loss : loss;
}

void evaluate_point(point *state)
{
    const problem p = state->p;
    real penalty = 0;
    real term_count = 0;
    state->loss = state->objective_error = 0;
    for (int64_t i = 0; i < p.rows; i++) {
        state->eta[i] = state->intercept + get_or_default(p.offset, i, 0);
        state->u[i] =
            fabsl(state->intercept) + fabs(get_or_default(p.offset, i, 0)); /* Sum of magnitudes. */
    }
    for (const term *t = state->terms; t < state->terms + p.cols; t++) {
        penalty += compute_penalty(t, t->b);
        term_count += t->b != 0;
        for (int64_t i = 0; i < p.rows && t->b != 0; i++) {
            state->eta[i] += t->x[i] * t->b;
            state->u[i] += fabsl(t->x[i] * t->b);
        }
    }
    for (int64_t i = 0; i < p.rows; i++) {
        const real y = state->y[i];
        const real eta = state->w[i] > 0 ? state->eta[i] : 0;
        const real error = (ROUNDING + sqrtl(term_count) * DBL_EPSILON) *
                           (state->u[i] + (p.family == PENREG_GAUSSIAN ? fabsl(y) : 0));
        const real loss = compute_half_deviance(p.family, y, eta);
        const bool is_saturated = p.family == PENREG_BINOMIAL && eta > 0; /* 1 - mean cancels. */
        state->u[i] = state->w[i] * (is_saturated ? y - 1 + compute_mean(p.family, -eta)
                                                  : y - compute_mean(p.family, eta));
        state->curvature[i] = state->w[i] * compute_mean_derivative(p.family, eta);
        state->loss += state->w[i] * loss;
        state->objective_error +=
            (fabsl(state->u[i]) + state->curvature[i] * error / 2) * error +
            ROUNDING * state->w[i] * measure_loss_terms(p.family, y, eta, loss);
    }
    state->objective = state->loss + penalty;
    state->objective_error += ROUNDING * penalty;
}

/* From moments the loss is a quadratic form in (1, -b), with an error in each entry. */
static real bound_moments_error(const point *state, const term *response)
{
    real norm = response->sd;
    for (const term *t = state->terms; t < state->terms + state->p.cols; t++)
        norm += fabsl(t->b) * t->sd;
    return state->weight *
           fminl(4 * ROUNDING * norm * norm, MAX_MOMENTS_ERROR * response->sd * response->sd / 2);
}

static point alloc_point(problem p)
{
    point state = {.p = p,
                   .weight = sum_weights(p),
                   .w = alloc_reals(p.rows),
                   .y = alloc_reals(p.rows),
                   .eta = alloc_reals(p.rows),
                   .curvature = alloc_reals(p.rows),
                   .u = alloc_reals(p.rows),
                   .terms = alloc_scoped(p.cols, sizeof(term)),
                   .basis = alloc_scoped(p.cols + 1, sizeof(real *))};
    for (int64_t i = 0; i < p.rows; i++)
        state.w[i] = get_or_default(p.weights, i, 1);
    return state;
}

static optimality_report init_point(problem p, double lambda, vector model, point *state)
{
    *state = alloc_point(p);
    const term response = compute_column_stats(state, p.y.data, p.offset, alloc_reals(p.rows));
    for (int64_t i = 0; i < p.rows; i++)
        state->y[i] = p.y.data[i];
    state->intercept = model.data[0];
    set_terms(state, lambda, model, &response);
    evaluate_point(state);
    return (optimality_report){.violation = find_violation(state, model),
                               .loss = (double)state->loss,
                               .objective = (double)state->objective,
                               .excess = (double)state->objective,
                               .objective_error = (double)state->objective_error,
                               .moments_error = (double)bound_moments_error(state, &response)};
}

optimality_report evaluate_model(problem p, double lambda, vector model)
{
    point state;
    return init_point(p, lambda, model, &state);
}

optimality_report check_optimality(problem p, double lambda, vector model, double claimed_gap)
{
    point state;
    optimality_report report = init_point(p, lambda, model, &state);
    if (report.violation || is_within_tolerance(report, claimed_gap)) return report;
    const real objective = state.objective;
    report.excess = (double)compute_duality_gap(&state);
    if (!is_within_tolerance(report, claimed_gap))
        report.excess = (double)(objective - polish_point(&state));
    return report;
}

bool is_within_tolerance(optimality_report report, double tol)
{
    return !report.violation && report.excess <= tol * report.objective + report.objective_error;
}

int64_t compute_free_rank(problem p, double lambda, vector model)
{
    point state;
    init_point(p, lambda, model, &state);
    return count_free_rank(&state);
}

vector compute_linear_predictor(problem p, vector model)
{
    vector eta = make_zeros(p.rows);
    for (int64_t i = 0; i < p.rows; i++) {
        real total = (real)model.data[0] + get_or_default(p.offset, i, 0);
        for (int64_t j = 0; j < p.cols; j++)
            total += (real)p.x.data[j * p.rows + i] * model.data[j + 1];
        eta.data[i] = (double)total;
    }
    return eta;
}
