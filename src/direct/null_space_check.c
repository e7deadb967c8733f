#include "direct/null_space_check.h"

#include "base/tolerances.h"
#include "direct/back_transform.h"
#include "direct/standard_form_rows.h"
#include "linalg/truncated_svd.h"

/* A row block of the product has BLOCK_ENTRIES entries, but at least MIN_BLOCK_ROWS rows. */
enum { MIN_BLOCK_ROWS = 2048, BLOCK_ENTRIES = 1 << 20 };

static penreg_status multiply_left_vectors(pr_arena *arena, const pr_exec_context *exec,
                                           const pr_standard_form *form, pr_matrix_view vectors,
                                           double *sum_squares)
{
    const pr_matrix_view matvec_result =
        pr_allocate_matrix(arena, form->penalized.cols.count, vectors.cols);
    PR_TRY(arena->status);
    PR_TRY(pr_apply_transpose(form, exec, vectors, matvec_result));
    *sum_squares = exec->kernels->dot(matvec_result.rows * matvec_result.cols, matvec_result.data,
                                      matvec_result.data);
    return PENREG_OK;
}

/* The squared norm of the weighted, centered X times the coefficients. */
static penreg_status multiply_rows(pr_arena *arena, const pr_exec_context *exec,
                                   const pr_standard_form *form, pr_matrix_view coefficients,
                                   double *sum_squares)
{
    const pr_data *data = form->problem.data;
    const pr_index_view weighted_rows = data->row_weights.rows;
    const int64_t block_rows =
        pr_min(weighted_rows.count, pr_max(MIN_BLOCK_ROWS, BLOCK_ENTRIES / coefficients.cols));
    const pr_matrix_view matvec_result = pr_allocate_matrix(arena, block_rows, coefficients.cols);
    double *centers = PR_ALLOC(arena, double, data->x->cols);
    double *weights = PR_ALLOC(arena, double, block_rows);
    PR_TRY(arena->status);
    pr_get_centers(form, centers);
    *sum_squares = 0;
    for (int64_t first_row = 0; first_row < weighted_rows.count; first_row += block_rows) {
        const pr_index_view rows = pr_slice_indices(
            weighted_rows, first_row, pr_min(block_rows, weighted_rows.count - first_row));
        const pr_multiplication product = {.x = data->x,
                                           .rows = rows,
                                           .cols = pr_make_range(data->x->cols),
                                           .centers = centers,
                                           .b = coefficients,
                                           .out = pr_slice_rows(matvec_result, 0, rows.count)};
        PR_TRY(pr_multiply(&product, exec));
        for (int64_t i = 0; i < rows.count; i++)
            weights[i] = pr_get_weight(data->row_weights.weights, pr_get_index(rows, i));
        for (int64_t k = 0; k < matvec_result.cols; k++)
            *sum_squares +=
                exec->kernels->compute_sums(rows.count, weights, pr_get_column(matvec_result, k), 0)
                    .sum_squares;
    }
    return PENREG_OK;
}

static penreg_status multiply_right_vectors(pr_arena *arena, const pr_exec_context *exec,
                                            const pr_standard_form *form, pr_matrix_view vectors,
                                            double *sum_squares)
{
    const pr_matrix_view coefficients =
        pr_allocate_matrix(arena, form->problem.data->x->cols, vectors.cols);
    PR_TRY(arena->status);
    PR_TRY(pr_from_standard_form(form, exec, vectors, coefficients));
    return multiply_rows(arena, exec, form, coefficients, sum_squares);
}

static penreg_status multiply_unpenalized_vectors(pr_arena *arena, const pr_exec_context *exec,
                                                  const pr_standard_form *form,
                                                  pr_matrix_view vectors, double *sum_squares)
{
    const pr_scaled_columns *columns = &form->unpenalized.columns;
    const pr_matrix_view coefficients =
        pr_allocate_zero_matrix(arena, form->problem.data->x->cols, vectors.cols);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < vectors.cols; k++)
        for (int64_t i = 0; i < vectors.rows; i++)
            pr_get_column(coefficients, k)[columns->cols.data[i]] =
                columns->factor[i] * pr_get_column(vectors, k)[i];
    return multiply_rows(arena, exec, form, coefficients, sum_squares);
}

/* Sets *sum_squares to the squared Frobenius norm of the image of `vectors`. */
typedef penreg_status multiply_function(pr_arena *arena, const pr_exec_context *exec,
                                        const pr_standard_form *form, pr_matrix_view vectors,
                                        double *sum_squares);

static penreg_status check_vectors(multiply_function *multiply, const pr_standard_form *form,
                                   const pr_exec_context *exec, pr_matrix_view vectors,
                                   int64_t cols, double matrix_norm, bool *is_null)
{
    *is_null = false;
    if (!form->problem.data) return PENREG_OK;
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    pr_arena arena = {0};
    double sum_squares = 0;
    PR_TRY(pr_destroy_and_return(&arena,
                                 multiply(&arena, &silent_context, form, vectors, &sum_squares)));
    const double resolution = PR_NULL_RESIDUAL_FACTOR * pr_get_svd_resolution(form->rows, cols);
    *is_null = sum_squares <= (double)vectors.cols * resolution * resolution * matrix_norm;
    return PENREG_OK;
}

penreg_status pr_check_null_space(const pr_standard_form *form, const pr_exec_context *exec,
                                  pr_matrix_view vectors, double matrix_norm, bool *is_null)
{
    return check_vectors(form->problem.method == PR_BY_KERNEL ? multiply_left_vectors
                                                              : multiply_right_vectors,
                         form, exec, vectors, form->penalized.cols.count, matrix_norm, is_null);
}

penreg_status pr_check_unpenalized_null_space(const pr_standard_form *form,
                                              const pr_exec_context *exec, pr_matrix_view vectors,
                                              double matrix_norm, bool *is_null)
{
    return check_vectors(multiply_unpenalized_vectors, form, exec, vectors, vectors.rows,
                         matrix_norm, is_null);
}
