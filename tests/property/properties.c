/* Properties of every problem. A transformation gives an equivalent problem: its fits are mapped
 * back, and must pass the checker on the original. */
#include "properties.h"

#include "../support/api_wrappers.h"
#include "../support/assertions.h"
#include "../support/checker.h"
#include "../support/cleanup.h"
#include "../support/splits.h"
#include "existence.h"

#include <math.h>
#include <stdio.h>

/* Transformed column k is scale[k] * (column source[k] of the original + shift[k]). */
typedef struct transformation {
    const char *name;
    problem p;
    indices source;
    vector scale, shift;
    bool uses_moments;
    existence expected;
} transformation;

__attribute__((format(printf, 1, 2))) static const char *format_failure(const char *format, ...)
{
    char *text = alloc_scoped(600, 1);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, 600, format, values);
    va_end(values);
    return text;
}

static transformation make_identity(problem p, existence expected)
{
    return (transformation){
        "original", p,       make_range(0, p.cols), make_filled(p.cols, 1), make_zeros(p.cols),
        false,      expected};
}

static void permute_problem(transformation *v, generator *g)
{
    v->name = "permuted";
    v->source = draw_permutation(g, v->p.cols);
    v->p = select_columns(select_rows(v->p, draw_permutation(g, v->p.rows)), v->source);
}

/* Scales are powers of two, and a shift is applied only if it is exact, so there is no rounding. */
static void shift_and_scale_columns(transformation *v, generator *g)
{
    const problem original = v->p;
    problem *p = &v->p;
    v->name = "shifted and scaled";
    p->storage = draw_bernoulli(g, 0.5) ? ROWS : CSC;
    p->x = copy_vector(p->x);
    p->lower = make_zeros(p->cols);
    p->upper = make_zeros(p->cols);
    p->start.length = 0;
    for (int64_t j = 0; j < p->cols; j++) {
        const vector x = get_column(original, j);
        const vector round_trip = scale_and_shift(scale_and_shift(x, 1, 1024), 1, -1024);
        const double scale = p->standardize ? ldexp(1, (int)draw_index(g, 120) - 60) : 1;
        if (p->intercept && compute_max_abs(add_scaled(x, -1, round_trip)) == 0)
            v->shift.data[j] = 1024;
        v->scale.data[j] = scale;
        set_column(*p, j, scale_and_shift(x, scale, scale * v->shift.data[j]));
        p->lower.data[j] = get_or_default(original.lower, j, -INFINITY) / scale;
        p->upper.data[j] = get_or_default(original.upper, j, INFINITY) / scale;
    }
}

static void repeat_rows(transformation *v)
{
    const vector weights = v->p.weights.length ? v->p.weights : make_filled(v->p.rows, 1);
    const bool has_integer_weights =
        compute_max_abs(add_scaled(weights, -1, to_vector(to_indices(weights)))) == 0;
    v->name = has_integer_weights && v->p.weights.length ? "weights as repeated rows"
                                                         : "rows duplicated at half weight";
    if (has_integer_weights && v->p.weights.length) {
        v->p = select_rows(v->p, repeat_indices(weights));
        v->p.weights.length = 0;
    } else {
        v->p.weights = scale_and_shift(weights, 0.5, 0);
        v->p = select_rows(v->p, make_cycle(2 * v->p.rows, v->p.rows));
    }
}

static int64_t count_transformations(const random_case *t)
{
    return t->p.family == PENREG_GAUSSIAN ? 5 : 4;
}

static transformation create_transformation(random_case *t, int64_t kind, existence expected)
{
    transformation v = make_identity(t->p, expected);
    switch (kind) {
    case 0: permute_problem(&v, &t->g); break;
    case 1: shift_and_scale_columns(&v, &t->g); break;
    case 2: repeat_rows(&v); break;
    case 3:
        v.name = "other kernels and threads";
        v.p.kernels = 1 + (int)draw_index(&t->g, 3);
        v.p.threads = 1 + (int)draw_index(&t->g, 4);
        break;
    default: v.name = "from moments"; v.uses_moments = true;
    }
    return v;
}

static vector map_to_original(const transformation *v, vector model)
{
    const vector original = make_zeros(model.length);
    long double intercept = model.data[0];
    for (int64_t k = 0; k < v->source.length; k++) {
        const double b = model.data[k + 1] * v->scale.data[k];
        original.data[v->source.data[k] + 1] = b;
        intercept += (long double)b * v->shift.data[k];
    }
    original.data[0] = (double)intercept;
    return original;
}

