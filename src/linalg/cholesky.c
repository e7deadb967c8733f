#include "linalg/cholesky.h"

#include "base/parallel_blas.h"
#include "base/tolerances.h"
#include "base/tuning.h"

/* Columns are removed in batches of up to MAX_SPIKE_COLUMNS. They are appended in blocks of the
 * current order over ORDER_PER_BLOCK_COLUMN, within the two limits. */
enum {
    MAX_SPIKE_COLUMNS = 16,
    MIN_BLOCK_SIZE = 16,
    MAX_BLOCK_SIZE = 96,
    ORDER_PER_BLOCK_COLUMN = 4
};
static const double CAPACITY_GROWTH = 1.75;

penreg_status pr_cholesky_init(pr_cholesky *factor, pr_arena *arena, pr_loss *loss, int64_t cols,
                               bool keeps_hessian)
{
    *factor = (pr_cholesky){.arena = arena,
                            .loss = loss,
                            .storage = pr_allocate_matrix(arena, 0, 0),
                            .cols = pr_allocate_list(arena, cols),
                            .is_member = PR_ALLOC_ZEROS(arena, bool, cols),
                            .shift = PR_ALLOC(arena, double, cols),
                            .is_dependent = PR_ALLOC(arena, bool, cols),
                            .min_pivot = PR_MIN_PIVOT,
                            .pivot_scale = loss->curvature,
                            .keeps_hessian = keeps_hessian,
                            .diagonal = PR_ALLOC(arena, double, cols)};
    return arena->status;
}

void pr_cholesky_clear(pr_cholesky *factor)
{
    for (int64_t k = 0; k < factor->cols.count; k++)
        factor->is_member[factor->cols.data[k]] = false;
    factor->cols.count = 0;
}

static pr_matrix_view get_block(const pr_cholesky *factor, int64_t first_row, int64_t rows,
                                int64_t first_column, int64_t cols)
{
    return pr_slice_rows(pr_slice_columns(factor->storage, first_column, cols), first_row, rows);
}

static pr_matrix_view get_triangle(const pr_cholesky *factor)
{
    return get_block(factor, 0, factor->cols.count, 0, factor->cols.count);
}

static penreg_status reserve_capacity(pr_cholesky *factor, int64_t order)
{
    if (order <= factor->storage.rows) return PENREG_OK;
    const int64_t min_capacity =
        pr_max(order, (int64_t)((double)factor->storage.rows * CAPACITY_GROWTH));
    /* An odd number of cache lines per column avoids conflict misses along a row. */
    const int64_t line_count = (min_capacity / PR_CACHE_LINE_DOUBLES + 2) | 1;
    const int64_t capacity = line_count * PR_CACHE_LINE_DOUBLES;
    const int64_t workspace_cols = pr_min(capacity, MAX_BLOCK_SIZE);
    const pr_matrix_view storage =
        pr_allocate_matrix(factor->arena, capacity, capacity + workspace_cols);
    PR_TRY(factor->arena->status);
    for (int64_t k = 0; k < factor->cols.count; k++) {
        const int64_t first_row = factor->keeps_hessian ? 0 : k;
        pr_copy(factor->cols.count - first_row, pr_get_column(factor->storage, k) + first_row,
                pr_get_column(storage, k) + first_row);
    }
    pr_arena_free(factor->arena, factor->storage.data);
    factor->storage = pr_slice_columns(storage, 0, capacity);
    factor->workspace = pr_slice_columns(storage, capacity, workspace_cols);
    return PENREG_OK;
}

/* Factor the trailing block from index `first`, which contains a Schur complement. A dependent
 * column is zeroed, so that it does not affect later ones. Returns whether any is dependent. */
static bool factorize_trailing_block(pr_cholesky *factor, int64_t first, bool force_pivot)
{
    const pr_kernels *kernels = factor->loss->exec->kernels;
    const int64_t order = factor->cols.count;
    bool has_dependent = false;
    for (int64_t k = first; k < order; k++) {
        const int64_t j = factor->cols.data[k];
        double *column = pr_get_column(factor->storage, k);
        const double min_pivot = factor->min_pivot * (factor->pivot_scale[j] + factor->shift[j]);
        const double pivot = column[k] + factor->shift[j];
        factor->is_dependent[k] = !(pivot > min_pivot) && !(force_pivot && k == first);
        if (factor->is_dependent[k]) {
            pr_fill(order - k, 0, column + k);
            has_dependent = true;
            continue;
        }
        column[k] = sqrt(pr_max_double(pivot, min_pivot));
        kernels->scale(order - k - 1, 1 / column[k], NULL, column + k + 1, 0, column + k + 1);
        for (int64_t later = k + 1; later < order; later++)
            kernels->axpy(order - later, -column[later], NULL, column + later,
                          pr_get_column(factor->storage, later) + later);
    }
    return has_dependent;
}

typedef struct substitution {
    pr_matrix_view l, x;
    int64_t chunk_count;
} substitution;

