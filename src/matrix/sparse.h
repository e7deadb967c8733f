/* Compressed sparse matrices: the input formats, and the canonical one that the library uses. */
#ifndef PR_SPARSE_H
#define PR_SPARSE_H

#include "base/arena.h"

/* As penreg_data_sparse() received it. */
typedef struct pr_sparse_input {
    const void *values, *starts, *indices;
    penreg_type type, index_type;
    penreg_layout layout;
    int64_t entries;
} pr_sparse_input;

/* major_size sparse vectors of dimension minor_size: the columns in CSC, or the rows in CSR. */
typedef struct pr_sparse {
    int64_t major_size, minor_size;
    const int64_t *starts;
    const int32_t *indices;
    const double *values;
} pr_sparse;

typedef struct pr_sparse_vector {
    const int32_t *indices;
    const double *values;
    int64_t count;
} pr_sparse_vector;

static inline pr_sparse_vector pr_get_sparse_vector(const pr_sparse *a, int64_t major_index)
{
    const int64_t start = a->starts[major_index];
    return (pr_sparse_vector){a->indices + start, a->values + start,
                              a->starts[major_index + 1] - start};
}

/* An indexed access costs about 3 streamed ones, and each vector's mispredicted loop exit 20. */
enum { PR_SPARSE_ENTRY_COST = 3, PR_SPARSE_VECTOR_COST = 20 };

static inline double pr_estimate_sparse_cost(int64_t entries, int64_t vector_count)
{
    return PR_SPARSE_ENTRY_COST * (double)entries + PR_SPARSE_VECTOR_COST * (double)vector_count;
}

/* The cost of X'X for a CSC matrix: one pass to transpose it, and the products of each entry with
 * half of its row, if the rows have about equal lengths. */
static inline double pr_estimate_sparse_product_cost(const pr_sparse *x)
{
    const int64_t entries = x->starts[x->major_size];
    return pr_estimate_sparse_cost(entries, x->major_size) *
           (1 + (double)entries / (double)x->minor_size / 2);
}

static inline double pr_sparse_dot(pr_sparse_vector x, const double *v)
{
    double even = 0;
    double odd = 0;
    int64_t e = 0;
    for (; e + 2 <= x.count; e += 2) {
        even += x.values[e] * v[x.indices[e]];
        odd += x.values[e + 1] * v[x.indices[e + 1]];
    }
    if (e < x.count) even += x.values[e] * v[x.indices[e]];
    return even + odd;
}

/* y += a w x */
static inline void pr_sparse_axpy(pr_sparse_vector x, double a, const double *weights, double *y)
{
    if (weights)
        for (int64_t e = 0; e < x.count; e++)
            y[x.indices[e]] += a * x.values[e] * weights[x.indices[e]];
    else
        for (int64_t e = 0; e < x.count; e++)
            y[x.indices[e]] += a * x.values[e];
}

/* The position of the first entry of a sorted vector whose index is >= `index`. */
int64_t pr_find_lower_bound(pr_sparse_vector vector, int64_t index);

/* Validate the structure, and convert to CSC with sorted indices and no duplicates. Arrays that are
 * in that form already are borrowed. */
penreg_status pr_convert_to_csc(pr_arena *arena, const pr_sparse_input *input, int64_t rows,
                                int64_t cols, pr_sparse *out);

/* The vectors of the result are sorted, and duplicate entries are summed. */
penreg_status pr_sparse_transpose(pr_arena *arena, pr_sparse a, pr_sparse *out);

#endif
