#include "solver/degeneracy.h"

#include "linalg/min_norm.h"
#include "linalg/ratio_test.h"
#include "solver/projected_cg.h"
#include "solver/tuning.h"

/* An unpenalized column at a bound counts as free unless the bound is strictly active. */
static bool is_free(const pr_iterate *iterate, int64_t j)
{
    const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
    const double theta = iterate->theta[j];
    if (pr_is_free(term, theta)) return true;
    return pr_is_unpenalized(term) && term.lower < term.upper &&
           (fabs(iterate->neg_gradient[j]) <= iterate->loss->gradient_error_bound ||
            pr_compute_kkt_violation(term, theta, iterate->neg_gradient[j]) != 0);
}

static pr_index_list list_free_columns(const pr_iterate *iterate, pr_index_list cols)
{
    pr_index_list free_set = {iterate->workspace.indices, 0};
    for (int64_t k = 0; k < cols.count; k++)
        if (is_free(iterate, cols.data[k])) pr_append(&free_set, cols.data[k]);
    return free_set;
}

/* Each dependent column is Z_B c for the basis B, so the fit depends only on K'theta, K = [I C]'.
 * Gives orthonormal columns that span K, in coordinates that are divided by `unit`. */
static penreg_status compute_row_space(pr_arena *arena, pr_basis *basis, const double *unit,
                                       pr_matrix_view *out)
{
    const int64_t rank = basis->factor.cols.count;
    const int64_t count = rank + basis->dependent.count;
    const pr_matrix_view spanning = pr_allocate_zero_matrix(arena, count, rank);
    const pr_matrix_view right = pr_allocate_matrix(arena, rank, rank);
    double *values = PR_ALLOC(arena, double, rank);
    *out = pr_allocate_matrix(arena, count, rank);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < rank; k++)
        pr_get_column(spanning, k)[k] = 1;
    for (int64_t i = rank; i < count; i++) {
        PR_TRY(pr_basis_deflate(basis, basis->dependent.data[i - rank], 0));
        for (int64_t k = 0; k < rank; k++)
            pr_get_column(spanning, k)[i] = -basis->deflation.direction[k] * unit[i] / unit[k];
    }
    return pr_compute_svd(spanning, *out, values, right);
}

/* Reorders the free set, and gives the solution of minimum norm in the new order. */
static penreg_status solve_min_norm(pr_arena *arena, const pr_iterate *iterate, pr_basis *basis,
                                    pr_index_list *free_set, double *theta)
{
    const pr_exec_context *exec = iterate->loss->exec;
    const pr_index_list lists[] = {basis->factor.cols, basis->dependent};
    const int64_t count = free_set->count;
    double *unit = PR_ALLOC(arena, double, count);
    double *norm = PR_ALLOC(arena, double, count);
    const pr_matrix_view projection = pr_allocate_matrix(arena, lists[0].count, 1);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < count; k++) {
        const int32_t j = k < lists[0].count ? lists[0].data[k] : lists[1].data[k - lists[0].count];
        free_set->data[k] = j;
        unit[k] = 1 / sqrt(iterate->loss->curvature[j]);
        norm[k] = iterate->penalty->norm[j] * unit[k];
        theta[k] = iterate->theta[j] / unit[k];
    }
    pr_matrix_view row_space;
    pr_matrix_view min_norm_basis;
    PR_TRY(compute_row_space(arena, basis, unit, &row_space));
    PR_TRY(pr_compute_min_norm_basis(arena, exec, row_space, norm, &min_norm_basis));
    pr_gemm(1, row_space, PR_TRANSPOSE, pr_make_view(theta, count, 1), PR_NO_TRANSPOSE, 0,
            projection);
    pr_gemm(1, min_norm_basis, PR_NO_TRANSPOSE, projection, PR_NO_TRANSPOSE, 0,
            pr_make_view(theta, count, 1));
    exec->kernels->scale(count, 1, unit, theta, 0, theta);
    return PENREG_OK;
}

/* Move theta toward the target, as far as the bounds allow. */
static void move_within_bounds(pr_iterate *iterate, pr_index_list cols, const double *target)
{
    double fraction = 1;
    for (int64_t k = 0; k < cols.count; k++) {
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, cols.data[k]);
        const double from = iterate->theta[cols.data[k]];
        fraction = pr_min_double(fraction,
                                 pr_get_crossing(from, target[k] - from, term.lower, term.upper));
    }
    for (int64_t k = 0; k < cols.count; k++) {
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, cols.data[k]);
        double *theta = &iterate->theta[cols.data[k]];
        *theta = pr_clamp(*theta + fraction * (target[k] - *theta), term.lower, term.upper);
    }
}

penreg_status pr_move_to_min_norm(pr_iterate *iterate, bool *has_moved)
{
    pr_index_list free_set =
        list_free_columns(iterate, iterate->strength.lambda == 0 ? iterate->working_set
                                                                 : iterate->penalty->unpenalized);
    double *target = iterate->workspace.values;
    *has_moved = false;
    if (free_set.count <= 1) return PENREG_OK;
    iterate->loss->ops.update_column_curvature(iterate->loss, free_set);
    if (free_set.count > PR_MAX_PROJECTED_COLUMNS) {
        pr_gather(iterate->theta, free_set, target);
        PR_TRY(pr_solve_min_norm_cg(iterate, free_set, target));
    } else {
        pr_basis *basis = NULL;
        PR_TRY(pr_get_basis(iterate, &basis));
        PR_TRY(pr_basis_select(basis, free_set, NULL));
        if (basis->dependent.count == 0 || basis->factor.cols.count == 0) return PENREG_OK;
        pr_arena arena = {0};
        PR_TRY(pr_destroy_and_return(&arena,
                                     solve_min_norm(&arena, iterate, basis, &free_set, target)));
    }
    move_within_bounds(iterate, free_set, target);
    iterate->phase = PR_MOVED;
    *has_moved = true;
    return PENREG_OK;
}

penreg_status pr_compute_rank(pr_iterate *iterate, const pr_cholesky *step_factor, double max_cost,
                              bool *has_rank, int64_t *rank)
{
    const pr_index_list free_set = list_free_columns(iterate, iterate->working_set);
    *has_rank = true;
    *rank = pr_min(free_set.count, iterate->loss->rank_limit);
    if (free_set.count <= 1 || pr_cholesky_proves_independent(step_factor, free_set))
        return PENREG_OK;
    /* At lambda = 0, pr_move_to_min_norm() has already selected the basis. */
    const bool is_selected =
        iterate->strength.lambda == 0 && free_set.count <= PR_MAX_PROJECTED_COLUMNS;
    *has_rank = is_selected || pr_estimate_selection_cost(iterate, free_set) <= max_cost;
    if (!*has_rank) return PENREG_OK;
    pr_basis *basis = NULL;
    iterate->loss->ops.update_column_curvature(iterate->loss, free_set);
    PR_TRY(pr_get_basis(iterate, &basis));
    PR_TRY(pr_basis_select(basis, free_set, NULL));
    *rank = pr_min(basis->factor.cols.count, iterate->loss->rank_limit);
    return PENREG_OK;
}
