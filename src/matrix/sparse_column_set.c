#include "matrix/sparse_column_set.h"

#include "base/regret.h"

enum { ACCESSES_PER_REVIEW = 4 }; /* A review costs two passes over the list of columns. */
/* The cost of a packed product relative to an unpacked one. */
static const double PACKED_COST_RATIO = 0.4;
/* The cost of packing, in pairs of unpacked products. */
static const double PACKING_COST_RATIO = 4;
/* Bounds on the unpacked cost. Above the maximum the two packed copies exceed the cache, and cost
 * more than they save. */
static const double MIN_COST_TO_PACK = 1e4;
static const double MAX_COST_TO_PACK = 1.5e6;

static double estimate_unpacked_cost(const pr_sparse_column_set *columns, pr_index_list cols)
{
    int64_t entries = 0;
    for (int64_t k = 0; k < cols.count; k++)
        entries += columns->vectors[cols.data[k]].count;
    return pr_estimate_sparse_cost(entries, cols.count);
}

/* The cost that a product saves by using the packed columns, all of which are multiplied whichever
 * are requested. */
static double estimate_saving(const pr_sparse_column_set *columns, pr_index_list cols)
{
    int64_t entries = 0;
    int64_t packed_count = 0;
    for (int64_t k = 0; columns->slot && k < cols.count; k++) {
        const bool is_packed = columns->slot[cols.data[k]] > 0;
        entries += is_packed * columns->vectors[cols.data[k]].count;
        packed_count += is_packed;
    }
    return pr_max_double(0, pr_estimate_sparse_cost(entries, packed_count) -
                                PACKED_COST_RATIO * columns->unpacked_cost);
}

double pr_column_set_estimate_cost(const pr_sparse_column_set *columns, pr_index_list cols)
{
    return estimate_unpacked_cost(columns, cols) - estimate_saving(columns, cols);
}

/* If a list was modified in place the answer may be suboptimal, but the product is still correct.
 */
static bool uses_packed_columns(const pr_sparse_column_set *columns, pr_index_list cols)
{
    const bool is_recent =
        cols.data == columns->recent_cols.data && cols.count == columns->recent_cols.count;
    return columns->slot && (is_recent || estimate_saving(columns, cols) > 0);
}

typedef struct loop_arguments {
    const pr_sparse_column_set *columns;
    pr_index_list cols;
    const double *v;
    double *out;
} loop_arguments;

static void dot_columns(void *context, int64_t first, int64_t end)
{
    const loop_arguments *args = context;
    for (int64_t k = first; k < end; k++)
        args->out[k] = pr_sparse_dot(args->columns->vectors[args->cols.data[k]], args->v);
}

void pr_column_set_gemv_transposed(const pr_sparse_column_set *columns, pr_index_list cols,
                                   const double *v, double *out)
{
    if (!uses_packed_columns(columns, cols)) {
        loop_arguments args = {columns, cols, v, NULL};
        args.out = out;
        pr_run_ranges(columns->exec, cols.count, estimate_unpacked_cost(columns, cols), dot_columns,
                      &args);
        return;
    }
    pr_sell_gemv(&columns->by_column, columns->exec, v, columns->by_slot + 1);
    for (int64_t k = 0; k < cols.count; k++) {
        const int32_t slot = columns->slot[cols.data[k]];
        out[k] = slot ? columns->by_slot[slot] : pr_sparse_dot(columns->vectors[cols.data[k]], v);
    }
}

