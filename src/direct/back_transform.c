#include "direct/back_transform.h"

#include "base/parallel_blas.h"
#include "direct/standard_form_rows.h"

/* out += the coefficients that give Q projected_rhs */
static void add_unpenalized_fit(const pr_standard_form *form, const double *projected_rhs,
                                double *out)
{
    const pr_unpenalized_block *unpenalized = &form->unpenalized;
    for (int64_t k = 0; k < unpenalized->rank; k++)
        for (int64_t i = 0; projected_rhs[k] != 0 && i < unpenalized->basis.rows; i++)
            out[unpenalized->columns.cols.data[i]] +=
                pr_get_column(unpenalized->basis, k)[i] * projected_rhs[k];
}

void pr_get_centers(const pr_standard_form *form, double *out)
{
    for (int64_t j = 0; j < form->problem.penalty.cols; j++)
        out[j] = form->problem.scales->center[j].high;
}

/* Scale u, which is in the leading entries of `column`, and scatter it to the indices of the
 * penalized columns. The descending order makes this safe in place. */
static void scatter_solution(const pr_standard_form *form, const pr_exec_context *exec,
                             int64_t cols, double *column)
{
    const pr_index_list penalized = form->penalized.cols;
    exec->kernels->scale(penalized.count, 1, form->penalized.factor, column, 0, column);
    for (int64_t j = cols - 1, k = penalized.count - 1; j > k; j--)
        column[j] = k >= 0 && penalized.data[k] == j ? column[k--] : 0;
}

penreg_status pr_from_standard_form(const pr_standard_form *form, const pr_exec_context *exec,
                                    pr_matrix_view solutions, pr_matrix_view out)
{
    const pr_matrix_view u = pr_slice_rows(out, 0, form->penalized.cols.count);
    if (form->problem.method == PR_BY_KERNEL)
        PR_TRY(pr_apply_transpose(form, exec, solutions, u));
    else
        pr_copy_matrix(solutions, u);
    pr_arena arena = {0};
    const pr_matrix_view offsets = pr_allocate_matrix(&arena, form->unpenalized.rank, out.cols);
    PR_TRY(arena.status);
    if (form->unpenalized.rank > 0)
        pr_parallel_gemm(exec, -1, form->unpenalized.coupling, PR_NO_TRANSPOSE, u, 0, offsets);
    for (int64_t k = 0; k < out.cols; k++) {
        scatter_solution(form, exec, out.rows, pr_get_column(out, k));
        add_unpenalized_fit(form, pr_get_column(offsets, k), pr_get_column(out, k));
    }
    return pr_destroy_and_return(&arena, PENREG_OK);
}
