#include "solver/newton_step.h"

#include "base/regret.h"
#include "solver/tuning.h"

penreg_status pr_newton_stepper_init(pr_newton_stepper *stepper, pr_iterate *iterate)
{
    const int64_t cols = iterate->penalty->cols;
    *stepper = (pr_newton_stepper){.iterate = iterate,
                                   .candidates = pr_allocate_list(iterate->arena, cols),
                                   .entering_columns = pr_allocate_list(iterate->arena, cols)};
    PR_TRY(pr_cholesky_init(&stepper->factor, iterate->arena, iterate->loss, cols,
                            iterate->penalty->has_l2));
    return pr_newton_init(&stepper->newton, iterate, &stepper->factor);
}

void pr_stepper_update_hessian(pr_newton_stepper *stepper)
{
    pr_loss *loss = stepper->iterate->loss;
    assert(stepper->iterate->phase == PR_ACCEPTED);
    if (loss->is_quadratic) return;
    loss->ops.update_hessian(loss);
    stepper->weight_regret = 0;
    pr_cholesky_clear(&stepper->factor);
}

/* Returns how many of the candidates the factor lacks. */
static int64_t list_candidates(pr_newton_stepper *stepper, const double *predicted_gradient)
{
    const pr_iterate *iterate = stepper->iterate;
    const pr_index_list cols = pr_get_optimized_set(iterate);
    const double min_violation = PR_ENTRY_ERROR_FRACTION * iterate->loss->gradient_error_bound;
    int64_t missing_count = 0;
    stepper->candidates.count = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        if (pr_is_column_free(iterate, j) ||
            fabs(pr_get_column_violation(iterate, predicted_gradient, j)) > min_violation) {
            pr_append(&stepper->candidates, j);
            missing_count += !stepper->factor.is_member[j];
        }
    }
    return missing_count;
}

static int64_t get_max_entering_count(int64_t order)
{
    return PR_MIN_ENTERING_COUNT + order / 2;
}

/* Under an L1 term only some violators enter the factor; without one, all of them must. */
double pr_prepare_newton_step(pr_newton_stepper *stepper, const double *predicted_gradient)
{
    const pr_iterate *iterate = stepper->iterate;
    const int64_t missing_count = list_candidates(stepper, predicted_gradient);
    const pr_index_list candidates = stepper->candidates;
    if (candidates.count > PR_MAX_FACTOR_ORDER) return INFINITY;
    const int64_t order = iterate->penalty->has_l1 ? iterate->support.count : candidates.count;
    const pr_index_list members = pr_slice_list(
        candidates, 0, pr_min(candidates.count, order + get_max_entering_count(order)));
    const int64_t added_count = pr_max(0, missing_count - (candidates.count - members.count));
    const double solve_count = PR_SOLVES_PER_STEP * (iterate->penalty->has_l2 ? 2 : 1);
    return pr_estimate_update_cost(iterate->loss, added_count, members) +
           solve_count * pr_square((double)members.count);
}

static void remove_inactive_columns(pr_newton_stepper *stepper)
{
    bool *is_leaving = stepper->newton.is_leaving;
    for (int64_t k = 0; k < stepper->factor.cols.count; k++)
        is_leaving[k] = !pr_is_column_free(stepper->iterate, stepper->factor.cols.data[k]);
    pr_cholesky_remove_columns(&stepper->factor, is_leaving);
}

/* Free columns come first, by descending magnitude, since removal is cheapest at the end of the
 * factor. The violators follow, by descending violation. With sorts_by_violation, all do. */
static void select_entering_columns(pr_newton_stepper *stepper, const double *predicted_gradient,
                                    bool sorts_by_violation)
{
    const pr_iterate *iterate = stepper->iterate;
    pr_sort_entry *entries = iterate->workspace.sort_entries;
    int64_t count = 0;
    int64_t free_count = 0;
    for (int64_t k = 0; k < stepper->candidates.count; k++) {
        const int64_t j = stepper->candidates.data[k];
        if (stepper->factor.is_member[j]) continue;
        const double violation = fabs(pr_get_column_violation(iterate, predicted_gradient, j));
        const bool is_free = pr_is_column_free(iterate, j);
        /* The second key is negative, so it sorts after every magnitude, and rises with the
         * violation. */
        const double key =
            is_free && !sorts_by_violation ? fabs(iterate->theta[j]) : -1 / (violation + DBL_MIN);
        entries[count++] = (pr_sort_entry){key, j};
        free_count += is_free;
        stepper->factor.shift[j] = pr_get_scalar_penalty(iterate, j).l2;
    }
    pr_sort_descending(entries, count);
    const int64_t order = stepper->factor.cols.count + free_count;
    const int64_t capacity =
        iterate->penalty->has_l2 ? count : iterate->loss->rank_limit + 1 - order;
    const int64_t violator_count = pr_min(get_max_entering_count(order), pr_max(capacity, 1));
    stepper->entering_columns.count = 0;
    for (int64_t k = 0; k < pr_min(count, free_count + violator_count); k++)
        pr_append(&stepper->entering_columns, entries[k].index);
}

