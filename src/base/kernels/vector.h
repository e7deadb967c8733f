/* A SIMD vector of VECTOR_BYTES, and the operations on it that C's operators lack. */
#ifndef PR_VECTOR_H
#define PR_VECTOR_H

#include "base/kernels.h"

#if VECTOR_BYTES > 16
#include <immintrin.h>
#endif

typedef double vec __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t mask __attribute__((vector_size(VECTOR_BYTES)));

#define LANES ((int64_t)(VECTOR_BYTES / sizeof(double)))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

INLINE vec broadcast(double x)
{
    return x - (vec){0};
}

/* All bits set in the first `count` lanes. */
INLINE mask make_prefix_mask(int64_t count)
{
    mask lane = {0};
    UNROLLED for (int k = 0; k < LANES; k++) lane[k] = k;
    return lane < count;
}

/* Loads and stores access at most `remaining` elements, so that a loop needs no scalar tail. */
INLINE vec load(const double *source, int64_t remaining)
{
    vec v;
    if (__builtin_expect(remaining >= LANES, 1)) {
        memcpy(&v, source, sizeof v);
        return v;
    }
#if VECTOR_BYTES == 64
    return _mm512_maskz_loadu_pd((__mmask8)((1U << remaining) - 1), source);
#elif VECTOR_BYTES == 32
    return _mm256_maskload_pd(source, (__m256i)make_prefix_mask(remaining));
#else
    return (vec){*source, 0};
#endif
}

INLINE void store(double *destination, int64_t remaining, vec v)
{
    if (__builtin_expect(remaining >= LANES, 1)) {
        memcpy(destination, &v, sizeof v);
        return;
    }
#if VECTOR_BYTES == 64
    _mm512_mask_storeu_pd(destination, (__mmask8)((1U << remaining) - 1), v);
#elif VECTOR_BYTES == 32
    _mm256_maskstore_pd(destination, (__m256i)make_prefix_mask(remaining), v);
#else
    *destination = v[0];
#endif
}

INLINE vec select_lanes(mask condition, vec if_true, vec if_false)
{
    return (vec)((condition & (mask)if_true) | (~condition & (mask)if_false));
}

/* The weights from index i of n on; lanes past the end are 0. */
INLINE vec load_weights(const double *weights, int64_t i, int64_t n)
{
    if (weights) return load(weights + i, n - i);
    return n - i >= LANES ? broadcast(1)
                          : select_lanes(make_prefix_mask(n - i), broadcast(1), broadcast(0));
}

INLINE vec abs_lanes(vec v)
{
    return (vec)((mask)v & INT64_MAX);
}

INLINE vec max_lanes(vec a, vec b)
{
#if VECTOR_BYTES == 64
    return _mm512_max_pd(a, b);
#elif VECTOR_BYTES == 32
    return _mm256_max_pd(a, b);
#else
    return select_lanes(a > b, a, b);
#endif
}

INLINE double reduce_sum(vec v)
{
#if VECTOR_BYTES == 64
    return _mm512_reduce_add_pd(v);
#elif VECTOR_BYTES == 32
    return (v[0] + v[2]) + (v[1] + v[3]);
#else
    return v[0] + v[1];
#endif
}

INLINE double reduce_max(vec v)
{
    double maximum = v[0];
    UNROLLED for (int k = 1; k < LANES; k++) maximum = pr_max_double(maximum, v[k]);
    return maximum;
}

/* Bit k is set where lane k is. */
INLINE uint64_t get_lane_bits(mask lanes)
{
#if VECTOR_BYTES == 64
    return _mm512_movepi64_mask((__m512i)lanes);
#elif VECTOR_BYTES == 32
    return (uint64_t)_mm256_movemask_pd((__m256d)lanes);
#else
    return (uint64_t)((lanes[0] & 1) | (lanes[1] & 2));
#endif
}

/* Adding this to a smaller number rounds it to an integer, which then fills the low bits. */
#define ROUNDING_SHIFT 0x1.8p52

#endif
