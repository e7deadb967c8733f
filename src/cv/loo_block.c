#include "cv/loo_block.h"

#include <assert.h>

/* 1 - h must exceed the worst-case bound on its rounding error by this factor. */
static const double MIN_COMPLEMENT_OVER_ERROR = 1e4;
/* Entries of U have absolute errors near epsilon. Where their squares add up to less than this,
 * they have lost half of their digits. */
static const double MIN_COMPLEMENT = 1e-8;
/* The smaller factor that applies to the sum over U alone, where q_i is exactly zero. */
static const double MIN_SUM_OVER_ERROR = 16;

pr_loo_block pr_loo_allocate_block(pr_arena *arena, const pr_loo_problem *loo, int64_t capacity,
                                   const pr_exec_context *exec)
{
    const int64_t rank = loo->spectrum->rank;
    return (pr_loo_block){
        .exec = exec,
        .vectors = pr_allocate_matrix(arena, capacity, loo->unpenalized_rank + rank),
        .squared_vectors = pr_allocate_matrix(arena, capacity, rank),
        .orthogonal_residuals = pr_allocate_matrix(arena, capacity, loo->data->targets),
        .leverage_complements = PR_ALLOC(arena, double, capacity),
        .weights = PR_ALLOC(arena, double, capacity),
        .sqrt_weights = PR_ALLOC(arena, double, capacity),
        .shifts = PR_ALLOC(arena, double, loo->max_length),
        .filters = pr_allocate_matrix(arena, rank, loo->max_length),
        .inverse_divisors = pr_allocate_matrix(arena, capacity, loo->max_length),
        .residuals = pr_allocate_matrix(arena, capacity, loo->max_length),
        .workspace = pr_allocate_matrix(arena, rank + capacity, loo->max_length)};
}

static pr_matrix_view trim_to_block(const pr_loo_block *block, pr_matrix_view a)
{
    return pr_slice_rows(a, 0, block->rows.count);
}

static penreg_status read_vectors(const pr_loo_problem *loo, const pr_loo_block *block)
{
    const pr_spectrum *spectrum = loo->spectrum;
    const int64_t n = block->rows.count;
    const pr_matrix_view out = trim_to_block(block, block->vectors);
    if (spectrum->standard_form->problem.method != PR_BY_GRAM) {
        if (loo->unpenalized_rank > 0)
            pr_copy_matrix(
                pr_slice_rows(spectrum->standard_form->unpenalized.q, block->first_row, n), out);
        if (spectrum->rank > 0)
            pr_copy_matrix(pr_slice_rows(spectrum->left, block->first_row, n),
                           pr_slice_columns(out, loo->unpenalized_rank, spectrum->rank));
        return PENREG_OK;
    }
    const pr_matrix *x = loo->data->x;
    const pr_exec_context silent_context = pr_create_subcontext(block->exec, 0);
    PR_TRY(pr_multiply(&(pr_multiplication){.x = x,
                                            .rows = block->rows,
                                            .cols = pr_make_range(x->cols),
                                            .centers = loo->centers,
                                            .b = loo->basis,
                                            .out = out},
                       &silent_context));
    for (int64_t k = 0; loo->data->row_weights.weights && k < out.cols; k++)
        block->exec->kernels->scale(n, 1, block->sqrt_weights, pr_get_column(out, k), 0,
                                    pr_get_column(out, k));
    return PENREG_OK;
}

/* The minimum 1 - h that is accurate enough. If U spans most of the row space, a negligible q_i
 * is treated as exactly zero, and only the relative accuracy of the sum over U matters. */
static double get_min_complement(const pr_loo_problem *loo, double leverage_complement,
                                 double max_filter)
{
    const pr_standard_form *form = loo->spectrum->standard_form;
    const int64_t rank = loo->spectrum->rank + loo->unpenalized_rank + form->problem.has_intercept;
    if (rank >= form->rows) return MIN_COMPLEMENT * max_filter;
    if (leverage_complement == 0 && 2 * rank >= form->rows)
        return pr_max_double(MIN_COMPLEMENT, MIN_SUM_OVER_ERROR * loo->complement_error) *
               max_filter;
    return pr_max_double(MIN_COMPLEMENT, MIN_COMPLEMENT_OVER_ERROR * loo->complement_error);
}

