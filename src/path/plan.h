/* The choice of method, as a pure function of sizes and flags. Every method gives the same fit to
 * within tol, so a test may force any one that the problem supports: see pr_fit_path_with_plan().
 */
#ifndef PR_PLAN_H
#define PR_PLAN_H

#include "direct/spectrum.h"
#include "loss/representation.h"

/* What is to be fitted. */
typedef struct pr_plan_input {
    int64_t rows, cols, targets;
    bool has_rows, has_moments;
    pr_matrix_traits traits;     /* Only with has_rows. */
    double sparse_product_count; /* The entries of a sparse X'X; infinite if not counted. */
    bool is_fold;                /* A fold borrows the quantized matrix of the whole data. */
    bool needs_spectrum;         /* For leave-one-out, whatever it costs. */

    bool is_quadratic, has_l1, has_bounds, has_unpenalized, descent_only;
    int64_t lambda_count;
    bool has_zero_lambda, has_positive_lambda;
} pr_plan_input;

typedef enum pr_path_method {
    PR_ITERATIVE,           /* Any problem. */
    PR_DIRECT_RIDGE,        /* Squared error without an L1 term or bounds. */
    PR_PRINCIPAL_COMPONENTS /* A likelihood on rows, with only an L2 term on every column. */
} pr_path_method;

typedef struct pr_plan {
    pr_path_method method; /* The other two fall back on PR_ITERATIVE where they lose accuracy. */
    pr_representation_kind representation; /* For the iterative solver. */
    bool quantizes;                        /* Screen rows on a quantized copy. */
    bool partitions_grid;                  /* Threads take interleaved parts of one grid. */
    pr_ridge_method factorization;         /* The first to be tried for a ridge spectrum. */
    bool supports_svd;                     /* The rows can be read as a dense matrix. */
    bool factorizes_zero_lambda; /* The points at lambda = 0 are solved by direct least squares. */
    bool tries_normal_equations; /* For those, before the SVD of the rows. */
} pr_plan;

pr_plan pr_choose_plan(const pr_plan_input *input);

/* Whether the plan depends on sparse_product_count, which takes a pass over X to find. */
bool pr_needs_product_count(const pr_plan_input *input);

/* The passes over X that the iterative solver would take from rows. */
double pr_estimate_pass_count(const pr_plan_input *input);

#endif
