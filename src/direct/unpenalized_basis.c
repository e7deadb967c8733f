#include "direct/unpenalized_basis.h"

#include "base/index_list.h"
#include "linalg/min_norm.h"

penreg_status pr_set_unpenalized_basis(pr_arena *arena, const pr_exec_context *exec,
                                       pr_standard_form *form, pr_matrix_view vectors,
                                       const double *singular_values)
{
    pr_unpenalized_block *unpenalized = &form->unpenalized;
    unpenalized->rank = vectors.cols;
    unpenalized->basis = pr_allocate_matrix(arena, vectors.rows, unpenalized->rank);
    unpenalized->projected_rhs = pr_allocate_matrix(arena, unpenalized->rank, form->targets);
    unpenalized->solution = pr_allocate_matrix(arena, vectors.rows, form->targets);
    unpenalized->coupling =
        pr_allocate_matrix(arena, unpenalized->rank, form->penalized.cols.count);
    double *norm = PR_ALLOC(arena, double, vectors.rows);
    PR_TRY(arena->status);
    pr_gather(form->problem.penalty.norm, unpenalized->columns.cols, norm);
    pr_matrix_view min_norm_basis;
    PR_TRY(pr_compute_min_norm_basis(arena, exec, vectors, norm, &min_norm_basis));
    for (int64_t k = 0; k < unpenalized->rank; k++)
        exec->kernels->scale(vectors.rows, 1 / singular_values[k], unpenalized->columns.factor,
                             pr_get_column(min_norm_basis, k), 0,
                             pr_get_column(unpenalized->basis, k));
    return PENREG_OK;
}