static penreg_status substitute_chunk(void *context, int64_t chunk, const pr_exec_context *exec)
{
    const substitution *system = context;
    const int64_t first = pr_get_chunk_start(system->x.cols, system->chunk_count, chunk);
    const int64_t end = pr_get_chunk_start(system->x.cols, system->chunk_count, chunk + 1);
    exec->kernels->solve_forward(system->l, pr_slice_columns(system->x, first, end - first));
    return PENREG_OK;
}

/* x = l^-1 x */
static void solve_forward_in_parallel(const pr_exec_context *exec, pr_matrix_view l,
                                      pr_matrix_view x)
{
    const double cost = (double)(x.cols * l.rows * l.rows) / 2 / PR_BLAS3_SPEEDUP;
    substitution system = {.l = l,
                           .x = x,
                           .chunk_count =
                               pr_min(pr_get_thread_count(exec, cost), pr_ceil_div(x.cols, 2))};
    (void)pr_run_tasks(exec, system.chunk_count, cost, substitute_chunk, &system);
}

/* New Hessian columns [b; c] append the rows [s', chol(c - s's)] to L, where s = L^-1 b. */
static void add_block(pr_cholesky *factor, pr_index_list cols, bool force_pivot)
{
    const int64_t old_order = factor->cols.count;
    const pr_matrix_view old_triangle = get_triangle(factor);
    for (int64_t k = 0; k < cols.count; k++) {
        pr_append(&factor->cols, cols.data[k]);
        factor->is_member[cols.data[k]] = true;
    }
    const int64_t order = factor->cols.count;
    const pr_matrix_view new_columns =
        pr_slice_rows(pr_slice_columns(factor->workspace, 0, cols.count), 0, order);
    factor->loss->ops.compute_hessian_block(factor->loss, factor->cols, cols, new_columns);
    const int64_t first_row = factor->keeps_hessian ? 0 : old_order;
    pr_copy_matrix(pr_slice_rows(new_columns, first_row, order - first_row),
                   get_block(factor, first_row, order - first_row, old_order, cols.count));
    for (int64_t k = 0; factor->keeps_hessian && k < cols.count; k++)
        factor->diagonal[cols.data[k]] = pr_get_column(new_columns, k)[old_order + k];
    if (old_order > 0) {
        const pr_matrix_view off_diagonal = pr_slice_rows(new_columns, 0, old_order);
        solve_forward_in_parallel(factor->loss->exec, old_triangle, off_diagonal);
        pr_syrk(-1, off_diagonal, PR_TRANSPOSE,
                get_block(factor, old_order, cols.count, old_order, cols.count));
        for (int64_t j = 0; j < old_order; j++)
            for (int64_t k = 0; k < cols.count; k++)
                pr_get_column(factor->storage, j)[old_order + k] =
                    pr_get_column(off_diagonal, k)[j];
    }
    if (factorize_trailing_block(factor, old_order, force_pivot)) {
        memset(factor->is_dependent, 0, (size_t)old_order);
        pr_cholesky_remove_columns(factor, factor->is_dependent);
    }
}

penreg_status pr_cholesky_add_columns(pr_cholesky *factor, pr_index_list cols, bool force_pivot)
{
    for (int64_t first = 0; first < cols.count;) {
        const int64_t old_order = factor->cols.count;
        const int64_t block_size =
            pr_min(pr_max(old_order / ORDER_PER_BLOCK_COLUMN, MIN_BLOCK_SIZE), MAX_BLOCK_SIZE);
        const int64_t end = pr_min(first + block_size, cols.count);
        PR_TRY(reserve_capacity(factor, old_order + end - first));
        add_block(factor, pr_slice_list(cols, first, end), force_pivot && first == 0);
        const double cost =
            factor->loss->ops.estimate_hessian_cost(factor->loss, factor->cols, end - first);
        PR_TRY(pr_report_progress(factor->loss->exec, 0,
                                  cost + (double)((end - first) * old_order * old_order) / 2 /
                                             PR_BLAS3_SPEEDUP));
        first = end;
    }
    return PENREG_OK;
}

double pr_estimate_update_cost(const pr_loss *loss, int64_t count, pr_index_list cols)
{
    const double fraction = (double)count / (double)pr_max(cols.count, 1);
    const double arithmetic = (double)count * pr_square((double)cols.count) / 2 / PR_BLAS3_SPEEDUP;
    return (loss->ops.estimate_hessian_cost(loss, cols, count) + arithmetic) * (1 - fraction / 2);
}

penreg_status pr_cholesky_append_row(pr_cholesky *factor, int64_t j, const double *row)
{
    const int64_t index = factor->cols.count;
    PR_TRY(reserve_capacity(factor, index + 1));
    for (int64_t k = 0; k <= index; k++)
        pr_get_column(factor->storage, k)[index] = row[k];
    pr_append(&factor->cols, j);
    factor->is_member[j] = true;
    return PENREG_OK;
}

