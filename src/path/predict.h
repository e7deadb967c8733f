/* The linear predictor of a path's fits on a subset of rows. */
#ifndef PR_PREDICT_H
#define PR_PREDICT_H

#include "base/low_rank.h"
#include "matrix/matrix.h"
#include "path/path.h"

/* ---- Ridge filter factors -------------------------------------------------------------------- */

/* Functions of an eigenvalue e, and of shift = max(lambda * unit, min_shift). */
typedef enum pr_filter_kind {
    PR_FILTER_COEFFICIENT, /* 1 / (e + shift) */
    PR_FILTER_RESIDUAL     /* shift / (e + shift) */
} pr_filter_kind;

typedef struct pr_filter_spec {
    pr_filter_kind kind;
    int64_t rank;
    const double *eigenvalues;
    double unit, min_shift;
} pr_filter_spec;

/* The compressed rank x lambdas table of filter factors, for all targets on one grid. */
typedef struct pr_shared_filters {
    bool is_compressed; /* False if compression would save nothing. */
    pr_path_slice grid;
    pr_low_rank table;
} pr_shared_filters;

void pr_compute_residual_filter(const pr_kernels *kernels, int64_t rank, const double *eigenvalues,
                                double shift, double *out);

/* `use_count` is the number of matrices that will be multiplied by the table. */
penreg_status pr_share_filters(pr_arena *arena, const pr_filter_spec *spec, pr_path_slice grid,
                               int64_t use_count, const pr_exec_context *exec,
                               pr_shared_filters *out);

static inline bool pr_has_shared_filters(const pr_shared_filters *filters, pr_path_slice slice)
{
    return filters->is_compressed && pr_have_same_shifts(slice, filters->grid);
}

/* ---- Prediction ------------------------------------------------------------------------------ */

typedef struct pr_predictor {
    const pr_data *data;
    pr_index_view rows;
    bool has_components;
    pr_matrix_view components; /* X[rows] times the basis of a factored path. */
    pr_shared_filters filters;
} pr_predictor;

/* Precomputes `components` if that is cheaper for about `point_count` fits of a factored
 * path. */
penreg_status pr_precompute_components(pr_arena *arena, pr_predictor *predictor,
                                       const penreg_path *path, int64_t point_count,
                                       const pr_exec_context *exec);

/* Writes rows x slice.count linear predictors, including the offset. */
penreg_status pr_predict(const pr_predictor *predictor, pr_path_slice slice,
                         const pr_exec_context *exec, pr_matrix_view out);

#endif
