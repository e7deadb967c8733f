/* Kernels on vectors and column panels of doubles. */
#include "base/kernels/vector.h"

static double dot(int64_t n, const double *x, const double *y)
{
    vec sum[4] = {{0}};
    int64_t i = 0;
    for (; i + 4 * LANES <= n; i += 4 * LANES) {
        UNROLLED for (int k = 0; k < 4; k++) sum[k] +=
            load(x + i + k * LANES, LANES) * load(y + i + k * LANES, LANES);
    }
    for (; i < n; i += LANES)
        sum[0] += load(x + i, n - i) * load(y + i, n - i);
    return reduce_sum((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

static void axpy(int64_t n, double a, const double *weights, const double *x, double *y)
{
    for (int64_t i = 0; i < n; i += LANES) {
        const vec factor = weights ? a * load(weights + i, n - i) : broadcast(a);
        store(y + i, n - i, load(y + i, n - i) + factor * load(x + i, n - i));
    }
}

static void scale(int64_t n, double a, const double *weights, const double *x, double origin,
                  double *out)
{
    for (int64_t i = 0; i < n; i += LANES) {
        const vec factor = weights ? a * load(weights + i, n - i) : broadcast(a);
        store(out + i, n - i, factor * (load(x + i, n - i) - origin));
    }
}

static void divide(int64_t n, const double *x, const double *d, double shift, double *out)
{
    for (int64_t i = 0; i < n; i++)
        out[i] = x[i] / (d[i] + shift);
}

static void rotate(int64_t n, double c, double s, double *x, double *y)
{
    for (int64_t i = 0; i < n; i += LANES) {
        const vec a = load(x + i, n - i);
        const vec b = load(y + i, n - i);
        store(x + i, n - i, c * a + s * b);
        store(y + i, n - i, c * b - s * a);
    }
}

typedef struct partial_sums {
    vec sum, sum_squares, max_abs;
} partial_sums;

INLINE void accumulate_sums(partial_sums *partial, const double *weights, vec deviation, int64_t i,
                            int64_t n)
{
    const vec w = load_weights(weights, i, n);
    partial->sum += w * deviation;
    partial->sum_squares += (w * deviation) * deviation;
    partial->max_abs =
        max_lanes(partial->max_abs, select_lanes(w > 0, abs_lanes(deviation), broadcast(0)));
}

static pr_weighted_sums compute_sums(int64_t n, const double *weights, const double *x,
                                     double origin)
{
    partial_sums even = {{0}, {0}, {0}};
    partial_sums odd = even;
    int64_t i = 0;
    for (; i + 2 * LANES <= n; i += 2 * LANES) {
        accumulate_sums(&even, weights, load(x + i, LANES) - origin, i, i + LANES);
        accumulate_sums(&odd, weights, load(x + i + LANES, LANES) - origin, i + LANES,
                        i + 2 * LANES);
    }
    for (; i < n; i += LANES)
        accumulate_sums(&even, weights, load(x + i, n - i) - origin, i, n);
    return (pr_weighted_sums){reduce_sum(even.sum + odd.sum),
                              reduce_sum(even.sum_squares + odd.sum_squares),
                              reduce_max(max_lanes(even.max_abs, odd.max_abs))};
}

/* Panels are processed GROUP_SIZE columns at a time, which reuses each load of the vector and gives
 * the prefetcher several streams. A short last group repeats its last column. A block of GROUP_SIZE
 * x RIGHT_GROUP_SIZE sums and its operands fill the vector registers. */
enum { GROUP_SIZE = 4, RIGHT_GROUP_SIZE = VECTOR_BYTES == 64 ? 4 : 3 };

INLINE const double *get_panel_column(pr_column_panel panel, int64_t k)
{
    return panel.columns[panel.indices.data[pr_min(k, panel.indices.count - 1)]] + panel.first;
}

static void gemv_transposed(pr_column_panel panel, const double *v, double *out)
{
    const int64_t n = panel.length;
    for (int64_t first = 0; first < panel.indices.count; first += GROUP_SIZE) {
        const double *x[GROUP_SIZE];
        vec sum[GROUP_SIZE] = {{0}};
        UNROLLED for (int k = 0; k < GROUP_SIZE; k++) x[k] = get_panel_column(panel, first + k);
        for (int64_t i = 0; i < n; i += LANES) {
            const vec common_operand = load(v + i, n - i);
            UNROLLED for (int k = 0; k < GROUP_SIZE; k++) sum[k] +=
                load(x[k] + i, n - i) * common_operand;
        }
        UNROLLED for (int k = 0; k < GROUP_SIZE; k++) if (first + k < panel.indices.count)
            out[first + k] = reduce_sum(sum[k]);
    }
}

static void gemv(pr_column_panel panel, const double *a, double *y)
{
    const int64_t n = panel.length;
    for (int64_t first = 0; first < panel.indices.count; first += GROUP_SIZE) {
        const double *x[GROUP_SIZE];
        double factor[GROUP_SIZE];
        UNROLLED for (int k = 0; k < GROUP_SIZE; k++)
        {
            x[k] = get_panel_column(panel, first + k);
            factor[k] = first + k < panel.indices.count ? a[first + k] : 0;
        }
        for (int64_t i = 0; i < n; i += LANES) {
            vec sum = load(y + i, n - i);
            UNROLLED for (int k = 0; k < GROUP_SIZE; k++) sum += factor[k] * load(x[k] + i, n - i);
            store(y + i, n - i, sum);
        }
    }
}

typedef struct gram_block {
    const double *x[GROUP_SIZE], *y[RIGHT_GROUP_SIZE];
    vec sum[RIGHT_GROUP_SIZE][GROUP_SIZE];
} gram_block;

INLINE void accumulate_gram_rows(gram_block *block, int count, int64_t i, int64_t remaining)
{
    vec right_values[RIGHT_GROUP_SIZE];
    UNROLLED for (int b = 0; b < count; b++) right_values[b] = load(block->y[b] + i, remaining);
    UNROLLED for (int a = 0; a < GROUP_SIZE; a++)
    {
        const vec left_values = load(block->x[a] + i, remaining);
        UNROLLED for (int b = 0; b < count; b++) block->sum[b][a] += left_values * right_values[b];
    }
}

/* GROUP_SIZE columns of `left` from l on, times `count` columns of `right` from r on. Prefetches
 * one column of the next left group. */
INLINE void add_gram_group(pr_column_panel left, int64_t l, pr_column_panel right, int64_t r,
                           int count, double *out, int64_t stride)
{
    const int64_t aligned_length = left.length & -LANES;
    gram_block block = {.sum = {{{0}}}};
    UNROLLED for (int a = 0; a < GROUP_SIZE; a++) block.x[a] = get_panel_column(left, l + a);
    UNROLLED for (int b = 0; b < count; b++) block.y[b] = get_panel_column(right, r + b);
    if (aligned_length < left.length)
        accumulate_gram_rows(&block, count, aligned_length, left.length - aligned_length);
    const double *next = get_panel_column(left, l + GROUP_SIZE + r / RIGHT_GROUP_SIZE);
    for (int64_t i = 0; i < aligned_length; i += LANES) {
        __builtin_prefetch(next + i, 0, 2);
        accumulate_gram_rows(&block, count, i, LANES);
    }
    UNROLLED for (int b = 0; b < count; b++)
        UNROLLED for (int a = 0; a < GROUP_SIZE; a++) if (l + a < left.indices.count)
            out[(r + b) * stride + l + a] += reduce_sum(block.sum[b][a]);
}

static void add_gram_block(pr_column_panel left, pr_column_panel right, double *out, int64_t stride)
{
    for (int64_t l = 0; l < left.indices.count; l += GROUP_SIZE)
        for (int64_t r = 0; r < right.indices.count; r += RIGHT_GROUP_SIZE) {
            UNROLLED for (int count = 1; count <= RIGHT_GROUP_SIZE; count++)
            {
                if (count == pr_min(RIGHT_GROUP_SIZE, right.indices.count - r))
                    add_gram_group(left, l, right, r, count, out, stride);
            }
        }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "indices are read in pairs");

/* The loads dominate, and scalar loads are faster than the gather instructions of most CPUs. */
static void sell_gemv(const pr_sell_slices *slices, int64_t first, int64_t end, const double *v,
                      double *out)
{
    typedef double quad __attribute__((vector_size(4 * sizeof(double))));
    for (int64_t s = first; s < end; s++) {
        quad sum[PR_SLICE_WIDTH / 4] = {{0}};
        for (int64_t e = slices->starts[s]; e < slices->starts[s + 1]; e += PR_SLICE_WIDTH) {
            UNROLLED for (int64_t k = 0; k < PR_SLICE_WIDTH / 4; k++)
            {
                uint64_t index_pairs[2];
                memcpy(index_pairs, slices->indices + e + 4 * k, sizeof index_pairs);
                quad values;
                memcpy(&values, slices->values + e + 4 * k, sizeof values);
                sum[k] += values * (quad){v[(uint32_t)index_pairs[0]], v[index_pairs[0] >> 32],
                                          v[(uint32_t)index_pairs[1]], v[index_pairs[1] >> 32]};
            }
        }
        memcpy(out + s * PR_SLICE_WIDTH, sum, sizeof sum);
    }
}
