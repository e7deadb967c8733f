/* Kernels that change a matrix's type: from the user's to doubles, and from doubles to bytes. */
#include "base/kernels/vector.h"

/* Inlined with a constant type, so that each type gets its own loops. */
INLINE double get_element(const void *values, penreg_type type, int64_t index)
{
    if (type == PENREG_DOUBLE) return ((const double *)values)[index];
    if (type == PENREG_FLOAT) return ((const float *)values)[index];
    return ((const int8_t *)values)[index];
}

INLINE void prefetch(const void *values, penreg_type type, int64_t index)
{
    const int64_t size = type == PENREG_DOUBLE ? 8 : type == PENREG_FLOAT ? 4 : 1;
    __builtin_prefetch((const char *)values + index * size);
}

INLINE void read_by_columns(const pr_array *array, penreg_type type, pr_index_view rows,
                            pr_index_view cols, double *restrict out, int64_t stride)
{
    const void *values = array->values;
    for (int64_t k = 0; k < cols.count; k++, out += stride) {
        const int64_t start = pr_get_index(cols, k) * array->col_step;
        if (rows.data)
            for (int64_t i = 0; i < rows.count; i++)
                out[i] = get_element(values, type, start + rows.data[i]);
        else
            for (int64_t i = 0; i < rows.count; i++)
                out[i] = get_element(values, type, start + rows.first + i);
    }
}

/* TILE_ROWS rows fill one cache line of each output column. The row stride is too large for the
 * hardware prefetcher, so the next tile is prefetched explicitly. */
INLINE void read_by_rows(const pr_array *array, penreg_type type, pr_index_view rows,
                         pr_index_view cols, double *restrict out, int64_t stride)
{
    enum { TILE_ROWS = 8 };
    const void *values = array->values;
    int64_t first_row = 0;
    for (; first_row + TILE_ROWS <= rows.count; first_row += TILE_ROWS) {
        int64_t start[TILE_ROWS];
        int64_t next[TILE_ROWS];
        UNROLLED for (int i = 0; i < TILE_ROWS; i++)
        {
            start[i] = pr_get_index(rows, first_row + i) * array->row_step;
            next[i] = pr_get_index(rows, pr_min(first_row + TILE_ROWS + i, rows.count - 1)) *
                      array->row_step;
        }
        for (int64_t k = 0; k < cols.count; k++) {
            const int64_t j = pr_get_index(cols, k);
            prefetch(values, type, next[k % TILE_ROWS] + j);
            UNROLLED for (int i = 0; i < TILE_ROWS; i++) out[k * stride + first_row + i] =
                get_element(values, type, start[i] + j);
        }
    }
    for (; first_row < rows.count; first_row++)
        for (int64_t k = 0; k < cols.count; k++)
            out[k * stride + first_row] = get_element(
                values, type,
                pr_get_index(rows, first_row) * array->row_step + pr_get_index(cols, k));
}

INLINE void read_typed_block(const pr_array *array, penreg_type type, pr_index_view rows,
                             pr_index_view cols, double *out, int64_t stride)
{
    if (array->row_step == 1)
        read_by_columns(array, type, rows, cols, out, stride);
    else
        read_by_rows(array, type, rows, cols, out, stride);
}

static void read_block(const pr_array *array, pr_index_view rows, pr_index_view cols, double *out,
                       int64_t stride)
{
    if (array->type == PENREG_DOUBLE)
        read_typed_block(array, PENREG_DOUBLE, rows, cols, out, stride);
    else if (array->type == PENREG_FLOAT)
        read_typed_block(array, PENREG_FLOAT, rows, cols, out, stride);
    else
        read_typed_block(array, PENREG_INT8, rows, cols, out, stride);
}

/* The low byte of each lane. */
INLINE void store_bytes(int8_t *to, mask lanes)
{
#if VECTOR_BYTES == 64
    _mm_storel_epi64((__m128i *)(void *)to, _mm512_cvtepi64_epi8((__m512i)lanes));
#elif VECTOR_BYTES == 32
    const __m128i halves = _mm_castps_si128(_mm_shuffle_ps(_mm256_castps256_ps128((__m256)lanes),
                                                           _mm256_extractf128_ps((__m256)lanes, 1),
                                                           _MM_SHUFFLE(2, 0, 2, 0)));
    _mm_storeu_si32(to, _mm_shuffle_epi8(halves, _mm_cvtsi32_si128(0x0c080400)));
#else
    UNROLLED for (int k = 0; k < LANES; k++) to[k] = (int8_t)lanes[k];
#endif
}

