#include "path/grid.h"

/* With an L1 term the grid ends at this fraction of lambda_max, as in glmnet. */
static const double WIDE_GRID_RATIO = 1e-2;
static const double TALL_GRID_RATIO = 1e-4;

/* A ridge grid extends this factor beyond the eigenvalues, where shrinkage is 99 % and 1 %. */
static const double RIDGE_MARGIN = 100;

/* Lambdas and their ratio stay far enough from the limits of a double to be scaled. */
static const double MAX_GRID_LAMBDA = 1e290;
static const double MIN_GRID_RATIO = 1e-300;

/* The ridge grid ends no further below the eigenvalues of typical columns: four digits remain. */
static const double MIN_RIDGE_RATIO = 1e-12;

/* Only columns of extreme scale or penalty factor stretch a grid over more decades than the first.
 * It then keeps its resolution in the lowest decades, where the other columns enter. */
static const double MAX_UNIFORM_DECADES = 16;
static const double FINE_DECADES = 10;
static const double FINE_FRACTION = 0.8; /* Of the points. */

/* How far below its first lambda, in decades, the grid is at this fraction of its length. */
static double get_decades_below_max(double fraction, double decades, bool is_uniform)
{
    if (is_uniform) return fraction * decades;
    return pr_min_double(fraction / (1 - FINE_FRACTION) * (decades - FINE_DECADES),
                         decades - (1 - fraction) / FINE_FRACTION * FINE_DECADES);
}

penreg_status pr_build_default_grid(pr_target_path *target_path, const penreg_options *options,
                                    pr_lambda_range range, double unit)
{
    PR_TRY(pr_allocate_points(target_path, options->grid_size));
    const double max_lambda = pr_clamp(range.max / unit, 1 / MAX_GRID_LAMBDA, MAX_GRID_LAMBDA);
    const double ratio = options->grid_ratio > 0 ? options->grid_ratio : range.min / range.max;
    const double decades = -log10(pr_max_double(ratio, MIN_GRID_RATIO));
    const bool is_uniform = options->grid_ratio > 0 || decades <= MAX_UNIFORM_DECADES;
    for (int64_t k = 0; k < target_path->length; k++) {
        const double fraction = (double)k / (double)pr_max(target_path->length - 1, 1);
        const double exponent = -log(10) * get_decades_below_max(fraction, decades, is_uniform);
        target_path->points[k].lambda = pr_max_double(max_lambda * exp(exponent), DBL_MIN);
    }
    return PENREG_OK;
}

static int64_t count_penalized(const pr_penalty *penalty)
{
    return penalty->used.count - penalty->unpenalized.count;
}

/* `weights` is the penalty's l1 or l2. */
static int64_t count_above(const pr_penalty *penalty, const double *weights, double threshold)
{
    int64_t count = 0;
    for (int64_t k = 0; k < penalty->used.count; k++)
        count += weights[penalty->used.data[k]] > threshold;
    return count;
}

/* The weight that `rank` others exceed, or `low` > 0 if that is larger. Bisection on the logarithm
 * needs no workspace, and the usual case takes one pass. */
static double select_weight(const pr_penalty *penalty, const double *weights, int64_t rank,
                            double low)
{
    enum { BISECTIONS = 64 }; /* One for each bit of a double. */
    if (count_above(penalty, weights, low) <= rank) return low;
    double high = DBL_MAX;
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = sqrt(low) * sqrt(high);
        *(count_above(penalty, weights, middle) > rank ? &low : &high) = middle;
    }
    return high;
}

/* A column acts at lambda = size / its weight. Returns that lambda for the median column if it is
 * below `limit`, and otherwise infinity. */
static double find_median_lambda(const pr_penalty *penalty, const double *weights, double size,
                                 double limit)
{
    const double low = pr_max_double(size / limit, DBL_MIN);
    const double median = select_weight(penalty, weights, (count_penalized(penalty) - 1) / 2, low);
    return median > low ? size / median : INFINITY;
}

