/* Ridge regression without bounds, and its standard form
 *
 *     minimize |y - A u|^2 / 2 + lambda |u|^2 / 2
 *
 * which results from weighting, centering and scaling, and from projecting the unpenalized columns
 * out of A and y. Without penalized columns this is least squares, solved by the projection alone.
 *
 * If the column norms of A differ widely, the columns are equilibrated: the members below then
 * describe B, where A = B diag(column_scales), and solutions are diag(column_scales) u. */
#ifndef PR_RIDGE_PROBLEM_H
#define PR_RIDGE_PROBLEM_H

#include "loss/gram.h"
#include "penalty/penalty.h"

typedef enum pr_ridge_method {
    PR_BY_GRAM,   /* Factor A'A, from moments. */
    PR_BY_KERNEL, /* Factor A A', from rows. */
    PR_BY_SVD     /* Factor A, from rows. */
} pr_ridge_method;

typedef struct pr_ridge_problem {
    const pr_data *data; /* May be NULL with PR_BY_GRAM. */
    const pr_gram *gram; /* Only for PR_BY_GRAM. */
    const pr_scales *scales;
    pr_penalty penalty;
    bool has_intercept;
    pr_ridge_method method;
} pr_ridge_problem;

/* Columns of X, and the factor that multiplies each after centering. */
typedef struct pr_scaled_columns {
    pr_index_list cols;
    double *factor;
} pr_scaled_columns;

/* The unpenalized columns, and an orthonormal basis Q of their span. */
typedef struct pr_unpenalized_block {
    pr_scaled_columns columns;
    int64_t rank;
    pr_matrix_view q;             /* Not set with PR_BY_GRAM. */
    pr_matrix_view basis;         /* The coefficients that give each column of Q. */
    pr_matrix_view solution;      /* The coefficients that give Q Q'y, for each target. */
    pr_matrix_view projected_rhs; /* Q'y */
    pr_matrix_view coupling;      /* Q' times the penalized columns. */
    double condition;             /* Of their Gram matrix with PR_BY_GRAM; otherwise 1. */
    double svd_condition;         /* The same with the other methods; otherwise 0. */
    double *error_bound;          /* By target: the excess RSS due to errors in Q. */
} pr_unpenalized_block;

typedef struct pr_standard_form {
    pr_ridge_problem problem;
    int64_t rows, targets;
    double weight;        /* The sum of the row weights. */
    double *sqrt_weights; /* NULL for unit weights. */
    pr_scaled_columns penalized;
    double *column_scales; /* NULL unless the columns are equilibrated. */
    pr_unpenalized_block unpenalized;
    pr_matrix_view matrix; /* A'A, A A' or A, according to the method. */
    pr_matrix_view rhs;    /* A'y with PR_BY_GRAM; otherwise y. */
    /* The squared norm that the projection subtracted from A, times unpenalized.condition. */
    double deflated_norm;
    /* By target: the center of y, and its sum of squares before and after the projection. */
    double *center, *total_sum_squares, *sum_squares;
} pr_standard_form;

#endif
