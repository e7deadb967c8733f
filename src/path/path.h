/* The fits along a grid, for each target. */
#ifndef PR_PATH_H
#define PR_PATH_H

#include "base/parallel_blas.h"

typedef enum pr_storage {
    PR_SPARSE = 0,  /* `count` values that are not zero, with their columns. */
    PR_DENSE = 1,   /* A value for every column. */
    PR_FACTORED = 2 /* None: see pr_factors. */
} pr_storage;

typedef struct pr_point {
    double lambda, intercept, gap, explained, df, gcv;
    int64_t iterations;
    bool converged;
    pr_storage storage;
    int64_t count;
    int32_t *columns;
    double *values;
} pr_point;

/* One target's points, in the order of its grid. Targets are fitted concurrently, so each has an
 * arena. */
typedef struct pr_target_path {
    pr_arena arena;
    int64_t length;
    pr_point *points;
    double ridge_unit; /* Turns lambda into the shift of the eigenvalues. */
} pr_target_path;

/* Many ridge fits in the memory of one factorization: coefficients = basis c. The first
 * unpenalized_rank spectral coefficients c are the target's projected_rhs, and the others are
 * projected_rhs / (eigenvalue + shift). */
typedef struct pr_factors {
    int64_t unpenalized_rank;
    pr_matrix_view basis, projected_rhs;
    double *eigenvalues;
} pr_factors;

struct penreg_path {
    pr_arena arena;
    int64_t cols, targets;
    double weight, l1_ratio;
    penreg_family family;
    bool has_offset;
    pr_target_path *target_paths;
    pr_factors factors;
    const penreg_metadata *metadata; /* NULL unless loaded. A cross-validation may own it. */
};

penreg_status pr_path_create(int64_t cols, int64_t targets, penreg_path **out);
void pr_path_free(penreg_path *path);
PR_DEFINE_FREE_ON_ERROR(pr_path_free_on_error, penreg_path, pr_path_free)

/* Give a target path this many empty points. */
penreg_status pr_allocate_points(pr_target_path *target_path, int64_t length);

/* Set the explained deviance and the GCV score from the loss, the null model's loss, and the df. */
void pr_set_fit_statistics(const penreg_path *path, pr_point *point, double loss, double null_loss);

/* A range of one target's points. */
typedef struct pr_path_slice {
    const penreg_path *path;
    int64_t target, first, count;
} pr_path_slice;

static inline const pr_point *pr_get_points(pr_path_slice slice)
{
    return slice.path->target_paths[slice.target].points + slice.first;
}

/* The longest prefix of a slice whose points are all factored, or all not. */
pr_path_slice pr_get_uniform_prefix(pr_path_slice slice);

static inline pr_path_slice pr_skip_prefix(pr_path_slice slice, pr_path_slice prefix)
{
    return (pr_path_slice){slice.path, slice.target, slice.first + prefix.count,
                           slice.count - prefix.count};
}

/* Whether two slices of one path have the same lambdas, in the same unit. */
bool pr_have_same_shifts(pr_path_slice a, pr_path_slice b);

/* The spectral coefficients of factored points. */
void pr_compute_spectral_coefficients(pr_path_slice slice, const pr_kernels *kernels,
                                      pr_matrix_view out);

/* The coefficients of all columns. */
penreg_status pr_expand_coefficients(pr_path_slice slice, const pr_exec_context *exec,
                                     pr_matrix_view out);

/* The coefficients of the columns that some point uses. */
penreg_status pr_expand_used_coefficients(pr_arena *arena, pr_path_slice slice,
                                          const pr_exec_context *exec, pr_index_list *cols,
                                          pr_matrix_view *out);

penreg_status pr_count_nonzeros(pr_path_slice slice, const pr_exec_context *exec, double *out);

/* Whether some point has a lambda of zero, or else one above zero. */
bool pr_has_point(const penreg_path *path, bool at_zero);

/* The first point that did not converge, or NULL. */
const pr_point *pr_find_nonconverged(const pr_target_path *target_path);

#endif
