#include "linalg/basis.h"

#include "base/tolerances.h"

/* A refinement reads the columns twice for H v and once for the curvature. */
enum { PASSES_PER_REFINEMENT = 3 };

penreg_status pr_basis_create(pr_arena *arena, pr_loss *loss, int64_t cols, pr_basis **out)
{
    pr_basis *basis = PR_ALLOC(arena, pr_basis, 1);
    PR_TRY(arena->status);
    *basis = (pr_basis){.dependent = pr_allocate_list(arena, cols),
                        .amplification = PR_ALLOC(arena, double, cols),
                        .deflation = {.direction = PR_ALLOC(arena, double, cols)},
                        .selected = pr_allocate_list(arena, cols),
                        .missing = pr_allocate_list(arena, cols),
                        .squared_norm = PR_ALLOC(arena, double, cols),
                        .workspace = PR_ALLOC(arena, double, cols),
                        .flags = PR_ALLOC_ZEROS(arena, bool, cols)};
    PR_TRY(pr_cholesky_init(&basis->factor, arena, loss, cols, false));
    basis->factor.min_pivot = PR_MIN_GRAM_PIVOT;
    basis->factor.pivot_scale = basis->squared_norm;
    *out = basis;
    return PENREG_OK;
}

static penreg_status measure_deflation(pr_basis *basis)
{
    pr_loss *loss = basis->factor.loss;
    pr_deflation *deflation = &basis->deflation;
    PR_TRY(loss->ops.set_direction(loss, deflation->cols, deflation->direction,
                                   &deflation->curvature));
    deflation->resolution = 0;
    for (int64_t k = 0; k < deflation->cols.count; k++) {
        const int64_t j = deflation->cols.data[k];
        deflation->curvature +=
            basis->factor.shift[j] * deflation->direction[k] * deflation->direction[k];
        deflation->resolution +=
            fabs(deflation->direction[k]) * loss->ops.get_column_precision(loss, j).resolution;
    }
    deflation->is_dependent =
        !(deflation->curvature > deflation->resolution * deflation->resolution);
    return PENREG_OK;
}

/* Subtract from v its projection on the factor's columns. Returns the projection's squared norm. */
static double refine_deflation(pr_basis *basis)
{
    const pr_cholesky *factor = &basis->factor;
    const pr_kernels *kernels = factor->loss->exec->kernels;
    const pr_deflation *deflation = &basis->deflation;
    const int64_t order = factor->cols.count;
    const pr_matrix_view triangle =
        pr_slice_rows(pr_slice_columns(factor->storage, 0, order), 0, order);
    double *correction = basis->workspace;
    factor->loss->ops.apply_hessian(factor->loss, deflation->cols, deflation->direction,
                                    correction);
    for (int64_t k = 0; k < order; k++)
        correction[k] += factor->shift[deflation->cols.data[k]] * deflation->direction[k];
    kernels->solve_forward(triangle, pr_make_view(correction, order, 1));
    const double squared_norm = kernels->dot(order, correction, correction);
    kernels->solve_backward(triangle, correction);
    kernels->axpy(order, -1, NULL, correction, deflation->direction);
    return squared_norm;
}

penreg_status pr_basis_deflate(pr_basis *basis, int64_t j, double shift)
{
    pr_cholesky *factor = &basis->factor;
    pr_deflation *deflation = &basis->deflation;
    const int64_t order = factor->cols.count;
    factor->shift[j] = shift;
    deflation->cols = factor->cols;
    pr_append(&deflation->cols, j);
    pr_fill(order, 0, deflation->direction);
    deflation->direction[order] = 1;
    double last_correction = INFINITY;
    int refinement_count = 0;
    while (refinement_count++ < PR_MAX_REFINEMENTS) {
        const double correction = order > 0 ? refine_deflation(basis) : 0;
        PR_TRY(measure_deflation(basis));
        /* The first correction is the projection itself, so the third is the first to compare. */
        const bool is_stalled =
            refinement_count > 2 && !(correction < last_correction / PR_MIN_REFINEMENT_RATIO);
        if (correction <= PR_DEFLATION_TOLERANCE * deflation->curvature || is_stalled) break;
        last_correction = correction;
    }
    const double pass_cost = factor->loss->ops.estimate_pass_cost(factor->loss, deflation->cols);
    return pr_report_progress(factor->loss->exec, 0,
                              refinement_count *
                                  (PASSES_PER_REFINEMENT * pass_cost + pr_square((double)order)));
}

