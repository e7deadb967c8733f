/* Argument validation shared by the public functions, and the handles private to this layer. */
#ifndef PR_ARGUMENTS_H
#define PR_ARGUMENTS_H

#include "matrix/matrix.h"
#include "path/settings.h"

#define PR_NOT_NULL(argument) PR_REQUIRE(argument, PENREG_ERR_ARGUMENT, #argument " is NULL")

/* An output handle is NULL after any failure. */
#define PR_CLEAR_OUT(out)                                                                          \
    do {                                                                                           \
        PR_NOT_NULL(out);                                                                          \
        *(out) = NULL;                                                                             \
    } while (0)

penreg_status pr_check_range(const char *name, int64_t value, int64_t min, int64_t max);

/* Checks a dimension: min <= value <= PR_MAX_SIZE. */
penreg_status pr_check_size(const char *name, int64_t value, int64_t min);

/* Checks that an output array holds at least `required_length` elements. */
penreg_status pr_check_capacity(const char *name, const void *array, int64_t length,
                                int64_t required_length);

/* Writes a single value to an output array. */
penreg_status pr_write_scalar(double value, double *out, int64_t length);

struct penreg_data {
    pr_arena arena;
    pr_matrix x; /* A sparse one is filled in by each call. */
    pr_sparse_input compressed;
    const double *y, *weights, *offset;
    int64_t targets;
};

/* A validated data handle in the internal representation. pr_init_input() takes NULL options for
 * prediction, which reads only X and the offset. */
typedef struct pr_input {
    pr_arena arena;
    pr_matrix x;
    pr_data data;
} pr_input;

penreg_status pr_init_input(pr_input *input, const penreg_data *data, const penreg_options *options,
                            const pr_exec_context *exec);

/* Checks that the weight sum is positive, and in the range in which weighted sums cannot
 * overflow. */
penreg_status pr_check_weight_sum(double weight_sum);

/* Returns the default options for NULL. */
const penreg_options *pr_get_options_or_defaults(const penreg_options *options);

/* Checks that the options are consistent with each other and with the dimensions. */
penreg_status pr_check_options(const penreg_options *options, int64_t cols, int64_t targets);

const pr_exec_context *pr_begin_call_with_options(pr_call_state *call,
                                                  const penreg_options *options);

#endif
