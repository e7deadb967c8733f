/* The options as the library reads them. penreg.h says what each means. */
#ifndef PR_SETTINGS_H
#define PR_SETTINGS_H

#include "base/arena.h"
#include "base/double_array.h"
#include "family/family.h"
#include "penalty/penalty.h"

enum { PR_AUTOMATIC = -1 };

struct penreg_options {
    pr_arena arena;
    double l1_ratio, grid_ratio, tol;
    int64_t family, grid_size, max_nonzeros, max_iterations, solver, threads, kernels, metric;
    int64_t scale_response; /* 0, 1 or PR_AUTOMATIC: read it through pr_scales_response(). */
    bool intercept, standardize, per_observation, keep_predictions, keep_fold_errors;
    pr_double_array lambdas, penalty_factors, lower, upper, start, l1_ratios;
    penreg_progress progress;
    void *user;
};

static inline const pr_family *pr_get_fit_family(const penreg_options *options)
{
    return pr_get_family((penreg_family)options->family);
}

/* Whether the L2 term is divided by the sd of y. The two terms of the elastic net differ in degree,
 * so without this their balance depends on the unit of y. */
static inline bool pr_scales_response(const penreg_options *options)
{
    if (options->scale_response != PR_AUTOMATIC) return options->scale_response;
    return pr_get_fit_family(options)->is_quadratic && options->standardize &&
           options->l1_ratio > 0 && options->l1_ratio < 1;
}

static inline double pr_get_lower_bound(const penreg_options *options, int64_t j)
{
    return pr_get_column_option(options->lower, j, -INFINITY);
}

static inline double pr_get_upper_bound(const penreg_options *options, int64_t j)
{
    return pr_get_column_option(options->upper, j, INFINITY);
}

bool pr_has_bounds(const penreg_options *options);
bool pr_has_unpenalized(const penreg_options *options);

/* The factor that converts the user's lambda to the solvers'. */
static inline double pr_get_lambda_unit(const penreg_options *options, double weight)
{
    return options->per_observation ? weight : 1;
}

/* The additional factor of the L2 term, given the sum of squares of y and the sum of the weights.
 */
static inline double pr_get_l2_unit(const penreg_options *options, double sum_squares,
                                    double weight)
{
    return pr_scales_response(options) && sum_squares > 0 ? sqrt(weight) / sqrt(sum_squares) : 1;
}

/* The penalty that the options describe, on columns with these scales. */
penreg_status pr_create_penalty(pr_arena *arena, const penreg_options *options,
                                const double *scales, int64_t cols, pr_penalty *out);

#endif
