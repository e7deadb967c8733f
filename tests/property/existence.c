/* A minimizer exists if and only if Z'u = 0, for the unpenalized columns Z and some u that is
 * positive where y is at the upper end of the family's domain and negative where it is at the lower
 * end (Stiemke's lemma). Scaling u so that those entries have magnitude >= 1 gives a bounded
 * least-squares problem with a row for each column of Z. The library solves that problem, and its
 * solution is used only if the checker accepts it. */
#include "existence.h"

#include "../support/api_wrappers.h"
#include "../support/checker.h"

#include <math.h>

/* +1 where y is at the upper end of the family's domain, -1 at the lower end, or 0. */
static double get_boundary_sign(problem p, int64_t i)
{
    return (p.family == PENREG_BINOMIAL && p.y.data[i] == 1) - (p.y.data[i] == 0);
}

/* The unpenalized columns, centered and scaled, with their bounds. */
static problem select_unpenalized_columns(problem p)
{
    const bool is_unpenalized = p.lambdas.length > count_nonzeros(p.lambdas);
    problem z = {.rows = p.rows};
    if (p.intercept) {
        z = add_column(z, make_filled(p.rows, 1));
        z.lower = VECTOR(-INFINITY);
        z.upper = VECTOR(INFINITY);
    }
    for (int64_t j = 0; j < p.cols; j++) {
        const double factor = get_or_default(p.factors, j, 1);
        if (isinf(factor) || (factor > 0 && !is_unpenalized)) continue;
        const vector x =
            scale_and_shift(get_column(p, j), 1, p.intercept ? -get_column(p, j).data[0] : 0);
        if (compute_max_abs(x) <= 1e-14 * compute_max_abs(get_column(p, j))) continue;
        z = add_column(z, scale_and_shift(x, 1 / compute_max_abs(x), 0));
        z.lower = concatenate(z.lower, VECTOR(get_or_default(p.lower, j, -INFINITY)));
        z.upper = concatenate(z.upper, VECTOR(get_or_default(p.upper, j, INFINITY)));
    }
    return z;
}

/* The unknowns are u, then a slack for each column of Z, which is zero unless the column is
 * bounded. */
static problem make_feasibility_problem(problem p, problem z)
{
    const int64_t unknown_count = p.rows + z.cols;
    problem feasibility = {.rows = z.cols,
                           .cols = unknown_count,
                           .x = make_zeros(z.cols * unknown_count),
                           .y = make_zeros(z.cols),
                           .lower = make_zeros(unknown_count),
                           .upper = make_zeros(unknown_count),
                           .lambdas = VECTOR(0),
                           .tol = 1e-12,
                           .max_iterations = 1000};
    for (int64_t i = 0; i < p.rows; i++) {
        feasibility.lower.data[i] = get_boundary_sign(p, i) > 0 ? 0 : -INFINITY;
        feasibility.upper.data[i] = get_boundary_sign(p, i) < 0 ? 0 : INFINITY;
        for (int64_t j = 0; j < z.cols; j++) {
            get_column(feasibility, i).data[j] = get_column(z, j).data[i];
            feasibility.y.data[j] -= get_boundary_sign(p, i) * get_column(z, j).data[i];
        }
    }
    for (int64_t j = 0; j < z.cols; j++) {
        get_column(feasibility, p.rows + j).data[j] = 1;
        if (isfinite(z.upper.data[j])) feasibility.lower.data[p.rows + j] = -INFINITY;
        if (isfinite(z.lower.data[j])) feasibility.upper.data[p.rows + j] = INFINITY;
    }
    return feasibility;
}

static existence check_target_existence(problem p)
{
    const problem z = select_unpenalized_columns(p);
    if (z.cols == 0) return EXISTS;
    const problem feasibility = make_feasibility_problem(p, z);
    penreg_path *path = NULL;
    if (try_fit(feasibility, &path) != PENREG_OK) return UNDETERMINED;
    const vector u = get_model(path, 0, 0);
    const optimality_report v = check_optimality(feasibility, 0, u, feasibility.tol);
    if (!is_within_tolerance(v, feasibility.tol) || compute_max_abs(u) > 1e4) return UNDETERMINED;
    if (v.loss < 1e-20) return EXISTS;
    return v.loss > 1e-6 ? DOES_NOT_EXIST : UNDETERMINED;
}

existence check_existence(problem p)
{
    if (p.family == PENREG_GAUSSIAN) return EXISTS;
    if (p.weights.length) {
        const vector used = make_zeros(p.rows);
        for (int64_t i = 0; i < p.rows; i++)
            used.data[i] = p.weights.data[i] > 0;
        p = select_rows(p, repeat_indices(used));
    }
    existence worst = EXISTS;
    for (int64_t target = 0; target < count_targets(p); target++) {
        const existence found = check_target_existence(select_target(p, target));
        if (found > worst) worst = found;
    }
    return worst;
}