/* The L1 weight of the column that enters first. */
static double get_first_l1_weight(const pr_iterate *iterate)
{
    const pr_penalty *penalty = iterate->penalty;
    double weight = INFINITY;
    double max_score = 0;
    for (int64_t k = 0; k < iterate->working_set.count; k++) {
        const int64_t j = iterate->working_set.data[k];
        if (penalty->l1[j] == 0) continue;
        const double score =
            pr_get_projected_gradient_norm(penalty, j, iterate->neg_gradient[j]) / penalty->l1[j];
        if (score > max_score) weight = penalty->l1[j];
        max_score = pr_max_double(max_score, score);
    }
    return weight;
}

/* The grid ends `grid_ratio` below a reference lambda. Where a few columns with a small penalty
 * factor or a large scale set that reference, and would leave the median column less than half of
 * those decades, the median column sets it. */
pr_lambda_range pr_get_l1_range(const pr_iterate *iterate, int64_t rows, double l1_ratio,
                                double lambda_max, double curvature)
{
    const pr_penalty *penalty = iterate->penalty;
    const double grid_ratio = rows < penalty->used.count ? WIDE_GRID_RATIO : TALL_GRID_RATIO;
    if (lambda_max == 0) /* There is nothing to explain, and any grid will do. */
        return (pr_lambda_range){1, grid_ratio};
    double max_lambda = lambda_max;
    double reference = lambda_max;
    double median_l2_lambda = INFINITY;
    if (penalty->has_l2) {
        /* A strong L2 term hides the fit until lambda is of the size of the Gram matrix. */
        double trace = 0;
        for (int64_t k = 0; k < penalty->used.count; k++)
            trace += iterate->loss->weight / pr_square(penalty->norm[penalty->used.data[k]]);
        const double size = curvature * trace / (1 - l1_ratio);
        max_lambda = pr_min_double(max_lambda, RIDGE_MARGIN * size);
        reference = pr_min_double(reference, size / (double)penalty->used.count);
        median_l2_lambda = find_median_lambda(
            penalty, penalty->l2, curvature * iterate->loss->weight, sqrt(grid_ratio) * reference);
    }
    const double median_l1_lambda =
        find_median_lambda(penalty, penalty->l1, lambda_max * get_first_l1_weight(iterate),
                           sqrt(grid_ratio) * reference);
    return (pr_lambda_range){
        max_lambda,
        grid_ratio * pr_min_double(reference, pr_min_double(median_l1_lambda, median_l2_lambda))};
}

/* Column j adds W / l2_j to the trace. The trace that columns like the lower quartile would have
 * bounds their eigenvalues, however far the others raise the largest. */
pr_lambda_range pr_compute_ridge_range(const pr_penalty *penalty, double weight,
                                       double max_eigenvalue, double min_eigenvalue)
{
    if (min_eigenvalue == 0) return (pr_lambda_range){RIDGE_MARGIN, 1 / RIDGE_MARGIN};
    const int64_t count = count_penalized(penalty);
    const double trace = weight * (double)count;
    const double typical_max =
        trace / select_weight(penalty, penalty->l2, (count + 1) / 4,
                              pr_max_double(trace / max_eigenvalue, DBL_MIN));
    /* A clearly larger `min_eigenvalue` has missed those eigenvalues in rounding. */
    const double typical_min =
        min_eigenvalue > 2 * typical_max ? typical_max / (double)count : min_eigenvalue;
    return (pr_lambda_range){
        RIDGE_MARGIN * max_eigenvalue,
        pr_max_double(typical_min / RIDGE_MARGIN, MIN_RIDGE_RATIO * typical_max)};
}

pr_lambda_range pr_get_ridge_range(const pr_spectrum *spectrum)
{
    const pr_standard_form *standard_form = spectrum->standard_form;
    return pr_compute_ridge_range(&standard_form->problem.penalty, standard_form->weight,
                                  spectrum->range.max, spectrum->min_eigenvalue);
}
