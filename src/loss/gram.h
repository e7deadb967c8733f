/* The sufficient statistics of squared error, in the solvers' coordinates: Z'WZ and Z'Wy. */
#ifndef PR_GRAM_H
#define PR_GRAM_H

#include "loss/loss.h"
#include "matrix/moments.h"

typedef struct pr_gram {
    int64_t cols, targets, rows;
    double weight;
    bool has_intercept;
    bool has_only_moments; /* The caller sets this if the rows are not available. */
    pr_scales scales;
    pr_column_stats *y;               /* Of each target. */
    pr_matrix_view null_neg_gradient; /* Z'Wy */
    /* From pr_build_dense_gram(): the columns of H = Z'WZ, with both triangles. */
    const double **columns;
    /* From pr_build_sparse_gram(): H = S - v v', with the columns of S and v = mean_correction. */
    pr_sparse_vector *sparse;
    double *mean_correction;
} pr_gram;

penreg_status pr_build_dense_gram(pr_arena *arena, const pr_exec_context *exec,
                                  const penreg_moments *moments, bool has_intercept, pr_gram *out);
penreg_status pr_build_sparse_gram(pr_arena *arena, const pr_exec_context *exec,
                                   const pr_data *data, bool has_intercept, pr_gram *out);

#endif