static penreg_status fit_transformation(const transformation *v, penreg_path **path)
{
    if (!v->uses_moments) return try_fit(v->p, path);
    const penreg_status status =
        penreg_moments_fit(compute_moments(v->p), create_options(v->p), path);
    scope_path(*path);
    return status;
}

static fit_class classify_fit(const transformation *v)
{
    if (v->p.solver == PENREG_SOLVER_DESCENT) return FIT_BY_DESCENT;
    return v->uses_moments ? FIT_FROM_MOMENTS : FIT_BY_DEFAULT;
}

/* Only for a Gaussian fit without an L2 term or bounds is the rank independent of IRLS weights. */
static const char *check_df(const random_case *t, problem p, double lambda, vector model, double df)
{
    if (!is_well_conditioned(t) || p.family != PENREG_GAUSSIAN || p.lower.length || isnan(df) ||
        (p.l1_ratio < 1 && lambda > 0))
        return NULL;
    const int64_t expected = compute_free_rank(p, lambda, model);
    return df == (double)expected ? NULL
                                  : format_failure("df is %g, expected %d", df, (int)expected);
}

static const char *check_fit(const random_case *t, const transformation *v, const penreg_path *path,
                             int64_t target, int64_t k, counters *counts)
{
    const double lambda = get_path_field(path, PENREG_PATH_LAMBDA, target).data[k];
    const double gap = get_path_field(path, PENREG_PATH_GAP, target).data[k];
    const bool is_converged = get_path_field(path, PENREG_PATH_CONVERGED, target).data[k] == 1;
    /* A shift rounds the intercept more coarsely than the original problem allows for. */
    const bool is_shifted = compute_max_abs(v->shift) > 0;
    const problem p = select_target(is_shifted ? v->p : t->p, target);
    const vector fitted = get_model(path, target, k);
    const vector model = is_shifted ? fitted : map_to_original(v, fitted);
    const double claimed_gap = is_converged ? fmin(gap, get_tolerance(p)) : gap;
    optimality_report report = check_optimality(p, lambda, model, claimed_gap);
    if (v->uses_moments) report.objective_error += report.moments_error;
    const bool must_converge =
        classify_fit(v) == FIT_BY_DEFAULT && v->expected == EXISTS && is_well_conditioned(t);
    counts->fits[classify_fit(v)]++;
    counts->nonconverged[classify_fit(v)] += !is_converged;
    const char *failure =
        report.violation                                                 ? report.violation
        : is_converged && !is_within_tolerance(report, get_tolerance(p)) ? "false convergence"
        : !is_within_tolerance(report, gap)                              ? "the gap is not a bound"
        : must_converge && !is_converged
            ? "not converged"
            : check_df(t, p, lambda, model, get_path_field(path, PENREG_PATH_DF, target).data[k]);
    if (!failure) return NULL;
    return format_failure("%s: target %d, lambda[%d] = %.3g, objective %.3g with an error of %.3g, "
                          "excess %.3g, reported gap %.3g",
                          failure, (int)target, (int)k, lambda, report.objective,
                          report.objective_error, report.excess, gap);
}

static const char *check_target(const random_case *t, const transformation *v,
                                const penreg_path *path, int64_t target, counters *counts)
{
    const vector lambdas = get_path_field(path, PENREG_PATH_LAMBDA, target);
    if (lambdas.length != (v->p.grid_size ? v->p.grid_size : v->p.lambdas.length) ||
        !is_all_finite(lambdas))
        return "the grid has the wrong length or a nonfinite lambda";
    if (!is_all_finite(get_path_field(path, PENREG_PATH_EXPLAINED, target)) ||
        !is_all_finite(get_path_field(path, PENREG_PATH_GAP, target)))
        return "a gap or a deviance ratio is not finite";
    const char *failure = NULL;
    for (int64_t k = 0; k < lambdas.length && !failure; k++)
        failure = check_fit(t, v, path, target, k, counts);
    return failure;
}

static const char *check_transformation(const random_case *t, const transformation *v,
                                        penreg_path **path, counters *counts)
{
    const penreg_status status = fit_transformation(v, path);
    if (status == PENREG_ERR_NO_SOLUTION && v->expected != EXISTS) return NULL;
    if (status < 0) return format_failure("rejected: %s", penreg_last_error());
    if (status == PENREG_OK && v->expected == DOES_NOT_EXIST) return "fitted, but has no solution";
    bool all_converged = true;
    for (int64_t target = 0; target < count_targets(t->p); target++) {
        const char *found = check_target(t, v, *path, target, counts);
        if (found) return found;
        const vector converged = get_path_field(*path, PENREG_PATH_CONVERGED, target);
        all_converged &= count_nonzeros(converged) == converged.length;
    }
    return all_converged == (status == PENREG_OK) ? NULL
                                                  : "the status contradicts the convergence flags";
}

