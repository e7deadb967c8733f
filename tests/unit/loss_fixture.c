#include "loss_fixture.h"

#include "loss/residual_loss.h"
#include "matrix/dense_matrix.h"

static void standardize_column(problem p, int64_t j, real *z)
{
    const double *x = get_column(p, j).data;
    const real weight_sum = sum_weights(p);
    real mean = 0;
    real variance = 0;
    for (int64_t i = 0; i < p.rows; i++)
        mean += get_or_default(p.weights, i, 1) / weight_sum * x[i];
    for (int64_t i = 0; i < p.rows; i++)
        variance += get_or_default(p.weights, i, 1) / weight_sum * (x[i] - mean) * (x[i] - mean);
    for (int64_t i = 0; i < p.rows; i++)
        z[i] = (x[i] - mean) / sqrtl(variance);
}

static const pr_data *create_internal_data(pr_arena *arena, problem p)
{
    pr_matrix *x = alloc_scoped(1, sizeof *x);
    pr_data *data = alloc_scoped(1, sizeof *data);
    *x = pr_make_matrix_from_view(pr_make_view(p.x.data, p.rows, p.cols));
    *data = (pr_data){.x = x, .y = p.y.data, .targets = 1};
    assert_ok(pr_init_row_weights(arena, p.weights.data, p.rows, &data->row_weights));
    return data;
}

loss_fixture create_loss_fixture(problem p, int thread_count, int kernel_level)
{
    pr_arena *arena = create_arena();
    const pr_exec_context *exec = create_exec_context(thread_count, kernel_level);
    pr_scales *scales = alloc_scoped(1, sizeof *scales);
    pr_quantized_matrix *quantized = alloc_scoped(1, sizeof *quantized);
    const pr_target target = {.data = create_internal_data(arena, p),
                              .scales = scales,
                              .has_intercept = true,
                              .family = pr_get_family(PENREG_GAUSSIAN)};
    const pr_index_list cols = to_index_list(make_range(0, p.cols));
    pr_loss *loss = NULL;
    assert_ok(pr_compute_column_stats(arena, target.data, exec, true, scales, quantized));
    assert_ok(pr_create_least_squares_loss(arena, exec, &target, &loss));
    assert_ok(loss->ops.load_columns(loss, cols));
    loss->ops.update_column_curvature(loss, cols);

    real *z = alloc_scoped(p.x.length, sizeof *z);
    for (int64_t j = 0; j < p.cols; j++)
        standardize_column(p, j, z + j * p.rows);
    return (loss_fixture){p, loss, scales, quantized, z};
}

double compute_hessian_entry(const loss_fixture *fixture, int64_t j, int64_t k)
{
    const int64_t n = fixture->p.rows;
    real sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += get_or_default(fixture->p.weights, i, 1) * fixture->z[j * n + i] *
               fixture->z[k * n + i];
    return (double)sum;
}

double compute_neg_gradient(const loss_fixture *fixture, int64_t j, vector residual)
{
    real sum = 0;
    for (int64_t i = 0; i < residual.length; i++)
        sum += fixture->z[j * residual.length + i] * residual.data[i];
    return (double)sum;
}
