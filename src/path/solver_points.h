/* Converting the iterative solver's solution to a point of a path, in the units of X. */
#ifndef PR_SOLVER_POINTS_H
#define PR_SOLVER_POINTS_H

#include "path/path.h"
#include "path/settings.h"
#include "solver/solver.h"

/* What is the same for all points. */
typedef struct pr_point_format {
    const penreg_path *path;
    const penreg_options *options;
    const pr_scales *scales;
    pr_index_list constant_at_bound; /* Constant columns whose bounds exclude zero. */
} pr_point_format;

penreg_status pr_point_format_init(pr_point_format *format, pr_arena *arena,
                                   const penreg_path *path, const penreg_options *options,
                                   const pr_scales *scales);

/* Set all but the point's lambda. The coefficients are allocated in the arena. */
penreg_status pr_store_solver_point(pr_arena *arena, const pr_point_format *format,
                                    const pr_iterate *iterate, const pr_solve_info *info,
                                    pr_point *point);

#endif