bool pr_cholesky_proves_independent(const pr_cholesky *factor, pr_index_list cols)
{
    bool is_independent = true;
    for (int64_t k = 0; k < cols.count; k++)
        is_independent &= factor->is_member[cols.data[k]];
    for (int64_t k = 0; k < factor->cols.count; k++) {
        const int64_t j = factor->cols.data[k];
        is_independent &= pr_square(pr_get_column(factor->storage, k)[k]) >
                          PR_MIN_INDEPENDENT_PIVOT * factor->pivot_scale[j];
    }
    return is_independent;
}

penreg_status pr_cholesky_refactorize(pr_cholesky *factor)
{
    const pr_matrix_view matrix = get_triangle(factor);
    pr_symmetrize(matrix, PR_TRANSPOSE);
    for (int64_t k = 0; k < matrix.rows; k++)
        pr_get_column(matrix, k)[k] =
            factor->diagonal[factor->cols.data[k]] + factor->shift[factor->cols.data[k]];
    bool is_definite = false;
    PR_TRY(pr_compute_cholesky(matrix, &is_definite));
    for (int64_t k = 0; is_definite && k < matrix.rows; k++)
        is_definite = pr_square(pr_get_column(matrix, k)[k]) >
                      PR_MIN_PIVOT * factor->diagonal[factor->cols.data[k]];
    if (!is_definite) pr_cholesky_clear(factor);
    return PENREG_OK;
}

/* Ascending indices in the factor, terminated by its order. */
typedef struct leaving_indices {
    int64_t data[MAX_SPIKE_COLUMNS + 1];
    int count;
} leaving_indices;

/* Copy the remaining rows from first_row on to their new indices. removed_count leaving indices
 * precede first_row. */
static void compact_rows(const leaving_indices *leaving, int removed_count, int64_t first_row,
                         const double *source, double *destination)
{
    for (int k = removed_count; k <= leaving->count; k++) {
        if (destination - k != source)
            memmove(destination + first_row - k, source + first_row,
                    (size_t)(leaving->data[k] - first_row) * sizeof *destination);
        first_row = leaving->data[k] + 1;
    }
}

/* Deleting row k leaves column k as a spike, which Givens rotations eliminate against the later
 * columns. One pass over those columns eliminates all spikes of the batch. */
static void remove_batch(pr_cholesky *factor, const leaving_indices *leaving)
{
    const pr_kernels *kernels = factor->loss->exec->kernels;
    const int64_t order = factor->cols.count;
    const int64_t new_order = order - leaving->count;
    int removed_count = 0;
    for (int64_t old_index = 0; old_index < order; old_index++) {
        const double *source = pr_get_column(factor->storage, old_index);
        if (old_index == leaving->data[removed_count]) {
            factor->is_member[factor->cols.data[old_index]] = false;
            compact_rows(leaving, removed_count + 1, old_index + 1, source,
                         pr_get_column(factor->workspace, removed_count));
            removed_count++;
            continue;
        }
        const int64_t k = old_index - removed_count;
        double *column = pr_get_column(factor->storage, k);
        factor->cols.data[k] = factor->cols.data[old_index];
        compact_rows(leaving, factor->keeps_hessian ? 0 : removed_count,
                     factor->keeps_hessian ? 0 : old_index, source, column);
        for (int spike = 0; spike < removed_count; spike++) {
            double *spike_column = pr_get_column(factor->workspace, spike);
            if (spike_column[k] == 0) continue;
            const double inverse =
                1 / sqrt(column[k] * column[k] + spike_column[k] * spike_column[k]);
            kernels->rotate(new_order - k, column[k] * inverse, spike_column[k] * inverse,
                            column + k, spike_column + k);
        }
    }
    factor->cols.count = new_order;
}

void pr_cholesky_remove_columns(pr_cholesky *factor, const bool *is_leaving)
{
    /* Process the batches in descending order, so that the earlier indices stay valid. */
    for (int64_t end = factor->cols.count; end > 0;) {
        int64_t first = end;
        leaving_indices leaving = {.count = 0};
        for (int found_count = 0; first > 0 && found_count < MAX_SPIKE_COLUMNS;)
            found_count += is_leaving[--first];
        for (int64_t k = first; k < end; k++)
            if (is_leaving[k]) leaving.data[leaving.count++] = k;
        leaving.data[leaving.count] = factor->cols.count;
        if (leaving.count > 0) remove_batch(factor, &leaving);
        end = first;
    }
}

void pr_cholesky_solve(const pr_cholesky *factor, double *x)
{
    const pr_kernels *kernels = factor->loss->exec->kernels;
    kernels->solve_forward(get_triangle(factor), pr_make_view(x, factor->cols.count, 1));
    kernels->solve_backward(get_triangle(factor), x);
}

void pr_cholesky_multiply(const pr_cholesky *factor, double *x)
{
    pr_trmv(get_triangle(factor), PR_TRANSPOSE, x);
    pr_trmv(get_triangle(factor), PR_NO_TRANSPOSE, x);
}
