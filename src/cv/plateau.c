/* An F test of a point of the path against a probe: one warm-started fit at a far smaller lambda.
 * Unlike lambda = 0, the probe always has a finite fit. Losses are fractions of the null loss. */
#include "cv/plateau.h"

#include "cv/stratify.h"

/* A direction with the relative sd s enters the lasso near s lambda_max, but an L2 term hides it
 * down to s^2 lambda_max. Below a default grid, both ratios reach s = 1e-8, whose square is the
 * rounding error of the Gram matrix. */
static const double L1_PROBE_RATIO = 1e-6;
static const double L2_PROBE_RATIO = 1e-11;
/* Each of the two chi-squared bounds fails with a probability of about e^-3 = 5 % or less. */
static const double TAIL_EXPONENT = 3;
/* A smaller decrease may be the rounding error of a loss that comes from cross-products. */
static const double MIN_LOSS_DECREASE = 4096 * DBL_EPSILON;
/* The ridge grid ends at 1/100 of the minimum eigenvalue if the condition number is below this. */
static const double MAX_COVERED_CONDITION = 1e10;
/* A significant decrease exceeds 1 / row_count, so the probe is solved to this fraction of that. */
static const double PROBE_TOLERANCE = 0.1;
/* A non-converged probe still bounds the decrease from below. Newton's method needs far fewer. */
enum { MAX_PROBE_ITERATIONS = 200 };

typedef struct plateau_test {
    pr_problem_cache *problem;
    const penreg_options *options;
    const penreg_path *path;
    double row_count, residual_df;
} plateau_test;

int64_t pr_count_residual_df(const pr_problem_cache *problem, const penreg_options *options)
{
    int64_t df = pr_get_row_count(problem) - options->intercept - pr_get_column_count(problem);
    for (int64_t j = 0; options->penalty_factors.count > 0 && j < pr_get_column_count(problem); j++)
        df += pr_get_column_option(options->penalty_factors, j, 1) == INFINITY;
    return df;
}

/* An upper confidence bound on the dispersion, from the lower tail of chi-squared. The deviance of
 * 0/1 data does not estimate the dispersion and vanishes under separation, so the null deviance per
 * row is used. */
static double bound_dispersion(const plateau_test *test, int64_t target, double probe_loss)
{
    if (test->options->family == PENREG_BINOMIAL && pr_is_binary(test->problem->data, target))
        return 1 / test->row_count;
    const double tail = TAIL_EXPONENT / test->residual_df;
    return probe_loss / test->residual_df * exp(2 * sqrt(tail) + 2 * tail);
}

/* Uses Laurent and Massart's bound on the upper tail of chi-squared. */
static bool is_significant(const plateau_test *test, int64_t target, double loss, double probe_loss)
{
    const double df = test->row_count - test->residual_df;
    const double quantile = df + 2 * sqrt(df * TAIL_EXPONENT) + 2 * TAIL_EXPONENT;
    return loss - probe_loss >
           pr_max_double(quantile * bound_dispersion(test, target, probe_loss), MIN_LOSS_DECREASE);
}

static bool covers_spectrum(const plateau_test *test)
{
    const pr_ridge_cache *ridge = &test->problem->ridge;
    return test->options->l1_ratio == 0 && ridge->is_decomposed &&
           ridge->spectrum.range.min * MAX_COVERED_CONDITION > ridge->spectrum.range.max;
}

static double get_loss(const penreg_path *path, int64_t target, int64_t index)
{
    return pr_max_double(0, 1 - path->target_paths[target].points[index].explained);
}

static penreg_status fit_probes(pr_arena *arena, const plateau_test *test,
                                const pr_plateau_query *queries, const pr_exec_context *exec,
                                penreg_path **out)
{
    const penreg_path *path = test->path;
    const double ratio = test->options->l1_ratio < 1 ? L2_PROBE_RATIO : L1_PROBE_RATIO;
    const pr_matrix_view start = pr_allocate_zero_matrix(arena, path->cols, path->targets);
    double *lambdas = PR_ALLOC(arena, double, path->targets);
    pr_double_array *grids = PR_ALLOC_ZEROS(arena, pr_double_array, path->targets);
    PR_TRY(arena->status);
    for (int64_t t = 0; t < path->targets; t++) {
        if (!queries[t].is_candidate) continue;
        const pr_path_slice point = {
            .path = path, .target = t, .first = queries[t].index, .count = 1};
        lambdas[t] = pr_max_double(ratio * pr_get_points(point)->lambda, DBL_MIN);
        grids[t] = (pr_double_array){.data = &lambdas[t], .count = 1};
        PR_TRY(pr_expand_coefficients(point, exec, pr_slice_columns(start, t, 1)));
    }
    penreg_options options = *test->options;
    options.start = (pr_double_array){.data = start.data, .count = path->cols * path->targets};
    options.max_nonzeros = 0;
    options.max_iterations = pr_min(options.max_iterations, MAX_PROBE_ITERATIONS);
    options.tol = pr_max_double(options.tol, PROBE_TOLERANCE / test->row_count);
    return pr_fit_path(test->problem, &options, grids, exec, out);
}

penreg_status pr_find_plateaus(pr_problem_cache *problem, const penreg_options *options,
                               const penreg_path *path, const pr_exec_context *exec,
                               pr_plateau_query *queries)
{
    const plateau_test test = {.problem = problem,
                               .options = options,
                               .path = path,
                               .row_count = (double)pr_get_row_count(problem),
                               .residual_df = (double)pr_count_residual_df(problem, options)};
    const bool is_testable = test.residual_df >= 1 && !covers_spectrum(&test);
    bool needs_probe = false;
    for (int64_t t = 0; t < path->targets; t++) {
        if (!queries[t].is_candidate) continue;
        if (!is_testable || !is_significant(&test, t, get_loss(path, t, queries[t].index), 0))
            queries[t].is_candidate = false;
        needs_probe |= queries[t].is_candidate;
    }
    if (!needs_probe) return PENREG_OK;
    pr_arena arena = {0};
    penreg_path *probes = NULL;
    PR_TRY(pr_destroy_and_return(&arena, fit_probes(&arena, &test, queries, exec, &probes)));
    for (int64_t t = 0; t < path->targets; t++)
        if (queries[t].is_candidate &&
            !is_significant(&test, t, get_loss(path, t, queries[t].index), get_loss(probes, t, 0)))
            queries[t].is_candidate = false;
    pr_path_free(probes);
    return PENREG_OK;
}