/* The minimum-norm least-squares solution and lambda max are unique even if the optimum is not. */
static const char *check_agreement(const random_case *t, const transformation *v,
                                   const penreg_path *first, const penreg_path *second)
{
    const problem p = t->p;
    const vector explained = get_path_field(first, PENREG_PATH_EXPLAINED, 0);
    if (!is_well_conditioned(t) || p.lower.length || p.solver || compute_max_abs(explained) < 1e-3)
        return NULL;
    /* Coefficients have about half the digits of the objective. */
    const double tolerance = fmax(1e-4, p.tol > 1e-7 ? 3 * sqrt(p.tol) : 0);
    if (p.grid_size && p.l1_ratio > 0 && !p.factors.length &&
        !is_close(get_slice(get_lambdas(second), 0, 1), get_slice(get_lambdas(first), 0, 1),
                  tolerance))
        return "lambda_max differs";
    for (int64_t k = 0; k < p.lambdas.length && p.family == PENREG_GAUSSIAN; k++)
        if (p.lambdas.data[k] == 0 &&
            !is_close(get_coefficients(map_to_original(v, get_model(second, 0, k))),
                      get_coefficients(get_model(first, 0, k)), tolerance))
            return "least squares differs";
    return NULL;
}

/* Held-out errors are unique only if every column has a substantial L2 penalty. */
static const char *check_cross_validation(random_case *t)
{
    problem p = select_target(t->p, 0);
    if (p.rows < 6 || p.solver) return NULL;
    const indices labels = make_cycle(p.rows, 2 + draw_index(&t->g, 4));
    const splits list = make_splits(labels);
    p.lambdas = VECTOR(10, 0.3);
    p.tol = 1e-13;
    for (const split *s = list.data; s < list.data + list.count; s++)
        if (try_fit(select_rows(p, s->train), NULL) != PENREG_OK) return NULL;
    penreg_cv *cv = NULL;
    const penreg_status status = try_cross_validate(p, create_labeled_folds(labels), &cv);
    if (status < 0 ||
        (status != PENREG_OK && is_well_conditioned(t) && try_fit(p, NULL) == PENREG_OK))
        return format_failure("each fold can be fitted, but: %s", penreg_last_error());
    if (p.l1_ratio > 0.9 || count_nonzeros(p.factors) < p.factors.length ||
        !(p.standardize || is_well_conditioned(t)))
        return NULL;
    const vector expected = cross_validate_by_refitting(p, list).fold_errors;
    const vector actual = get_cv_field(cv, PENREG_CV_FOLD_ERRORS, 0);
    const double absolute_tolerance = 1e-12 * (1 + compute_max_abs(p.y));
    for (int64_t k = 0; k < expected.length && actual.length == expected.length; k++)
        if (expected.data[k] < 1e30 && !(fabs(actual.data[k] - expected.data[k]) <=
                                         1e-3 * expected.data[k] + absolute_tolerance))
            return format_failure("fold error %d is %g, expected %g", (int)k, actual.data[k],
                                  expected.data[k]);
    return actual.length == expected.length ? NULL : "the number of fold errors differs";
}

static const char *check_against_original(random_case *t, int64_t kind, existence expected,
                                          const penreg_path *original, counters *counts)
{
    const transformation v = create_transformation(t, kind, expected);
    penreg_path *path = NULL;
    const char *failure = check_transformation(t, &v, &path, counts);
    if (!failure && original && path) failure = check_agreement(t, &v, original, path);
    return failure ? format_failure("%s: %s", v.name, failure) : NULL;
}

const char *find_failure(random_case *t, bool is_exhaustive, counters *counts)
{
    const existence expected = check_existence(t->p);
    const transformation original = make_identity(t->p, expected);
    penreg_path *path = NULL;
    const char *failure = check_transformation(t, &original, &path, counts);
    if (failure) return format_failure("%s: %s", original.name, failure);
    counts->no_solution += !path;
    failure = check_against_original(t, draw_index(&t->g, count_transformations(t)), expected, path,
                                     counts);
    if (!failure && path && (draw_bernoulli(&t->g, 0.15) || is_exhaustive))
        failure = check_cross_validation(t);
    for (int64_t kind = 0; is_exhaustive && !failure && kind < count_transformations(t); kind++)
        failure = check_against_original(t, kind, expected, path, counts);
    return failure;
}
