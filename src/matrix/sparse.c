#include "matrix/sparse.h"

int64_t pr_find_lower_bound(pr_sparse_vector vector, int64_t index)
{
    int64_t low = 0;
    int64_t high = vector.count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (vector.indices[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int64_t read_integer(const void *array, penreg_type type, int64_t k)
{
    return type == PENREG_INT32 ? ((const int32_t *)array)[k] : ((const int64_t *)array)[k];
}

static penreg_status read_starts(pr_arena *arena, const pr_sparse_input *input, pr_sparse *a)
{
    int64_t *starts = PR_ALLOC(arena, int64_t, a->major_size + 1);
    PR_TRY(arena->status);
    a->starts = starts;
    for (int64_t k = 0; k <= a->major_size; k++) {
        starts[k] = read_integer(input->starts, input->index_type, k);
        const int64_t min_start = k == a->major_size ? input->entries : k ? starts[k - 1] : 0;
        const int64_t max_start = k ? input->entries : 0;
        PR_REQUIRE(starts[k] >= min_start && starts[k] <= max_start, PENREG_ERR_DATA,
                   "starts[%" PRId64 "] is %" PRId64
                   "; the starts of a sparse X must be non-decreasing, from 0 "
                   "to its %" PRId64 " entries",
                   k, starts[k], input->entries);
    }
    return PENREG_OK;
}

static penreg_status read_indices(pr_arena *arena, const pr_sparse_input *input, pr_sparse *a)
{
    const bool is_int64 = input->index_type == PENREG_INT64;
    int32_t *converted = is_int64 ? PR_ALLOC(arena, int32_t, input->entries) : NULL;
    PR_TRY(arena->status);
    for (int64_t e = 0; e < input->entries; e++) {
        const int64_t index = read_integer(input->indices, input->index_type, e);
        PR_REQUIRE(index >= 0 && index < a->minor_size, PENREG_ERR_DATA,
                   "indices[%" PRId64 "] is %" PRId64 ", but the sparse X has %" PRId64 " %s", e,
                   index, a->minor_size, input->layout == PENREG_COL_MAJOR ? "rows" : "columns");
        if (converted) converted[e] = (int32_t)index;
    }
    a->indices = is_int64 ? converted : input->indices;
    return PENREG_OK;
}

static penreg_status read_values(pr_arena *arena, const pr_sparse_input *input, pr_sparse *a)
{
    a->values = input->values;
    if (input->type == PENREG_DOUBLE) return PENREG_OK;
    double *values = PR_ALLOC(arena, double, input->entries);
    PR_TRY(arena->status);
    for (int64_t e = 0; e < input->entries; e++)
        values[e] = input->type == PENREG_FLOAT ? (double)((const float *)input->values)[e]
                                                : (double)((const int8_t *)input->values)[e];
    a->values = values;
    return PENREG_OK;
}

static bool is_canonical(const pr_sparse *a)
{
    bool is_sorted = true;
    for (int64_t k = 0; k < a->major_size; k++)
        for (int64_t e = a->starts[k] + 1; e < a->starts[k + 1]; e++)
            is_sorted &= a->indices[e - 1] < a->indices[e];
    return is_sorted;
}

penreg_status pr_convert_to_csc(pr_arena *arena, const pr_sparse_input *input, int64_t rows,
                                int64_t cols, pr_sparse *out)
{
    const bool by_columns = input->layout == PENREG_COL_MAJOR;
    *out =
        (pr_sparse){.major_size = by_columns ? cols : rows, .minor_size = by_columns ? rows : cols};
    PR_TRY(read_starts(arena, input, out));
    PR_TRY(read_indices(arena, input, out));
    PR_TRY(read_values(arena, input, out));
    if (!by_columns) return pr_sparse_transpose(arena, *out, out);
    if (is_canonical(out)) return PENREG_OK;
    pr_arena workspace = {0};
    pr_sparse by_rows;
    const penreg_status status = pr_sparse_transpose(&workspace, *out, &by_rows);
    return pr_destroy_and_return(&workspace,
                                 status ? status : pr_sparse_transpose(arena, by_rows, out));
}

static void sum_duplicates(int64_t vector_count, int64_t *starts, int32_t *indices, double *values)
{
    int64_t output_count = 0;
    for (int64_t k = 0, e = 0; k < vector_count; k++) {
        const int64_t first = output_count;
        for (; e < starts[k + 1]; e++) {
            if (output_count > first && indices[output_count - 1] == indices[e]) {
                values[output_count - 1] += values[e];
            } else {
                indices[output_count] = indices[e];
                values[output_count++] = values[e];
            }
        }
        starts[k + 1] = output_count;
    }
}

penreg_status pr_sparse_transpose(pr_arena *arena, pr_sparse a, pr_sparse *out)
{
    const int64_t entries = a.starts[a.major_size];
    int64_t *starts = PR_ALLOC_ZEROS(arena, int64_t, a.minor_size + 2);
    int32_t *indices = PR_ALLOC(arena, int32_t, entries);
    double *values = PR_ALLOC(arena, double, entries);
    PR_TRY(arena->status);
    /* The counts are offset by two, so starts[k + 1] is first the start of vector k, and after the
     * scatter its end. */
    for (int64_t e = 0; e < entries; e++)
        starts[(int64_t)a.indices[e] + 2]++;
    for (int64_t k = 2; k <= a.minor_size; k++)
        starts[k] += starts[k - 1];
    for (int64_t k = 0; k < a.major_size; k++) {
        for (int64_t e = a.starts[k]; e < a.starts[k + 1]; e++) {
            const int64_t position = starts[(int64_t)a.indices[e] + 1]++;
            indices[position] = (int32_t)k;
            values[position] = a.values[e];
        }
    }
    sum_duplicates(a.minor_size, starts, indices, values);
    *out = (pr_sparse){a.minor_size, a.major_size, starts, indices, values};
    return PENREG_OK;
}