penreg_status pr_basis_append(pr_basis *basis)
{
    const pr_deflation *deflation = &basis->deflation;
    const int64_t order = basis->factor.cols.count;
    /* The row is -L'v. Summing the corrections would keep the rounding errors of the early ones. */
    double *row = basis->workspace;
    for (int64_t k = 0; k < order; k++)
        row[k] = -basis->factor.loss->exec->kernels->dot(
            order - k, pr_get_column(basis->factor.storage, k) + k, deflation->direction + k);
    row[order] = sqrt(deflation->curvature);
    basis->is_selection_valid = false;
    basis->pivot_error =
        pr_max_double(basis->pivot_error, deflation->resolution / sqrt(deflation->curvature));
    return pr_cholesky_append_row(&basis->factor, deflation->cols.data[deflation->cols.count - 1],
                                  row);
}

void pr_basis_remove(pr_basis *basis, const bool *is_leaving)
{
    basis->is_selection_valid = false;
    pr_cholesky_remove_columns(&basis->factor, is_leaving);
}

static double get_shift(const double *shifts, int64_t j)
{
    return shifts ? shifts[j] : 0;
}

static bool is_last_selection(const pr_basis *basis, pr_index_list cols, const double *shifts)
{
    bool is_same = basis->is_selection_valid &&
                   basis->hessian_version == basis->factor.loss->hessian_version &&
                   basis->selected.count == cols.count;
    for (int64_t k = 0; is_same && k < cols.count; k++)
        is_same = basis->selected.data[k] == cols.data[k] &&
                  basis->factor.shift[cols.data[k]] == get_shift(shifts, cols.data[k]);
    return is_same;
}

/* Deflated columns must stay last, so a factor that contains any is rebuilt. */
static bool is_reusable(const pr_basis *basis)
{
    return basis && basis->hessian_version == basis->factor.loss->hessian_version &&
           basis->pivot_error == 0;
}

static void remove_unselected(pr_basis *basis, pr_index_list cols, const double *shifts)
{
    pr_cholesky *factor = &basis->factor;
    int64_t kept_count = 0;
    for (int64_t k = 0; is_reusable(basis) && k < cols.count; k++) {
        const int64_t j = cols.data[k];
        basis->flags[j] = factor->is_member[j] && factor->shift[j] == get_shift(shifts, j);
        kept_count += basis->flags[j];
    }
    for (int64_t k = 0; k < factor->cols.count; k++) {
        factor->is_dependent[k] = !basis->flags[factor->cols.data[k]];
        basis->flags[factor->cols.data[k]] = false;
    }
    if (kept_count == 0) pr_cholesky_clear(factor);
    pr_cholesky_remove_columns(factor, factor->is_dependent);
    basis->hessian_version = factor->loss->hessian_version;
    basis->pivot_error = 0;
}

static penreg_status add_by_deflation(pr_basis *basis, int64_t j)
{
    const pr_deflation *deflation = &basis->deflation;
    PR_TRY(pr_basis_deflate(basis, j, basis->factor.shift[j]));
    if (!deflation->is_dependent) return pr_basis_append(basis);
    pr_append(&basis->dependent, j);
    basis->amplification[j] = 0;
    for (int64_t k = 0; k < deflation->cols.count; k++)
        basis->amplification[j] += fabs(deflation->direction[k]);
    return PENREG_OK;
}

penreg_status pr_basis_select(pr_basis *basis, pr_index_list cols, const double *shifts)
{
    if (is_last_selection(basis, cols, shifts)) return PENREG_OK;
    pr_cholesky *factor = &basis->factor;
    remove_unselected(basis, cols, shifts);
    basis->missing.count = basis->dependent.count = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        if (factor->is_member[j]) continue;
        factor->shift[j] = get_shift(shifts, j);
        basis->squared_norm[j] =
            factor->loss->ops.get_column_precision(factor->loss, j).squared_norm;
        pr_append(&basis->missing, j);
    }
    PR_TRY(pr_cholesky_add_columns(factor, basis->missing, false));
    for (int64_t k = 0; k < basis->missing.count; k++)
        if (!factor->is_member[basis->missing.data[k]])
            PR_TRY(add_by_deflation(basis, basis->missing.data[k]));
    memcpy(basis->selected.data, cols.data, (size_t)cols.count * sizeof *cols.data);
    basis->selected.count = cols.count;
    basis->is_selection_valid = true;
    return PENREG_OK;
}

double pr_estimate_basis_cost(const pr_basis *basis, const pr_loss *loss, pr_index_list cols)
{
    if (cols.count > PR_MAX_FACTOR_ORDER) return INFINITY;
    int64_t missing_count = cols.count;
    for (int64_t k = 0; is_reusable(basis) && k < cols.count; k++)
        missing_count -= basis->factor.is_member[cols.data[k]];
    return pr_estimate_update_cost(loss, missing_count, cols);
}