static pr_quantization_params quantize(int64_t n, const double *weights, const double *x,
                                       double origin, double step, int8_t *out)
{
    const double inverse_step = 1 / step;
    vec error_squares = {0};
    vec code_squares = {0};
    for (int64_t i = 0; i < n; i += LANES) {
        const mask has_weight = load_weights(weights, i, n) > 0;
        const vec exact =
            select_lanes(has_weight, (load(x + i, n - i) - origin) * inverse_step, broadcast(0));
        const vec rounded = exact + ROUNDING_SHIFT;
        const vec code = rounded - ROUNDING_SHIFT;
        error_squares += (exact - code) * (exact - code);
        code_squares += code * code;
        store_bytes(out + i, (mask)rounded);
    }
    return (pr_quantization_params){step, step * sqrt(reduce_sum(error_squares)),
                                    step * sqrt(reduce_sum(code_squares))};
}

typedef int32_t int32_vec __attribute__((vector_size(VECTOR_BYTES)));

/* Lanes that add up to the product of PR_QUANTIZED_PADDING entries of x and v. */
INLINE int32_vec multiply_quantized(const int8_t *x, const int16_t *v)
{
#if VECTOR_BYTES == 64
    return (int32_vec)_mm512_madd_epi16(_mm512_cvtepi8_epi16(_mm256_loadu_si256((const void *)x)),
                                        _mm512_loadu_si512(v));
#elif VECTOR_BYTES == 32
    int32_vec sum = {0};
    UNROLLED for (int i = 0; i < PR_QUANTIZED_PADDING; i += 16) sum +=
        (int32_vec)_mm256_madd_epi16(_mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)(x + i))),
                                     _mm256_loadu_si256((const void *)(v + i)));
    return sum;
#else
    int32_t sum = 0;
#pragma GCC unroll 1 /* Once unrolled, the loop is no longer vectorized. */
    for (int i = 0; i < PR_QUANTIZED_PADDING; i++)
        sum += (int16_t)x[i] * v[i];
    return (int32_vec){sum};
#endif
}

INLINE int32_t reduce_sum_int32(int32_vec lanes)
{
    int32_t sum = 0;
    for (int k = 0; k < 2 * LANES; k++)
        sum += lanes[k];
    return sum;
}

/* GROUP_COLS columns reuse each load of v, while the next group is prefetched. */
static void quantized_gemv_transposed(int64_t n, const int8_t *columns, pr_index_list cols,
                                      const int16_t *v, double *out)
{
    enum { CHUNK_ROWS = 8192, GROUP_COLS = 4 };
    _Static_assert((int64_t)CHUNK_ROWS * INT8_MAX * PR_MAX_QUANTIZED_RESIDUAL <= INT32_MAX,
                   "the sum of a chunk must fit 32 bits");
    for (int64_t k = 0; k < cols.count; k += GROUP_COLS) {
        const int8_t *x[2 * GROUP_COLS];
        int64_t sum[GROUP_COLS] = {0};
        UNROLLED for (int c = 0; c < 2 * GROUP_COLS; c++) x[c] =
            columns + cols.data[pr_min(k + c, cols.count - 1)] * n;
        for (int64_t first = 0; first < n; first += CHUNK_ROWS) {
            int32_vec partial[GROUP_COLS] = {{0}};
            for (int64_t i = first; i < pr_min(first + CHUNK_ROWS, n); i += PR_QUANTIZED_PADDING) {
                UNROLLED for (int c = 0; c < GROUP_COLS; c++)
                    __builtin_prefetch(x[GROUP_COLS + c] + i);
                UNROLLED for (int c = 0; c < GROUP_COLS; c++) partial[c] +=
                    multiply_quantized(x[c] + i, v + i);
            }
            UNROLLED for (int c = 0; c < GROUP_COLS; c++) sum[c] += reduce_sum_int32(partial[c]);
        }
        UNROLLED for (int c = 0; c < GROUP_COLS; c++) if (k + c < cols.count) out[k + c] =
            (double)sum[c];
    }
}

static void update_bounds(const pr_bound_update *update, int64_t first, int64_t end, double *bounds,
                          pr_index_list *out)
{
    const pr_bound_update w = *update;
    pr_index_list candidates = *out;
    for (int64_t word = first; word < end; word += 64) {
        const int64_t n = pr_min(64, end - word);
        uint64_t bits = 0;
        for (int64_t k = 0; k < n; k += LANES) {
            const vec bound = w.alpha * load(bounds + word + k, n - k) +
                              w.increment * load(w.weights + word + k, n - k);
            store(bounds + word + k, n - k, bound);
            bits |= get_lane_bits(bound >= w.threshold) << k;
        }
        pr_append_bits(&candidates, word, bits & UINT64_MAX >> (64 - n));
    }
    *out = candidates;
}
