/* The SVD of B diag(scales), where the scales differ so much that an ordinary SVD would lose the
 * small columns in the rounding errors of the large ones. The result is exact for a B whose columns
 * are each perturbed by rounding, whatever the scales. */
#ifndef PR_GRADED_SVD_H
#define PR_GRADED_SVD_H

#include "base/parallel_blas.h"

typedef struct pr_graded_svd {
    pr_matrix_view left, right;
    double *values;        /* Descending and positive. */
    double relative_error; /* Of the singular triplets, as measured. */
    double dropped_scale;  /* The largest scale of a column that was found to be dependent. */
} pr_graded_svd;

/* Destroys b, which must have rows <= cols. The component of a column orthogonal to the earlier
 * pivot columns counts as zero if its norm, before scaling, is at most `resolution`. */
penreg_status pr_compute_graded_svd(pr_arena *arena, const pr_exec_context *exec, pr_matrix_view b,
                                    const double *scales, double resolution, pr_graded_svd *out);

#endif