void pr_column_set_gemv(const pr_sparse_column_set *columns, pr_index_list cols, const double *a,
                        double *y)
{
    pr_index_list unpacked = {columns->unpacked_positions, 0};
    if (uses_packed_columns(columns, cols)) {
        pr_fill(columns->by_column.major_size + 1, 0, columns->by_slot);
        for (int64_t k = 0; k < cols.count; k++) {
            const int32_t slot = columns->slot[cols.data[k]];
            columns->by_slot[slot] = a[k];
            if (slot == 0 && a[k] != 0) pr_append(&unpacked, k);
        }
        pr_sell_gemv(&columns->by_row, columns->exec, columns->by_slot + 1, y);
        for (int64_t k = 0; k < unpacked.count; k++)
            pr_sparse_axpy(columns->vectors[cols.data[unpacked.data[k]]], a[unpacked.data[k]], NULL,
                           y);
        return;
    }
    pr_fill(columns->rows, 0, y);
    for (int64_t k = 0; k < cols.count; k++)
        if (a[k] != 0) pr_sparse_axpy(columns->vectors[cols.data[k]], a[k], NULL, y);
}

static penreg_status copy_columns(pr_arena *arena, const pr_sparse_column_set *columns,
                                  pr_index_list cols, pr_sparse *out)
{
    int64_t *starts = PR_ALLOC_ZEROS(arena, int64_t, cols.count + 1);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < cols.count; k++)
        starts[k + 1] = starts[k] + columns->vectors[cols.data[k]].count;
    int32_t *indices = PR_ALLOC(arena, int32_t, starts[cols.count]);
    double *values = PR_ALLOC(arena, double, starts[cols.count]);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < cols.count; k++) {
        const pr_sparse_vector column = columns->vectors[cols.data[k]];
        memcpy(indices + starts[k], column.indices, (size_t)column.count * sizeof *indices);
        pr_copy(column.count, column.values, values + starts[k]);
    }
    *out = (pr_sparse){cols.count, columns->rows, starts, indices, values};
    return PENREG_OK;
}

static penreg_status pack_columns(pr_arena *workspace, pr_sparse_column_set *columns,
                                  pr_index_list cols)
{
    pr_sell_free(columns->arena, &columns->by_column);
    pr_sell_free(columns->arena, &columns->by_row);
    if (!columns->slot) {
        columns->slot = PR_ALLOC(columns->arena, int32_t, columns->count);
        columns->by_slot = PR_ALLOC_ZEROS(columns->arena, double, columns->count + 1);
        columns->unpacked_positions = PR_ALLOC(columns->arena, int32_t, columns->count);
        PR_TRY(columns->arena->status);
    }
    memset(columns->slot, 0, (size_t)columns->count * sizeof *columns->slot);
    for (int64_t k = 0; k < cols.count; k++)
        columns->slot[cols.data[k]] = (int32_t)k + 1;
    pr_sparse by_column;
    pr_sparse by_row;
    PR_TRY(copy_columns(workspace, columns, cols, &by_column));
    PR_TRY(pr_sparse_transpose(workspace, by_column, &by_row));
    PR_TRY(pr_sell_build(columns->arena, by_column, &columns->by_column));
    return pr_sell_build(columns->arena, by_row, &columns->by_row);
}

/* Rent or buy: pack once the cost that packing would have saved equals the cost of packing. */
penreg_status pr_column_set_record_access(pr_sparse_column_set *columns, pr_index_list cols)
{
    if (++columns->access_count % ACCESSES_PER_REVIEW != 0) return PENREG_OK;
    const double cost = estimate_unpacked_cost(columns, cols);
    const double saved = estimate_saving(columns, cols);
    columns->recent_cols = saved > 0 ? cols : (pr_index_list){NULL, -1};
    /* The copy by rows does not pay with less than one entry per row. */
    if (cost < MIN_COST_TO_PACK || cost > MAX_COST_TO_PACK ||
        cost < PR_SPARSE_ENTRY_COST * (double)columns->rows)
        return PENREG_OK;
    const double extra_cost = ACCESSES_PER_REVIEW * ((1 - PACKED_COST_RATIO) * cost - saved);
    if (!pr_add_regret(&columns->repack_regret, extra_cost, PACKING_COST_RATIO * cost))
        return PENREG_OK;
    columns->unpacked_cost = cost;
    pr_arena workspace = {0};
    return pr_destroy_and_return(&workspace, pack_columns(&workspace, columns, cols));
}
