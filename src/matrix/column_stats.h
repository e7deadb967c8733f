/* The single pass over X that precedes a fit from rows: it validates the values, computes each
 * column's center and scale, and can make a quantized copy. */
#ifndef PR_COLUMN_STATS_H
#define PR_COLUMN_STATS_H

#include "matrix/mean_variance.h"

/* The solvers use z = (x - center) / scale, for which sum w z^2 = sum w. Without an intercept the
 * centers are zero. A scale of zero marks a constant column. */
typedef struct pr_scales {
    pr_double_double *center;
    double *scale;
} pr_scales;

/* A dense X in one byte per entry: x - center = step codes + e, on the rows with positive weight.
 */
typedef struct pr_quantized_matrix {
    int64_t padded_rows;
    int8_t *codes;
    pr_quantization_params *columns;
} pr_quantized_matrix;

penreg_status pr_allocate_scales(pr_arena *arena, int64_t cols, pr_scales *out);

/* `quantized` may be NULL, and must be unless the matrix has the trait supports_quantization. */
penreg_status pr_compute_column_stats(pr_arena *arena, const pr_data *data,
                                      const pr_exec_context *exec, bool is_centered,
                                      pr_scales *scales, pr_quantized_matrix *quantized);

/* The arguments of pr_compute_column_stats(), as each format's operation receives them. */
typedef struct pr_stats_pass {
    const pr_data *data;
    bool is_centered;
    const pr_scales *scales;
    const pr_quantized_matrix *quantized;
    int64_t chunk_count;
} pr_stats_pass;

/* For implementations of that operation: validate column j, and store its center and scale. */
penreg_status pr_record_column_stats(const pr_stats_pass *pass, const pr_exec_context *exec,
                                     int64_t j, const pr_column_stats *stats);

#endif
