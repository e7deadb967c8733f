#include "path/path.h"

#include "base/index_list.h"
#include "family/family.h"

PR_ASSERT_HANDLE_LAYOUT(penreg_path);

penreg_status pr_path_create(int64_t cols, int64_t targets, penreg_path **out)
{
    void *handle = NULL;
    *out = NULL;
    PR_TRY(pr_create_handle(sizeof **out, &handle));
    penreg_path *path = handle;
    path->target_paths = PR_ALLOC_ZEROS(&path->arena, pr_target_path, targets);
    if (path->arena.status) return pr_destroy_and_return(&path->arena, path->arena.status);
    path->cols = cols;
    path->targets = targets;
    *out = path;
    return PENREG_OK;
}

void pr_path_free(penreg_path *path)
{
    if (!path) return;
    for (int64_t t = 0; t < path->targets; t++)
        pr_arena_destroy(&path->target_paths[t].arena);
    pr_arena_destroy(&path->arena);
}

penreg_status pr_allocate_points(pr_target_path *target_path, int64_t length)
{
    pr_arena_destroy(&target_path->arena);
    target_path->points = PR_ALLOC_ZEROS(&target_path->arena, pr_point, length);
    target_path->length = target_path->points ? length : 0;
    return target_path->arena.status;
}

void pr_set_fit_statistics(const penreg_path *path, pr_point *point, double loss, double null_loss)
{
    const double residual_fraction = 1 - point->df / path->weight;
    point->explained = null_loss > 0 ? 1 - loss / null_loss : 0;
    if (!pr_get_family(path->family)->is_quadratic || isnan(residual_fraction))
        point->gcv = NAN;
    else
        point->gcv = residual_fraction > 0
                         ? 2 * loss / path->weight / (residual_fraction * residual_fraction)
                         : INFINITY;
}

pr_path_slice pr_get_uniform_prefix(pr_path_slice slice)
{
    const pr_point *points = pr_get_points(slice);
    int64_t count = 0;
    while (count < slice.count &&
           (points[count].storage == PR_FACTORED) == (points[0].storage == PR_FACTORED))
        count++;
    slice.count = count;
    return slice;
}

bool pr_have_same_shifts(pr_path_slice a, pr_path_slice b)
{
    bool is_same = a.count == b.count && a.path->target_paths[a.target].ridge_unit ==
                                             b.path->target_paths[b.target].ridge_unit;
    for (int64_t k = 0; is_same && k < a.count; k++)
        is_same = pr_get_points(a)[k].lambda == pr_get_points(b)[k].lambda;
    return is_same;
}

void pr_compute_spectral_coefficients(pr_path_slice slice, const pr_kernels *kernels,
                                      pr_matrix_view out)
{
    const pr_factors *factors = &slice.path->factors;
    const double *projected_rhs = pr_get_column(factors->projected_rhs, slice.target);
    const double unit = slice.path->target_paths[slice.target].ridge_unit;
    for (int64_t k = 0; k < slice.count; k++) {
        pr_copy(factors->unpenalized_rank, projected_rhs, pr_get_column(out, k));
        kernels->divide(factors->basis.cols - factors->unpenalized_rank,
                        projected_rhs + factors->unpenalized_rank, factors->eigenvalues,
                        pr_get_points(slice)[k].lambda * unit,
                        pr_get_column(out, k) + factors->unpenalized_rank);
    }
}

static penreg_status expand_factored(pr_path_slice slice, const pr_exec_context *exec,
                                     pr_matrix_view out)
{
    const pr_matrix_view basis = slice.path->factors.basis;
    pr_arena arena = {0};
    const pr_matrix_view spectral_coefficients =
        pr_allocate_matrix(&arena, basis.cols, slice.count);
    PR_TRY(arena.status);
    pr_compute_spectral_coefficients(slice, exec->kernels, spectral_coefficients);
    pr_parallel_gemm(exec, 1, basis, PR_NO_TRANSPOSE, spectral_coefficients, 0, out);
    return pr_destroy_and_return(&arena, PENREG_OK);
}

static void expand_stored(const pr_point *point, int64_t cols, double *out)
{
    if (point->storage == PR_DENSE) {
        pr_copy(cols, point->values, out);
        return;
    }
    pr_fill(cols, 0, out);
    pr_scatter(point->values, (pr_index_list){point->columns, point->count}, out);
}

