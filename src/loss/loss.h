/* The loss interface: a smooth function of theta, the coefficients of the standardized columns Z,
 * with the intercept always at its optimum. Between evaluations the solvers work on a quadratic
 * model with Hessian H. For squared error the model is the loss; for a likelihood it is the local
 * approximation of iteratively reweighted least squares.
 *
 * The negative gradient is Z'r, for the weighted residual r. An array that is passed beside a list
 * of columns follows the order of the list. Debug builds assert the order of calls below. */
#ifndef PR_LOSS_H
#define PR_LOSS_H

#include "base/tolerances.h"
#include "family/family.h"
#include "matrix/column_stats.h"

typedef struct pr_loss pr_loss;

/* The cost of evaluating a likelihood on one row, in multiply-adds. */
enum { PR_LIKELIHOOD_ROW_COST = 30 };

/* The change of the linear predictor from the accepted point to the evaluated one. */
typedef struct pr_predictor_step {
    double max_abs;
    double max_nonrecession; /* Over the rows whose loss would eventually rise along the step. */
} pr_predictor_step;

/* The precision of one column, under the working weights. */
typedef struct pr_column_precision {
    double squared_norm; /* Before centering: the scale of the Hessian's rounding errors. */
    /* Z v is indistinguishable from zero if its norm is below sum_j |v_j| resolution_j. */
    double resolution;
} pr_column_precision;

/* The rounding error of one entry of the negative gradient, at a given residual. */
typedef struct pr_gradient_error {
    double product; /* Of computing z'r. */
    double data;    /* The same, plus the effect of rounding the entries of X as they were given. */
} pr_gradient_error;

/* The effects of moving the dual point from the residual r to r - H Z v. */
typedef struct pr_dual_correction {
    double loss_gap;        /* The loss's part of the duality gap; infinite if infeasible. */
    double gradient_change; /* A bound for every column. */
} pr_dual_correction;

/* Every loss provides every operation. */
typedef struct pr_loss_ops {
    /* Columns must be loaded before any other use. Eviction lets their memory be reused. */
    penreg_status (*load_columns)(pr_loss *loss, pr_index_list cols);
    void (*evict_columns)(pr_loss *loss, const bool *is_needed);
    /* The value of x_j at which pr_loss.intercept applies. */
    double (*get_column_shift)(const pr_loss *loss, int64_t j);

    /* Evaluate the loss and the residual from scratch; theta is zero outside the support. */
    void (*evaluate)(pr_loss *loss, pr_index_list support, const double *theta);
    void (*compute_neg_gradient)(pr_loss *loss, pr_index_list cols, double *out);
    /* Only between evaluate() and accept_point(). */
    pr_predictor_step (*measure_predictor_step)(const pr_loss *loss);
    void (*accept_point)(pr_loss *loss);
    /* Take the Hessian at the accepted point. This outdates all column curvatures. */
    void (*update_hessian)(pr_loss *loss);
    void (*update_column_curvature)(pr_loss *loss, pr_index_list cols);

    /* The quadratic model. These need the curvatures of their columns to be up to date. */
    double (*get_neg_gradient)(pr_loss *loss, int64_t j);
    void (*update_coordinate)(pr_loss *loss, int64_t j, double step);
    /* out = H v, and a block of H, which is fastest with few columns on the right. */
    void (*apply_hessian)(pr_loss *loss, pr_index_list cols, const double *v, double *out);
    void (*compute_hessian_block)(pr_loss *loss, pr_index_list left, pr_index_list right,
                                  pr_matrix_view out);
    /* Compute v'H v. The next two use this direction, until an evaluation or a Hessian product. */
    penreg_status (*set_direction)(pr_loss *loss, pr_index_list cols, const double *v,
                                   double *curvature);
    void (*step_along_direction)(pr_loss *loss, double length);
    pr_dual_correction (*measure_correction)(const pr_loss *loss, double curvature);

    /* For certificates */
    pr_column_precision (*get_column_precision)(const pr_loss *loss, int64_t j);
    /* At the current residual. `out` is indexed by column. */
    void (*bound_gradient_errors)(const pr_loss *loss, pr_index_list cols, pr_gradient_error *out);
    /* Restore sum(r) = 0 after steps, which makes pr_loss.residual valid again. */
    void (*center_residual)(pr_loss *loss);
    /* Clamp the centered residual to the domain of the dual objective. */
    void (*clamp_residual)(pr_loss *loss);

    /* In multiply-adds: compute_neg_gradient() or half of apply_hessian(), and a Hessian block. */
    double (*estimate_pass_cost)(const pr_loss *loss, pr_index_list cols);
    double (*estimate_hessian_cost)(const pr_loss *loss, pr_index_list left, int64_t right_count);
} pr_loss_ops;

struct pr_loss {
    pr_loss_ops ops;
    const pr_exec_context *exec;
    bool is_quadratic;     /* The Hessian is constant. */
    bool has_residual;     /* It works on rows, and not on a Gram matrix. */
    bool has_only_moments; /* It works on a Gram matrix, and there are no rows to fall back on. */
    int64_t row_count;     /* The length of the residual. */
    const pr_row_weights *row_weights; /* Only with has_residual. */
    double weight;                     /* The sum of the row weights, W = |z_j|^2. */
    int64_t rank_limit;                /* The rank of Z cannot exceed this. */
    double null_value, null_curvature; /* At theta = 0; the second is the sum of the variances. */
    double *curvature;                 /* The diagonal of H, by column. */
    int64_t hessian_version;           /* Increases whenever H changes. */

    /* From the last evaluation */
    double value;
    double intercept;
    const double *residual; /* Only with has_residual. */
    double pearson;         /* Scaling r by s adds at most (1 - s)^2 pearson to the duality gap. */
    double intercept_error; /* An inexact intercept adds at most this to a gradient entry. */
    double gradient_error_bound; /* The rounding error of a gradient entry. */
    double value_error_bound;    /* The rounding error of `value`. */
    double min_value_error;      /* The part of it that does not depend on theta. */
    double cancellation; /* For squared error: the squared terms of Z theta over those of y. */
    double gram_error;   /* The effect of the Gram matrix's rounding on the loss; 0 with rows. */
};

/* One target of a data set. */
typedef struct pr_target {
    const pr_data *data;
    int64_t index;
    const pr_scales *scales;
    bool has_intercept;
    const pr_family *family;
} pr_target;

#endif
