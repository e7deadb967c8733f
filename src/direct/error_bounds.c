#include "direct/error_bounds.h"

#include "base/tolerances.h"

double pr_get_factorization_error(const pr_standard_form *form)
{
    return (PR_FACTORIZATION_ERROR_OFFSET +
            sqrt((double)pr_min(form->rows, form->problem.penalty.used.count))) *
           DBL_EPSILON;
}

double pr_get_max_column_scale(const pr_standard_form *form)
{
    double scale = form->column_scales ? 0 : 1;
    for (int64_t k = 0; form->column_scales && k < form->penalized.cols.count; k++)
        scale = pr_max_double(scale, form->column_scales[k]);
    return scale;
}

/* The condition number of the factorization at this lambda. */
static double get_condition(const pr_standard_form *form, pr_eigenvalue_range range, double lambda)
{
    const double condition = range.size / (lambda + range.min);
    return form->column_scales ? pr_min_double(condition, range.scaled_condition) : condition;
}

/* A bound on the fraction of the objective that a dropped remainder could have explained. */
static double bound_dropped_gain(pr_eigenvalue_range range, double lambda)
{
    return range.dropped_squared_norm > 0
               ? range.dropped_squared_norm / (range.dropped_squared_norm + lambda)
               : 0;
}

bool pr_meets_accuracy(const pr_standard_form *form, pr_eigenvalue_range range, double lambda,
                       double tol)
{
    if (range.is_invalid) return false;
    const double condition =
        pr_max_double(get_condition(form, range, lambda), form->unpenalized.condition);
    for (int64_t t = 0; t < form->targets; t++)
        if (form->unpenalized.error_bound[t] >
            PR_MAX_ELIMINATION_ERROR * tol * form->total_sum_squares[t])
            return false;
    /* A remainder that the SVD drops is within the rounding error of its column, so no other
     * method is more accurate. */
    const double dropped_gain =
        form->problem.method == PR_BY_SVD ? 0 : bound_dropped_gain(range, lambda);
    const double error = DBL_EPSILON * condition + range.relative_error + dropped_gain;
    return error < tol / PR_COEFFICIENT_ERROR_MARGIN;
}

/* From a Gram matrix the objective is a difference, whose error is first order in that matrix's,
 * where the elimination's error_bound is second order. */
static double bound_objective_below(const pr_standard_form *form, int64_t target, double lambda,
                                    const pr_ridge_fit *fit)
{
    const double objective = fit->rss + lambda * fit->squared_norm;
    const double resolution = DBL_EPSILON * form->total_sum_squares[target];
    if (form->problem.method != PR_BY_GRAM)
        return pr_max_double(objective, pr_max_double(DBL_EPSILON * resolution, DBL_MIN));
    const pr_unpenalized_block *unpenalized = &form->unpenalized;
    return pr_max_double(objective - unpenalized->error_bound[target] /
                                         (DBL_EPSILON * unpenalized->condition),
                         resolution);
}

double pr_bound_ridge_gap(const pr_standard_form *form, pr_eigenvalue_range range, int64_t target,
                          double lambda, const pr_ridge_fit *fit)
{
    const double total_sum_squares = form->total_sum_squares[target];
    if (total_sum_squares == 0) return 0;
    const double objective = bound_objective_below(form, target, lambda, fit);
    const double projection_error =
        form->unpenalized.error_bound[target] +
        pr_square(pr_get_factorization_error(form)) * form->unpenalized.svd_condition * fit->rss;
    if (form->penalized.cols.count == 0)
        return pr_get_factorization_error(form) + projection_error / objective;
    /* A perturbation of A changes the fitted values in proportion to |u|, and the gradient in
     * proportion to the residual. One of A'A or A A' changes the gradient in proportion to |u| and
     * |y|. */
    const double condition = get_condition(form, range, lambda);
    const double fit_sensitivity =
        fmin(range.size * pr_max_double(fit->squared_norm, 0), condition * total_sum_squares);
    const double error_magnification = form->problem.method == PR_BY_SVD
                                           ? fit_sensitivity + condition * fit->rss
                                           : condition * (fit_sensitivity + total_sum_squares);
    const double error = pr_square(pr_get_factorization_error(form)) * error_magnification +
                         pr_square(range.relative_error) * total_sum_squares;
    /* After the SVD, a dropped remainder could reduce only the residual. */
    const double reducible_fraction = form->problem.method == PR_BY_SVD ? fit->rss / objective : 1;
    return (error + projection_error) / objective +
           reducible_fraction * bound_dropped_gain(range, lambda);
}

bool pr_has_lost_objective(const pr_standard_form *form, int64_t target, double lambda,
                           const pr_ridge_fit *fit)
{
    if (form->problem.method != PR_BY_GRAM) return false;
    const double total = form->total_sum_squares[target];
    const double objective = fit->rss + lambda * fit->squared_norm;
    const bool is_rounding_error =
        objective < PR_MIN_OBJECTIVE_ERROR_FACTOR * pr_get_factorization_error(form) * total;
    if (form->problem.data) return is_rounding_error;
    const bool has_dependence = form->unpenalized.rank < form->unpenalized.columns.cols.count;
    return has_dependence && !is_rounding_error &&
           objective < PR_MIN_DEPENDENT_OBJECTIVE_RATIO * total;
}