penreg_status pr_expand_coefficients(pr_path_slice slice, const pr_exec_context *exec,
                                     pr_matrix_view out)
{
    for (pr_path_slice remaining = slice; remaining.count > 0;) {
        const pr_path_slice prefix = pr_get_uniform_prefix(remaining);
        const pr_matrix_view to = pr_slice_columns(out, prefix.first - slice.first, prefix.count);
        if (pr_get_points(prefix)->storage == PR_FACTORED)
            PR_TRY(expand_factored(prefix, exec, to));
        else
            for (int64_t k = 0; k < prefix.count; k++)
                expand_stored(pr_get_points(prefix) + k, out.rows, pr_get_column(to, k));
        remaining = pr_skip_prefix(remaining, prefix);
    }
    return PENREG_OK;
}

static bool is_all_sparse(pr_path_slice slice)
{
    for (int64_t k = 0; k < slice.count; k++)
        if (pr_get_points(slice)[k].storage != PR_SPARSE) return false;
    return true;
}

static penreg_status gather_sparse(pr_arena *arena, pr_path_slice slice, bool *is_used,
                                   pr_index_list *cols, pr_matrix_view *out)
{
    const pr_point *points = pr_get_points(slice);
    for (int64_t k = 0; k < slice.count; k++)
        for (int64_t e = 0; e < points[k].count; e++)
            is_used[points[k].columns[e]] = true;
    pr_list_set_flags(is_used, slice.path->cols, cols);
    *out = pr_allocate_zero_matrix(arena, cols->count, slice.count);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < slice.count; k++)
        for (int64_t e = 0, row = 0; e < points[k].count; row++)
            if (cols->data[row] == points[k].columns[e])
                pr_get_column(*out, k)[row] = points[k].values[e++];
    return PENREG_OK;
}

penreg_status pr_expand_used_coefficients(pr_arena *arena, pr_path_slice slice,
                                          const pr_exec_context *exec, pr_index_list *cols,
                                          pr_matrix_view *out)
{
    const int64_t p = slice.path->cols;
    bool *is_used = PR_ALLOC_ZEROS(arena, bool, p);
    *cols = pr_allocate_list(arena, p);
    PR_TRY(arena->status);
    if (is_all_sparse(slice)) return gather_sparse(arena, slice, is_used, cols, out);
    *out = pr_allocate_matrix(arena, p, slice.count);
    PR_TRY(arena->status);
    PR_TRY(pr_expand_coefficients(slice, exec, *out));
    for (int64_t j = 0; j < p; j++)
        for (int64_t k = 0; k < slice.count && !is_used[j]; k++)
            is_used[j] = pr_get_column(*out, k)[j] != 0;
    pr_list_set_flags(is_used, p, cols);
    for (int64_t k = 0; cols->count < p && k < slice.count; k++)
        pr_gather(pr_get_column(*out, k), *cols, pr_get_column(*out, k));
    out->rows = cols->count;
    return PENREG_OK;
}

static penreg_status count_point_nonzeros(pr_path_slice slice, const pr_exec_context *exec,
                                          pr_matrix_view buffer, double *out)
{
    int64_t count = pr_get_points(slice)->count;
    if (pr_get_points(slice)->storage != PR_SPARSE) {
        PR_TRY(pr_expand_coefficients(slice, exec, buffer));
        count = 0;
        for (int64_t j = 0; j < buffer.rows; j++)
            count += buffer.data[j] != 0;
    }
    *out = (double)count;
    return PENREG_OK;
}

penreg_status pr_count_nonzeros(pr_path_slice slice, const pr_exec_context *exec, double *out)
{
    pr_arena arena = {0};
    const pr_matrix_view buffer =
        pr_allocate_matrix(&arena, slice.path->cols, !is_all_sparse(slice));
    penreg_status status = arena.status;
    for (int64_t k = 0; k < slice.count && !status; k++)
        status = count_point_nonzeros((pr_path_slice){slice.path, slice.target, slice.first + k, 1},
                                      exec, buffer, out + k);
    return pr_destroy_and_return(&arena, status);
}

bool pr_has_point(const penreg_path *path, bool at_zero)
{
    for (int64_t t = 0; t < path->targets; t++)
        for (int64_t k = 0; k < path->target_paths[t].length; k++)
            if ((path->target_paths[t].points[k].lambda == 0) == at_zero) return true;
    return false;
}

const pr_point *pr_find_nonconverged(const pr_target_path *target_path)
{
    for (int64_t k = 0; k < target_path->length; k++)
        if (!target_path->points[k].converged) return &target_path->points[k];
    return NULL;
}
