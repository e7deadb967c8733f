/* Extension of the default lambda grid below its last point. A target's grid is extended while its
 * minimum error is at the last point, or while that point is on a plateau (see plateau.h). */
#ifndef PR_GRID_EXTENSION_H
#define PR_GRID_EXTENSION_H

#include "cv/plateau.h"
#include "cv/result.h"

/* Each array has one entry per target. */
typedef struct pr_grid_extension {
    pr_problem_cache *problem;
    const penreg_options *options;
    const penreg_cv *cv;
    pr_double_array *grids;           /* Including all points of a possible extension. */
    pr_double_array *requested_grids; /* The prefixes of `grids` to fit next. */
    int64_t *scored_lengths;          /* Points that have their errors. */
    int64_t *accepted_lengths;        /* The length that the extension rules accept. */
    int64_t *edge_limits;             /* Maximum length for a minimum at the edge. */
    int64_t *tested_lengths;          /* Accepted length at the last plateau test. */
    pr_plateau_query *plateau_queries;
} pr_grid_extension;

/* Requires cv->path, the first fit to all rows. */
penreg_status pr_grid_extension_init(pr_arena *arena, pr_problem_cache *problem,
                                     const penreg_options *options, const penreg_cv *cv,
                                     pr_grid_extension *out);

/* Requests every point up to the edge limits, before any is scored. */
void pr_request_edge_points(const pr_grid_extension *extension);

/* Call when every point of cv->path is scored. Applies the extension rules and sets
 * requested_grids; `has_new_points` reports whether those must be fitted and scored. */
penreg_status pr_extend_grids(const pr_grid_extension *extension, const pr_exec_context *exec,
                              bool *has_new_points);

#endif
