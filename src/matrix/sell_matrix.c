#include "matrix/sell_matrix.h"

#include "base/index_list.h"

/* Bounds the padding, and the table of the counting sort. */
enum { MAX_SEGMENT_LENGTH = 128 };

/* Half that of an unpacked entry. */
static const double COST_PER_ENTRY = PR_SPARSE_ENTRY_COST / 2.0;

/* Segments are ordered by descending length. Sets offsets[length] to the index of the first segment
 * of that length, and returns the number of segments. */
static int64_t count_segments(pr_sparse a, int64_t *offsets)
{
    memset(offsets, 0, (MAX_SEGMENT_LENGTH + 1) * sizeof *offsets);
    for (int64_t k = 0; k < a.major_size; k++) {
        const int64_t count = pr_get_sparse_vector(&a, k).count;
        offsets[MAX_SEGMENT_LENGTH] += count / MAX_SEGMENT_LENGTH;
        offsets[count % MAX_SEGMENT_LENGTH]++;
    }
    int64_t segment_count = 0;
    for (int64_t length = MAX_SEGMENT_LENGTH; length > 0; length--) {
        const int64_t count = offsets[length];
        offsets[length] = segment_count;
        segment_count += count;
    }
    offsets[0] = segment_count;
    return segment_count;
}

/* A slice is as long as its first segment. */
static void compute_slice_starts(const int64_t *offsets, pr_sell_slices *slices)
{
    slices->starts[0] = 0;
    for (int64_t s = 0, length = MAX_SEGMENT_LENGTH; s < slices->count; s++) {
        while (offsets[length - 1] <= s * PR_SLICE_WIDTH)
            length--;
        slices->starts[s + 1] = slices->starts[s] + length * PR_SLICE_WIDTH;
    }
}

static void write_segment(const pr_sell_slices *slices, int64_t segment, pr_sparse_vector entries)
{
    const int64_t start = slices->starts[segment / PR_SLICE_WIDTH] + segment % PR_SLICE_WIDTH;
    const int64_t end = slices->starts[segment / PR_SLICE_WIDTH + 1];
    for (int64_t e = 0, position = start; position < end; e++, position += PR_SLICE_WIDTH) {
        slices->indices[position] = e < entries.count ? entries.indices[e] : 0;
        slices->values[position] = e < entries.count ? entries.values[e] : 0;
    }
}

penreg_status pr_sell_build(pr_arena *arena, pr_sparse a, pr_sell_matrix *out)
{
    int64_t offsets[MAX_SEGMENT_LENGTH + 1];
    const int64_t segment_count = count_segments(a, offsets);
    const int64_t count = pr_ceil_div(segment_count, PR_SLICE_WIDTH);
    /* The lengths are non-increasing, so the padding totals less than two slices. */
    const int64_t capacity =
        a.starts[a.major_size] + (int64_t)2 * MAX_SEGMENT_LENGTH * PR_SLICE_WIDTH;
    const int64_t full_segment_count = offsets[MAX_SEGMENT_LENGTH - 1];
    const int64_t padded_count = count * PR_SLICE_WIDTH;
    *out = (pr_sell_matrix){.major_size = a.major_size,
                            .slices = {count, PR_ALLOC(arena, int64_t, count + 1),
                                       PR_ALLOC(arena, int32_t, capacity),
                                       PR_ALLOC(arena, double, capacity)},
                            .full_segment_owners = pr_allocate_list(arena, full_segment_count),
                            .tail_segments = {PR_ALLOC(arena, int32_t, a.major_size), a.major_size},
                            .sums = PR_ALLOC_ZEROS(arena, double, padded_count + 1)};
    PR_TRY(arena->status);
    compute_slice_starts(offsets, &out->slices);
    for (int64_t k = 0; k < a.major_size; k++) {
        const pr_sparse_vector vector = pr_get_sparse_vector(&a, k);
        const int64_t tail_length = vector.count % MAX_SEGMENT_LENGTH;
        out->tail_segments.data[k] =
            (int32_t)(tail_length > 0 ? offsets[tail_length] : padded_count);
        for (int64_t e = 0; e < vector.count; e += MAX_SEGMENT_LENGTH) {
            const int64_t length = pr_min(MAX_SEGMENT_LENGTH, vector.count - e);
            if (length == MAX_SEGMENT_LENGTH) pr_append(&out->full_segment_owners, k);
            write_segment(&out->slices, offsets[length]++,
                          (pr_sparse_vector){vector.indices + e, vector.values + e, length});
        }
    }
    for (int64_t segment = segment_count; segment < padded_count; segment++)
        write_segment(&out->slices, segment, (pr_sparse_vector){NULL, NULL, 0});
    return PENREG_OK;
}

void pr_sell_free(pr_arena *arena, pr_sell_matrix *sell)
{
    void *arrays[] = {sell->slices.starts,      sell->slices.indices,
                      sell->slices.values,      sell->full_segment_owners.data,
                      sell->tail_segments.data, sell->sums};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        pr_arena_free(arena, arrays[k]);
    *sell = (pr_sell_matrix){0};
}

typedef struct loop_arguments {
    const pr_sell_matrix *sell;
    const pr_kernels *kernels;
    const double *v;
} loop_arguments;

static int64_t find_first_slice(const pr_sell_slices *slices, int64_t entry)
{
    int64_t slice = entry > 0 ? slices->count : 0;
    while (slice > 0 && slices->starts[slice - 1] >= entry)
        slice--;
    return slice;
}

/* The ranges are of entries, so that their costs are equal. */
static void multiply_slices(void *context, int64_t first, int64_t end)
{
    const loop_arguments *args = context;
    const pr_sell_slices *slices = &args->sell->slices;
    args->kernels->sell_gemv(slices, find_first_slice(slices, first), find_first_slice(slices, end),
                             args->v, args->sell->sums);
}

void pr_sell_gemv(const pr_sell_matrix *sell, const pr_exec_context *exec, const double *v,
                  double *out)
{
    const int64_t entries = sell->slices.starts[sell->slices.count];
    loop_arguments args = {sell, exec->kernels, v};
    pr_run_ranges(exec, entries, COST_PER_ENTRY * (double)entries, multiply_slices, &args);
    pr_gather(sell->sums, sell->tail_segments, out);
    for (int64_t segment = 0; segment < sell->full_segment_owners.count; segment++)
        out[sell->full_segment_owners.data[segment]] += sell->sums[segment];
}