/* Tests 1 - h at the minimum shift, where it is smallest. */
static void flag_high_leverage(const pr_loo_problem *loo, const pr_loo_block *block,
                               bool *needs_refit)
{
    const int64_t n = block->rows.count;
    double *complements = block->residuals.data;
    double max_filter = 0;
    pr_copy(n, block->leverage_complements, complements);
    for (int64_t k = 0; k < loo->spectrum->rank; k++) {
        block->exec->kernels->axpy(n, loo->min_filter[k], NULL,
                                   pr_get_column(block->squared_vectors, k), complements);
        max_filter = pr_max_double(max_filter, loo->min_filter[k]);
    }
    for (int64_t i = 0; i < n; i++)
        needs_refit[i] |=
            complements[i] <= get_min_complement(loo, block->leverage_complements[i], max_filter);
}

/* Computes q and U_ik^2, and flags the rows that the unpenalized columns alone interpolate. */
static void compute_complements(const pr_loo_problem *loo, const pr_loo_block *block,
                                bool *needs_refit)
{
    const pr_standard_form *form = loo->spectrum->standard_form;
    const pr_kernels *kernels = block->exec->kernels;
    const int64_t n = block->rows.count;
    double *q = block->leverage_complements;
    for (int64_t i = 0; i < n; i++)
        q[i] = form->problem.has_intercept ? 1 - block->weights[i] / form->weight : 1;
    for (int64_t k = 0; k < loo->unpenalized_rank; k++) {
        const double *vector = pr_get_column(block->vectors, k);
        kernels->axpy(n, -1, vector, vector, q);
    }
    for (int64_t i = 0; loo->spectrum->rank > 0 && i < n; i++)
        needs_refit[i] |= q[i] < MIN_COMPLEMENT;
    for (int64_t k = 0; k < loo->spectrum->rank; k++) {
        const double *u = pr_get_column(block->vectors, loo->unpenalized_rank + k);
        kernels->axpy(n, -1, u, u, q);
        kernels->scale(n, 1, u, u, 0, pr_get_column(block->squared_vectors, k));
    }
}

/* Computes r. Where q_i is only rounding error, q_i and r_i are set to exactly zero. */
static void compute_orthogonal_residuals(const pr_loo_problem *loo, const pr_loo_block *block)
{
    const pr_standard_form *form = loo->spectrum->standard_form;
    const pr_kernels *kernels = block->exec->kernels;
    const int64_t n = block->rows.count;
    for (int64_t t = 0; t < form->targets; t++) {
        double *y = pr_get_column(block->orthogonal_residuals, t);
        pr_read_response(loo->data, t, block->rows, y);
        kernels->scale(n, 1, block->sqrt_weights, y, form->center[t], y);
    }
    pr_gemm(-1, trim_to_block(block, block->vectors), PR_NO_TRANSPOSE, loo->projections,
            PR_NO_TRANSPOSE, 1, trim_to_block(block, block->orthogonal_residuals));
    for (int64_t i = 0; i < n; i++) {
        if (fabs(block->leverage_complements[i]) > loo->complement_error) continue;
        block->leverage_complements[i] = 0;
        for (int64_t t = 0; t < form->targets; t++)
            pr_get_column(block->orthogonal_residuals, t)[i] = 0;
    }
}

penreg_status pr_loo_load_block(const pr_loo_problem *loo, pr_loo_block *block, int64_t first_row,
                                int64_t count, bool *needs_refit)
{
    assert(count > 0 && count <= block->vectors.rows);
    const pr_row_weights *row_weights = &loo->data->row_weights;
    block->first_row = first_row;
    block->rows = pr_slice_indices(row_weights->rows, first_row, count);
    for (int64_t i = 0; i < count; i++) {
        block->weights[i] = pr_get_weight(row_weights->weights, pr_get_index(block->rows, i));
        block->sqrt_weights[i] = sqrt(block->weights[i]);
    }
    PR_TRY(read_vectors(loo, block));
    compute_complements(loo, block, needs_refit + first_row);
    compute_orthogonal_residuals(loo, block);
    flag_high_leverage(loo, block, needs_refit + first_row);
    pr_fill(loo->max_length, NAN, block->shifts);
    return PENREG_OK;
}

