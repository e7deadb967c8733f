#include "solver/subproblem_state.h"

penreg_status pr_subproblem_init(pr_subproblem *subproblem, pr_arena *arena, pr_iterate *iterate)
{
    const int64_t cols = iterate->penalty->cols;
    *subproblem = (pr_subproblem){.iterate = iterate,
                                  .loss = iterate->loss,
                                  .free_set = pr_allocate_list(arena, cols),
                                  .error = PR_ALLOC(arena, pr_gradient_error, cols),
                                  .tolerance = PR_ALLOC(arena, double, cols),
                                  .sign = PR_ALLOC(arena, double, cols),
                                  .shift = PR_ALLOC(arena, double, cols),
                                  .direction = PR_ALLOC(arena, double, cols),
                                  .workspace = PR_ALLOC(arena, double, cols),
                                  .is_leaving = PR_ALLOC(arena, bool, cols)};
    return arena->status;
}

/* The errors follow from the initial residual, whose rounding errors stay in every later one. */
void pr_prepare_subproblem(pr_subproblem *subproblem)
{
    const pr_iterate *iterate = subproblem->iterate;
    pr_loss *loss = subproblem->loss;
    const pr_index_list cols = subproblem->cols = pr_get_optimized_set(iterate);
    loss->ops.update_column_curvature(loss, cols);
    loss->ops.bound_gradient_errors(loss, cols, subproblem->error);
    subproblem->free_set.count = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
        const double theta = iterate->theta[j];
        const double penalty_error = PR_ROUNDING_ERROR * (term.l1 + term.l2 * fabs(theta));
        subproblem->error[j].product += penalty_error;
        subproblem->error[j].data += penalty_error;
        subproblem->tolerance[j] = subproblem->error[j].product;
        subproblem->sign[j] = theta;
        subproblem->shift[j] = term.l2;
        if (pr_is_free(term, theta)) pr_append(&subproblem->free_set, j);
    }
}

penreg_status pr_update_subproblem_gradient(pr_subproblem *subproblem)
{
    pr_loss *loss = subproblem->loss;
    loss->ops.center_residual(loss);
    PR_TRY(pr_update_gradient(subproblem->iterate, subproblem->cols));
    return pr_report_progress(loss->exec, 0,
                              2 * loss->ops.estimate_pass_cost(loss, subproblem->cols));
}
