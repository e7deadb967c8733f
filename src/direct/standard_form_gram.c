#include "direct/standard_form_gram.h"

#include "base/parallel_blas.h"
#include "base/tolerances.h"
#include "direct/null_space_check.h"
#include "direct/unpenalized_basis.h"

/* The Gram matrix has columns of unit variance, so its entries are multiplied by factor * scale. */
static double get_gram_factor(const pr_standard_form *form, const pr_scaled_columns *columns,
                              int64_t k)
{
    return columns->factor[k] * form->problem.scales->scale[columns->cols.data[k]];
}

/* The inner products of the columns `left` with the columns `right`, or with the targets if
 * `right` is NULL. */
static pr_matrix_view gather_products(pr_arena *arena, const pr_standard_form *form,
                                      const pr_scaled_columns *left, const pr_scaled_columns *right)
{
    const pr_gram *gram = form->problem.gram;
    const pr_matrix_view out =
        pr_allocate_matrix(arena, left->cols.count, right ? right->cols.count : form->targets);
    for (int64_t k = 0; out.data && k < out.cols; k++) {
        const double *source =
            right ? gram->columns[right->cols.data[k]] : pr_get_column(gram->null_neg_gradient, k);
        const double factor = right ? get_gram_factor(form, right, k) : 1;
        for (int64_t i = 0; i < out.rows; i++)
            pr_get_column(out, k)[i] =
                source[left->cols.data[i]] * get_gram_factor(form, left, i) * factor;
    }
    return out;
}

/* The rounding error of the eigenvalues, which are ascending. */
static double get_gram_error(const double *eigenvalues, int64_t order)
{
    return sqrt((double)order) * DBL_EPSILON * eigenvalues[order - 1];
}

static int64_t count_null_eigenvalues(const double *eigenvalues, int64_t order)
{
    const double threshold = PR_NULL_EIGENVALUE_FACTOR * get_gram_error(eigenvalues, order);
    int64_t count = 0;
    while (count < order && eigenvalues[count] <= threshold)
        count++;
    return count;
}

/* Bound the excess RSS that the rounding error of the Gram matrix causes. A null vector on which y
 * has a significant projection is a real direction that the Gram matrix cannot resolve, and that
 * may explain all of y. */
static double bound_projection_error(const double *eigenvalues, int64_t null_count, int64_t order,
                                     const double *projection, double weight,
                                     double total_sum_squares)
{
    const double gram_error = get_gram_error(eigenvalues, order);
    double solution_squared_norm = 0;
    for (int64_t k = null_count; k < order; k++)
        solution_squared_norm += pr_square(projection[k] / eigenvalues[k]);
    const double projection_error =
        PR_GRAM_ERROR_FACTOR * (gram_error * sqrt(solution_squared_norm) +
                                sqrt(DBL_EPSILON * gram_error) * sqrt(total_sum_squares));
    for (int64_t k = 0; k < null_count; k++)
        if (fabs(projection[k]) > projection_error ||
            weight * solution_squared_norm > PR_MAX_CANCELLATION * total_sum_squares)
            return total_sum_squares;
    return gram_error * (gram_error / eigenvalues[null_count]) * solution_squared_norm;
}

static penreg_status eliminate_unpenalized(pr_arena *arena, const pr_exec_context *exec,
                                           pr_standard_form *form)
{
    pr_unpenalized_block *unpenalized = &form->unpenalized;
    const int64_t order = unpenalized->columns.cols.count;
    const pr_matrix_view vectors =
        gather_products(arena, form, &unpenalized->columns, &unpenalized->columns);
    const pr_matrix_view penalized_products =
        gather_products(arena, form, &unpenalized->columns, &form->penalized);
    const pr_matrix_view target_products =
        gather_products(arena, form, &unpenalized->columns, NULL);
    const pr_matrix_view projection = pr_allocate_matrix(arena, order, form->targets);
    double *values = PR_ALLOC(arena, double, order);
    PR_TRY(arena->status);
    PR_TRY(pr_check_order(order));
    PR_TRY(pr_compute_eigenvectors(vectors, values));
    const int64_t null_count = count_null_eigenvalues(values, order);
    unpenalized->condition = values[order - 1] / values[null_count];
    pr_parallel_gemm(exec, 1, vectors, PR_TRANSPOSE, target_products, 0, projection);
    /* From moments alone, only the projections of y can reveal a false null vector. */
    bool is_null = true;
    if (null_count > 0 && form->problem.data)
        PR_TRY(pr_check_unpenalized_null_space(form, exec, pr_slice_columns(vectors, 0, null_count),
                                               values[order - 1], &is_null));
    for (int64_t t = 0; t < form->targets; t++)
        unpenalized->error_bound[t] =
            is_null
                ? bound_projection_error(values, null_count, order, pr_get_column(projection, t),
                                         form->weight, form->total_sum_squares[t])
                : form->total_sum_squares[t];

    const pr_matrix_view range_vectors = pr_slice_columns(vectors, null_count, order - null_count);
    double *singular_values = values + null_count;
    for (int64_t k = 0; k < range_vectors.cols; k++)
        singular_values[k] = sqrt(singular_values[k]);
    PR_TRY(pr_set_unpenalized_basis(arena, exec, form, range_vectors, singular_values));
    for (int64_t k = 0; k < range_vectors.cols; k++)
        exec->kernels->scale(order, 1 / singular_values[k], NULL, pr_get_column(range_vectors, k),
                             0, pr_get_column(range_vectors, k));
    pr_parallel_gemm(exec, 1, range_vectors, PR_TRANSPOSE, penalized_products, 0,
                     unpenalized->coupling);
    pr_parallel_gemm(exec, 1, range_vectors, PR_TRANSPOSE, target_products, 0,
                     unpenalized->projected_rhs);
    pr_parallel_gemm(exec, 1, unpenalized->basis, PR_NO_TRANSPOSE, unpenalized->projected_rhs, 0,
                     unpenalized->solution);
    pr_syrk(-1, unpenalized->coupling, PR_TRANSPOSE, form->matrix);
    pr_parallel_gemm(exec, -1, unpenalized->coupling, PR_TRANSPOSE, unpenalized->projected_rhs, 1,
                     form->rhs);
    for (int64_t t = 0; t < form->targets; t++)
        form->sum_squares[t] -=
            exec->kernels->dot(unpenalized->rank, pr_get_column(unpenalized->projected_rhs, t),
                               pr_get_column(unpenalized->projected_rhs, t));
    return PENREG_OK;
}

penreg_status pr_standardize_gram(pr_arena *arena, const pr_exec_context *exec,
                                  pr_standard_form *form)
{
    for (int64_t t = 0; t < form->targets; t++) {
        const pr_column_stats y = form->problem.gram->y[t];
        form->center[t] = y.mean.high;
        form->total_sum_squares[t] = form->sum_squares[t] = y.sum_squares;
    }
    form->matrix = gather_products(arena, form, &form->penalized, &form->penalized);
    form->rhs = gather_products(arena, form, &form->penalized, NULL);
    PR_TRY(arena->status);
    return form->unpenalized.columns.cols.count > 0 ? eliminate_unpenalized(arena, exec, form)
                                                    : PENREG_OK;
}
