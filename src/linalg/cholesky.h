/* The Cholesky factor of H_AA + diag(shift), updated as columns enter and leave the set A. */
#ifndef PR_CHOLESKY_H
#define PR_CHOLESKY_H

#include "loss/loss.h"

enum { PR_MAX_FACTOR_ORDER = 8192 };

typedef struct pr_cholesky {
    pr_arena *arena;
    pr_loss *loss;
    pr_index_list cols;
    bool *is_member;          /* By column. */
    double *shift;            /* By column. */
    pr_matrix_view storage;   /* The factor is its leading lower triangle. */
    pr_matrix_view workspace; /* For entering and leaving columns. */
    bool *is_dependent;       /* Workspace, by index in cols. */
    /* A column is dependent if its pivot is below min_pivot (pivot_scale + shift). */
    double min_pivot;
    const double *pivot_scale; /* By column. */
    bool keeps_hessian;        /* In the upper triangle of storage, for refactorization. */
    double *diagonal;          /* Of the Hessian, by column. */
} pr_cholesky;

penreg_status pr_cholesky_init(pr_cholesky *factor, pr_arena *arena, pr_loss *loss, int64_t cols,
                               bool keeps_hessian);
void pr_cholesky_clear(pr_cholesky *factor);

/* Append columns whose shifts are set, skipping any that depends on earlier ones. With
 * force_pivot the first is appended regardless, with the minimum pivot: the next Newton step then
 * follows the null vector until another coefficient reaches zero and its column is removed. */
penreg_status pr_cholesky_add_columns(pr_cholesky *factor, pr_index_list cols, bool force_pivot);

/* The multiply-adds of appending `count` columns, after which the factor contains cols. */
double pr_estimate_update_cost(const pr_loss *loss, int64_t count, pr_index_list cols);

/* Append column j, given its row of the factor, which ends with the diagonal entry. */
penreg_status pr_cholesky_append_row(pr_cholesky *factor, int64_t j, const double *row);

/* Whether the factor contains all of cols, and every pivot exceeds PR_MIN_INDEPENDENT_PIVOT. */
bool pr_cholesky_proves_independent(const pr_cholesky *factor, pr_index_list cols);

/* Factor the stored Hessian with the current shifts. On failure the factor is cleared. Requires
 * keeps_hessian. */
penreg_status pr_cholesky_refactorize(pr_cholesky *factor);

/* Remove cols.data[k] for each k with is_leaving[k]. */
void pr_cholesky_remove_columns(pr_cholesky *factor, const bool *is_leaving);

/* x = M^-1 x and x = M x, for the factored matrix M. */
void pr_cholesky_solve(const pr_cholesky *factor, double *x);
void pr_cholesky_multiply(const pr_cholesky *factor, double *x);

#endif
