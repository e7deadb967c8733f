/* Scalar helpers, and the list of column indices that every layer uses. */
#ifndef PR_SCALAR_H
#define PR_SCALAR_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Rows, columns, targets and lambdas each fit a BLAS integer. Their products need 64 bits. */
#define PR_MAX_SIZE INT32_MAX

typedef struct pr_index_list {
    int32_t *data;
    int64_t count;
} pr_index_list;

static inline pr_index_list pr_slice_list(pr_index_list list, int64_t first, int64_t end)
{
    return (pr_index_list){list.data + first, end - first};
}

static inline void pr_append(pr_index_list *list, int64_t index)
{
    list->data[list->count++] = (int32_t)index;
}

/* Append first + k for each bit k that is set. */
static inline void pr_append_bits(pr_index_list *list, int64_t first, uint64_t bits)
{
    for (; bits; bits &= bits - 1)
        pr_append(list, first + __builtin_ctzll(bits));
}

static inline int64_t pr_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t pr_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t pr_ceil_div(int64_t count, int64_t block)
{
    return (count + block - 1) / block;
}

/* Unlike fmin() and fmax(), these compile to one instruction. A NaN in either yields b. */
static inline double pr_min_double(double a, double b)
{
    return a < b ? a : b;
}

static inline double pr_max_double(double a, double b)
{
    return a > b ? a : b;
}

static inline double pr_clamp(double x, double low, double high)
{
    return pr_max_double(low, pr_min_double(high, x));
}

static inline double pr_square(double x)
{
    return x * x;
}

/* A NULL array of weights means unit weights. */
static inline double pr_get_weight(const double *weights, int64_t i)
{
    return weights ? weights[i] : 1;
}

static inline void pr_copy(int64_t count, const double *source, double *destination)
{
    memcpy(destination, source, (size_t)count * sizeof *destination);
}

static inline void pr_fill(int64_t count, double value, double *destination)
{
    for (int64_t i = 0; i < count; i++)
        destination[i] = value;
}

#endif