/* out += a diag(c) filters, or without c, out = a filters */
static void multiply_filters(const pr_loo_problem *loo, const pr_loo_block *block,
                             pr_path_slice slice, pr_matrix_view a, const double *c,
                             pr_matrix_view out)
{
    if (pr_has_shared_filters(&loo->shared_filters, slice)) {
        pr_apply_low_rank(&loo->shared_filters.table, block->exec, a, c, c != NULL, out,
                          block->workspace);
        return;
    }
    const pr_matrix_view scaled_filters =
        pr_slice_columns(pr_slice_rows(block->workspace, 0, a.cols), 0, slice.count);
    for (int64_t l = 0; l < slice.count; l++)
        block->exec->kernels->scale(a.cols, 1, c, pr_get_column(block->filters, l), 0,
                                    pr_get_column(scaled_filters, l));
    pr_gemm(1, a, PR_NO_TRANSPOSE, scaled_filters, PR_NO_TRANSPOSE, c != NULL, out);
}

/* Targets usually share their grid; filters and divisors are then computed once per block. */
static void update_filters(const pr_loo_problem *loo, const pr_loo_block *block,
                           pr_path_slice slice, int64_t first_row, int64_t count)
{
    const double unit =
        pr_loo_get_held_out_unit(loo, slice.target, pr_get_index(block->rows, first_row));
    bool are_current = !loo->has_row_shifts;
    for (int64_t l = 0; l < slice.count; l++) {
        const double shift = pr_loo_compute_shift(loo, pr_get_points(slice)[l].lambda, unit);
        if (shift == block->shifts[l]) continue;
        are_current = false;
        block->shifts[l] = shift;
        pr_compute_residual_filter(block->exec->kernels, loo->spectrum->rank,
                                   loo->spectrum->eigenvalues, shift,
                                   pr_get_column(block->filters, l));
    }
    if (are_current) return;
    const pr_matrix_view inverse_divisors =
        pr_slice_columns(pr_slice_rows(block->inverse_divisors, first_row, count), 0, slice.count);
    multiply_filters(loo, block, slice, pr_slice_rows(block->squared_vectors, first_row, count),
                     NULL, inverse_divisors);
    for (int64_t l = 0; l < slice.count; l++)
        for (int64_t i = 0; i < count; i++)
            pr_get_column(inverse_divisors, l)[i] =
                1 / ((pr_get_column(inverse_divisors, l)[i] +
                      block->leverage_complements[first_row + i]) *
                     block->sqrt_weights[first_row + i]);
}

static void compute_held_out_residuals(const pr_loo_problem *loo, const pr_loo_block *block,
                                       pr_path_slice slice, int64_t first_row, int64_t count)
{
    const int64_t rank = loo->spectrum->rank;
    const pr_kernels *kernels = block->exec->kernels;
    update_filters(loo, block, slice, first_row, count);
    const pr_matrix_view residuals =
        pr_slice_columns(pr_slice_rows(block->residuals, first_row, count), 0, slice.count);
    const pr_matrix_view u = pr_slice_columns(pr_slice_rows(block->vectors, first_row, count),
                                              loo->unpenalized_rank, rank);
    const double *c = pr_get_column(loo->projections, slice.target) + loo->unpenalized_rank;
    for (int64_t l = 0; l < slice.count; l++)
        pr_copy(count, pr_get_column(block->orthogonal_residuals, slice.target) + first_row,
                pr_get_column(residuals, l));
    multiply_filters(loo, block, slice, u, c, residuals);
    for (int64_t l = 0; l < slice.count; l++)
        kernels->scale(count, 1, pr_get_column(block->inverse_divisors, l) + first_row,
                       pr_get_column(residuals, l), 0, pr_get_column(residuals, l));
}

void pr_loo_compute_residuals(const pr_loo_problem *loo, const pr_loo_block *block,
                              pr_path_slice slice)
{
    assert(block->rows.count > 0 && "pr_loo_load_block() must be called first");
    const int64_t step = loo->has_row_shifts ? 1 : block->rows.count;
    for (int64_t first_row = 0; slice.count > 0 && first_row < block->rows.count; first_row += step)
        compute_held_out_residuals(loo, block, slice, first_row, step);
}