/* Outdated working weights cost the fraction of PR_NEWTON_DIGITS that the last iteration missed. */
static void update_stale_weights(pr_newton_stepper *stepper, const pr_outer_iteration *iteration)
{
    const pr_loss *loss = stepper->iterate->loss;
    const pr_index_list members = stepper->factor.cols;
    const double lost_iterations =
        iteration->gap_ratio > PR_SLOW_GAP_RATIO
            ? PR_NEWTON_DIGITS
            : pr_max_double(0, 1 + log10(iteration->gap_ratio) / PR_NEWTON_DIGITS);
    const double iteration_cost =
        2 * loss->ops.estimate_pass_cost(loss, stepper->iterate->working_set) +
        PR_LIKELIHOOD_ROW_COST * (double)loss->row_count;
    if (pr_add_regret(&stepper->weight_regret, lost_iterations * iteration_cost,
                      pr_estimate_update_cost(loss, members.count, members)) ||
        iteration->needs_current_hessian)
        pr_stepper_update_hessian(stepper);
}

/* An outdated L2 term costs PCG iterations. Refactorizing costs two copies and order^3 / 6. */
static penreg_status update_stale_shifts(pr_newton_stepper *stepper)
{
    pr_cholesky *factor = &stepper->factor;
    const double order = (double)factor->cols.count;
    const double cost = order * order * (2 + order / 6 / PR_BLAS3_SPEEDUP);
    const bool refactorizes = pr_add_regret(&stepper->l2_regret, stepper->last_l2_cost, cost);
    if (!refactorizes || order == 0) return PENREG_OK;
    for (int64_t k = 0; k < factor->cols.count; k++)
        factor->shift[factor->cols.data[k]] =
            pr_get_scalar_penalty(stepper->iterate, factor->cols.data[k]).l2;
    return pr_cholesky_refactorize(factor);
}

/* An emptied factor takes the free columns back before any other can force a pivot. */
static penreg_status restore_free_columns(pr_newton_stepper *stepper,
                                          const double *predicted_gradient)
{
    select_entering_columns(stepper, predicted_gradient, false);
    const pr_index_list entering = stepper->entering_columns;
    int64_t count = 0;
    while (count < entering.count && pr_is_column_free(stepper->iterate, entering.data[count]))
        count++;
    return pr_cholesky_add_columns(&stepper->factor, pr_slice_list(entering, 0, count), false);
}

/* A dependent column may replace one of the factor's, as in a simplex pivot. Its violation shows
 * that only after a step, once the factor's own columns are optimal. */
static penreg_status add_entering_columns(pr_newton_stepper *stepper,
                                          const pr_outer_iteration *iteration)
{
    const pr_iterate *iterate = stepper->iterate;
    bool force_pivot = !iteration->is_first && stepper->factor.cols.count > 0;
    select_entering_columns(stepper, iteration->predicted_gradient, force_pivot);
    if (force_pivot && stepper->entering_columns.count > 0) {
        const double violation = pr_get_column_violation(iterate, iteration->predicted_gradient,
                                                         stepper->entering_columns.data[0]);
        force_pivot = fabs(violation) >
                      pr_max_double(iterate->loss->gradient_error_bound,
                                    PR_PIVOT_VIOLATION_FRACTION * iteration->max_kkt_violation);
    }
    return pr_cholesky_add_columns(&stepper->factor, stepper->entering_columns, force_pivot);
}

penreg_status pr_take_newton_step(pr_newton_stepper *stepper, const pr_outer_iteration *iteration,
                                  double forcing_term)
{
    pr_iterate *iterate = stepper->iterate;
    pr_loss *loss = iterate->loss;
    if (!loss->is_quadratic) {
        update_stale_weights(stepper, iteration);
        forcing_term = pr_max_double(forcing_term, PR_LIKELIHOOD_NEWTON_FORCING_TERM);
    }
    PR_TRY(update_stale_shifts(stepper));
    loss->ops.update_column_curvature(loss, stepper->candidates);
    remove_inactive_columns(stepper);
    if (iteration->gap_ratio > PR_SLOW_GAP_RATIO && stepper->factor.cols.count == 0)
        PR_TRY(restore_free_columns(stepper, iteration->predicted_gradient));
    PR_TRY(add_entering_columns(stepper, iteration));
    PR_TRY(pr_newton_minimize(&stepper->newton, iteration->predicted_gradient, forcing_term));
    const double cost = (double)stepper->newton.product_count *
                        (pr_square((double)stepper->factor.cols.count) + PR_SOLVE_OVERHEAD);
    stepper->last_l2_cost = stepper->newton.is_exact ? 0 : PR_STALE_SOLVE_FRACTION * cost;
    iterate->iterations++;
    iterate->cost += cost;
    return PENREG_OK;
}
