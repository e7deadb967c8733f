#include "path/solver_points.h"

penreg_status pr_point_format_init(pr_point_format *format, pr_arena *arena,
                                   const penreg_path *path, const penreg_options *options,
                                   const pr_scales *scales)
{
    const int64_t cols = pr_has_bounds(options) ? path->cols : 0;
    *format = (pr_point_format){path, options, scales, pr_allocate_list(arena, cols)};
    PR_TRY(arena->status);
    for (int64_t j = 0; j < cols; j++)
        if (scales->scale[j] == 0 &&
            (pr_get_lower_bound(options, j) > 0 || pr_get_upper_bound(options, j) < 0))
            pr_append(&format->constant_at_bound, j);
    return PENREG_OK;
}

/* A theta at a bound gives the user's bound exactly, which scaling back might miss. */
static double unscale_coefficient(const pr_point_format *format, const pr_iterate *iterate,
                                  int64_t j)
{
    const pr_penalty *penalty = iterate->penalty;
    const double theta = iterate->theta[j];
    const double beta = theta / format->scales->scale[j];
    if (!penalty->has_bounds) return beta;
    const double lower = pr_get_lower_bound(format->options, j);
    const double upper = pr_get_upper_bound(format->options, j);
    if (theta <= penalty->lower[j]) return lower;
    return theta >= penalty->upper[j] ? upper : pr_clamp(beta, lower, upper);
}

/* Merges two ascending lists: the support, and the constant columns at a bound. */
static penreg_status store_coefficients(pr_arena *arena, const pr_point_format *format,
                                        const pr_iterate *iterate, pr_point *point)
{
    const pr_index_list support = iterate->support;
    const pr_index_list constants = format->constant_at_bound;
    const int64_t capacity = support.count + constants.count;
    point->values = PR_ALLOC(arena, double, capacity + pr_ceil_div(capacity, 2));
    PR_TRY(arena->status);
    point->columns = (int32_t *)(void *)(point->values + capacity);
    point->storage = PR_SPARSE;
    point->count = 0;
    double predictor_at_shifts = 0;
    for (int64_t k = 0, c = 0; k + c < capacity;) {
        const bool is_constant =
            c < constants.count && (k == support.count || constants.data[c] < support.data[k]);
        const int32_t j = is_constant ? constants.data[c++] : support.data[k++];
        const double beta = is_constant ? pr_clamp(0, pr_get_lower_bound(format->options, j),
                                                   pr_get_upper_bound(format->options, j))
                                        : unscale_coefficient(format, iterate, j);
        point->columns[point->count] = j;
        point->values[point->count] = beta;
        point->count += beta != 0;
        predictor_at_shifts +=
            beta * (is_constant ? format->scales->center[j].high
                                : iterate->loss->ops.get_column_shift(iterate->loss, j));
    }
    point->intercept = iterate->loss->intercept - predictor_at_shifts;
    PR_REQUIRE(isfinite(point->intercept), PENREG_ERR_NUMERICAL,
               "the coefficients overflow at lambda = %g", point->lambda);
    return PENREG_OK;
}

penreg_status pr_store_solver_point(pr_arena *arena, const pr_point_format *format,
                                    const pr_iterate *iterate, const pr_solve_info *info,
                                    pr_point *point)
{
    assert(iterate->phase == PR_ACCEPTED);
    PR_TRY(store_coefficients(arena, format, iterate, point));
    point->gap = info->gap;
    point->iterations = info->iterations;
    point->converged = info->converged;
    /* Without an L2 term, the rank of the free columns is an unbiased estimate. */
    point->df = info->has_rank ? (double)(info->rank + format->options->intercept) : NAN;
    pr_set_fit_statistics(format->path, point, iterate->loss->value, iterate->loss->null_value);
    return PENREG_OK;
}
