#include "cv/result.h"

PR_ASSERT_HANDLE_LAYOUT(penreg_cv);

/* Means this close are tied. A sum of n terms has a relative rounding error of about sqrt(n)
 * epsilon, so this covers a million rows in a fold. */
static const double TIE_TOLERANCE = 1024 * DBL_EPSILON;

penreg_status pr_cv_create(penreg_cv **out)
{
    void *handle = NULL;
    const penreg_status status = pr_create_handle(sizeof **out, &handle);
    *out = handle;
    return status;
}

static void free_candidate(penreg_cv *cv)
{
    if (!cv) return;
    pr_path_free(cv->path);
    pr_arena_destroy(&cv->arena);
}

void pr_cv_free(penreg_cv *cv)
{
    for (int64_t k = 0; cv && k < cv->candidate_count; k++)
        free_candidate(cv->candidates[k]);
    free_candidate(cv);
}

pr_error_weights pr_normalize_weights(int64_t length, double *weights)
{
    pr_error_weights out = {
        .length = length, .nonzero_count = 0, .weight_sum = 0, .fractions = weights};
    for (int64_t i = 0; i < length; i++) {
        out.nonzero_count += weights[i] > 0;
        out.weight_sum += weights[i];
    }
    for (int64_t i = 0; out.nonzero_count > 0 && i < length; i++)
        weights[i] /= out.weight_sum;
    return out;
}

pr_running_stats pr_summarize_errors(const pr_kernels *kernels, const pr_error_weights *weights,
                                     double *errors)
{
    const int64_t n = weights->length;
    const double mean = kernels->dot(n, weights->fractions, errors);
    const double unit = pr_max_double(mean, DBL_MIN);
    kernels->scale(n, 1 / unit, NULL, errors, mean, errors);
    const double variance = kernels->compute_sums(n, weights->fractions, errors, 0).sum_squares;
    return (pr_running_stats){.count = weights->nonzero_count,
                              .weight = weights->weight_sum,
                              .mean = mean,
                              .standard_deviation = unit * sqrt(variance)};
}

void pr_merge_running_stats(pr_running_stats *stats, pr_running_stats other)
{
    if (stats->count == 0 || other.count == 0) {
        *stats = stats->count ? *stats : other;
        return;
    }
    const double weight = stats->weight + other.weight;
    const double left_fraction = stats->weight / weight;
    const double right_fraction = other.weight / weight;
    const double mean = left_fraction * stats->mean + right_fraction * other.mean;
    const double unit = pr_max_double(mean, DBL_MIN);
    const double variance =
        left_fraction * pr_square(stats->standard_deviation / unit) +
        right_fraction * pr_square(other.standard_deviation / unit) +
        left_fraction * right_fraction * pr_square((other.mean - stats->mean) / unit);
    *stats = (pr_running_stats){.count = stats->count + other.count,
                                .weight = weight,
                                .mean = mean,
                                .standard_deviation = unit * sqrt(variance)};
}

void pr_set_error(const pr_curve *curve, int64_t index, pr_running_stats stats, double repeats)
{
    const double df = (double)stats.count / repeats - 1;
    curve->mean[index] = stats.count > 0 ? stats.mean : NAN;
    curve->se[index] = df > 0 ? stats.standard_deviation / sqrt(df) : NAN;
}

static bool is_at_most(double error, double limit)
{
    return error <= limit + TIE_TOLERANCE * fabs(limit) || error == limit;
}

/* The largest lambda whose mean error is at most the limit, or -1. */
static int64_t find_largest_lambda(const pr_target_path *target_path, const pr_curve *curve,
                                   int64_t length, double limit)
{
    int64_t best = -1;
    for (int64_t k = 0; k < length; k++)
        if (is_at_most(curve->mean[k], limit) &&
            (best < 0 || target_path->points[k].lambda > target_path->points[best].lambda))
            best = k;
    return best;
}

int64_t pr_find_min_error(const pr_target_path *target_path, const pr_curve *curve, int64_t length)
{
    double min_error = INFINITY;
    for (int64_t k = 0; k < length; k++)
        min_error = pr_min_double(curve->mean[k], min_error);
    return find_largest_lambda(target_path, curve, length, min_error);
}

int64_t pr_find_one_se_index(const pr_target_path *target_path, const pr_curve *curve)
{
    const int64_t best = pr_find_min_error(target_path, curve, target_path->length);
    const double limit = curve->mean[best] + pr_max_double(curve->se[best], 0);
    const int64_t selected = find_largest_lambda(target_path, curve, target_path->length, limit);
    return selected < 0 ? best : selected;
}

int pr_get_minimum_edge(const pr_target_path *target_path, const pr_curve *curve)
{
    const double lambda =
        target_path->points[pr_find_min_error(target_path, curve, target_path->length)].lambda;
    bool is_max_lambda = true;
    bool is_min_lambda = true;
    for (int64_t k = 0; k < target_path->length; k++) {
        is_max_lambda &= target_path->points[k].lambda <= lambda;
        is_min_lambda &= target_path->points[k].lambda >= lambda;
    }
    return is_max_lambda ? 1 : -(int)is_min_lambda;
}

static double get_min_error(const penreg_cv *cv, int64_t target)
{
    const pr_target_path *target_path = &cv->path->target_paths[target];
    return cv->curves[target]
        .mean[pr_find_min_error(target_path, &cv->curves[target], target_path->length)];
}

const penreg_cv *pr_get_best_candidate(const penreg_cv *cv, int64_t target)
{
    const penreg_cv *best = cv->candidate_count > 0 ? cv->candidates[0] : cv;
    for (int64_t k = 1; k < cv->candidate_count; k++)
        if (!is_at_most(get_min_error(best, target), get_min_error(cv->candidates[k], target)))
            best = cv->candidates[k];
    return best;
}
