#include "solver/iterate.h"

penreg_status pr_iterate_init(pr_iterate *iterate, pr_arena *arena, pr_loss *loss,
                              const pr_penalty *penalty, double l2_unit)
{
    const int64_t cols = penalty->cols;
    *iterate =
        (pr_iterate){.arena = arena,
                     .loss = loss,
                     .penalty = penalty,
                     .strength = {.l2_unit = l2_unit},
                     .phase = PR_MOVED,
                     .theta = PR_ALLOC_ZEROS(arena, double, cols),
                     .accepted_theta = PR_ALLOC_ZEROS(arena, double, cols),
                     .neg_gradient = PR_ALLOC(arena, double, cols),
                     .is_working = PR_ALLOC_ZEROS(arena, bool, cols),
                     .working_set = pr_allocate_list(arena, cols),
                     .support = pr_allocate_list(arena, cols),
                     .workspace = {PR_ALLOC(arena, double, cols), PR_ALLOC(arena, int32_t, cols),
                                   PR_ALLOC(arena, pr_sort_entry, cols)},
                     .packed_values = PR_ALLOC(arena, double, cols)};
    PR_TRY(arena->status);
    for (int64_t k = 0; penalty->has_bounds && k < penalty->used.count; k++) {
        const int64_t j = penalty->used.data[k];
        iterate->theta[j] = pr_clamp(0, penalty->lower[j], penalty->upper[j]);
    }
    return PENREG_OK;
}

void pr_rebuild_working_set(pr_iterate *iterate)
{
    pr_list_set_flags(iterate->is_working, iterate->penalty->cols, &iterate->working_set);
}

penreg_status pr_update_gradient(pr_iterate *iterate, pr_index_list cols)
{
    assert(pr_is_residual_current(iterate));
    pr_loss *loss = iterate->loss;
    PR_TRY(loss->ops.load_columns(loss, cols));
    loss->ops.compute_neg_gradient(loss, cols, iterate->packed_values);
    pr_scatter(iterate->packed_values, cols, iterate->neg_gradient);
    iterate->cost += loss->ops.estimate_pass_cost(loss, cols);
    return PENREG_OK;
}

static double evaluate_penalty(const pr_iterate *iterate, const double *theta)
{
    const pr_penalty *penalty = iterate->penalty;
    return penalty->ops->evaluate(penalty, iterate->strength, pr_get_optimized_set(iterate), theta);
}

double pr_compute_objective(const pr_iterate *iterate)
{
    assert(iterate->phase == PR_ACCEPTED || iterate->phase == PR_EVALUATED);
    return iterate->loss->value + evaluate_penalty(iterate, iterate->theta);
}

void pr_evaluate_iterate(pr_iterate *iterate)
{
    int64_t count = 0;
    for (int64_t k = 0; k < iterate->working_set.count; k++) {
        const int32_t j = iterate->working_set.data[k];
        iterate->support.data[count] = j;
        iterate->packed_values[count] = iterate->theta[j];
        count += iterate->theta[j] != 0;
    }
    iterate->support.count = count;
    iterate->loss->ops.evaluate(iterate->loss, iterate->support, iterate->packed_values);
    iterate->phase = PR_EVALUATED;
}

void pr_backtrack(pr_iterate *iterate, double fraction)
{
    const pr_index_list cols = pr_get_optimized_set(iterate);
    for (int64_t k = 0; k < cols.count; k++) {
        const double accepted = iterate->accepted_theta[cols.data[k]];
        double *theta = &iterate->theta[cols.data[k]];
        *theta = fraction > 0 ? accepted + fraction * (*theta - accepted) : accepted;
    }
    iterate->phase = PR_MOVED;
}

bool pr_search_line(pr_iterate *iterate, double slack)
{
    assert(iterate->phase != PR_EVALUATED); /* loss->value must be that of the accepted point. */
    const pr_loss *loss = iterate->loss;
    const double accepted = loss->value + evaluate_penalty(iterate, iterate->accepted_theta);
    const double limit = accepted * (1 + PR_OBJECTIVE_RESOLUTION) +
                         PR_LINE_SEARCH_ERROR_FACTOR * loss->value_error_bound + slack;
    for (int halvings = 0;; halvings++) {
        pr_evaluate_iterate(iterate);
        /* Without the error bound, the rounding of huge coefficients could pass for a decrease. */
        const double upper_bound = pr_compute_objective(iterate) + loss->value_error_bound;
        if (upper_bound <= limit || halvings > PR_MAX_HALVINGS) return halvings > 0;
        pr_backtrack(iterate, halvings < PR_MAX_HALVINGS ? 0.5 : 0);
    }
}

penreg_status pr_accept_iterate(pr_iterate *iterate)
{
    assert(iterate->phase == PR_EVALUATED);
    iterate->loss->ops.accept_point(iterate->loss);
    for (int64_t k = 0; k < iterate->working_set.count; k++) {
        const int64_t j = iterate->working_set.data[k];
        iterate->accepted_theta[j] = iterate->theta[j];
    }
    iterate->phase = PR_ACCEPTED;
    return pr_update_gradient(iterate, iterate->working_set);
}

penreg_status pr_get_basis(pr_iterate *iterate, pr_basis **out)
{
    if (!iterate->basis)
        PR_TRY(pr_basis_create(iterate->arena, iterate->loss, iterate->penalty->cols,
                               &iterate->basis));
    *out = iterate->basis;
    return PENREG_OK;
}

double pr_estimate_selection_cost(const pr_iterate *iterate, pr_index_list cols)
{
    return pr_estimate_basis_cost(iterate->basis, iterate->loss, cols);
}
