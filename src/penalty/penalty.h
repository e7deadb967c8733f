/* The penalty interface, in the solvers' coordinates theta_j = scale_j beta_j. Bounds on the
 * coefficients are part of the penalty.
 *
 * Operations on lists of columns go through pr_penalty_ops. The inner loops of the solvers assume a
 * separable penalty, and inline the functions of scalar_penalty.h on pr_get_column_penalty(). */
#ifndef PR_PENALTY_H
#define PR_PENALTY_H

#include "penalty/scalar_penalty.h"

typedef struct pr_penalty pr_penalty;

/* The L1 term is multiplied by lambda, and the L2 term by lambda l2_unit. */
typedef struct pr_penalty_strength {
    double lambda, l2_unit;
} pr_penalty_strength;

/* Where the penalty is evaluated. Both arrays are indexed by column. */
typedef struct pr_penalty_point {
    pr_penalty_strength strength;
    const double *theta;
    const double *neg_gradient; /* Of the loss. */
} pr_penalty_point;

/* Output arrays follow the order of `cols`. `slack` bounds the error of each gradient entry. */
typedef struct pr_penalty_ops {
    double (*evaluate)(const pr_penalty *penalty, pr_penalty_strength strength, pr_index_list cols,
                       const double *theta);
    /* The signed distance of each gradient entry from the subdifferential; 0 at an optimum. */
    void (*compute_kkt_violations)(const pr_penalty *penalty, const pr_penalty_point *point,
                                   pr_index_list cols, double *out);
    /* For penalized columns at zero: the lambda below which each would enter. */
    void (*compute_dual_norms)(const pr_penalty *penalty, const double *neg_gradient,
                               pr_index_list cols, double *out);
    /* The least divisor >= min_divisor that makes the gradient dual feasible. Columns at zero have
     * the additional slack `zero_slack`. */
    double (*compute_dual_divisor)(const pr_penalty *penalty, const pr_penalty_point *point,
                                   pr_index_list cols, double slack, double zero_slack,
                                   double min_divisor);
    /* The penalty's part of the duality gap, at `scale` times the gradient. */
    double (*compute_fenchel_gap)(const pr_penalty *penalty, const pr_penalty_point *point,
                                  pr_index_list cols, double slack, double scale);
} pr_penalty_ops;

/* The arrays are indexed by column. */
struct pr_penalty {
    const pr_penalty_ops *ops;
    int64_t cols;
    pr_index_list used;        /* The columns that are neither excluded nor constant. */
    pr_index_list unpenalized; /* Those of them with a penalty factor of zero. */
    bool has_l1, has_l2, has_bounds;
    double *l1, *l2;       /* Column j costs l1_j |theta_j| + l2_j theta_j^2 / 2 at strength 1. */
    double min_l1;         /* Over the penalized columns. */
    double *norm;          /* Among equal fits, the least sum of (norm_j theta_j)^2 is chosen. */
    double *lower, *upper; /* Only with has_bounds. */
};

static inline pr_scalar_penalty pr_get_column_penalty(const pr_penalty *penalty,
                                                      pr_penalty_strength strength, int64_t j)
{
    return (pr_scalar_penalty){.l1 = strength.lambda * penalty->l1[j],
                               .l2 = strength.lambda * strength.l2_unit * penalty->l2[j],
                               .lower = penalty->has_bounds ? penalty->lower[j] : -INFINITY,
                               .upper = penalty->has_bounds ? penalty->upper[j] : INFINITY};
}

/* The magnitude of the gradient of a column at zero, in the directions that its bounds allow. */
static inline double pr_get_projected_gradient_norm(const pr_penalty *penalty, int64_t j,
                                                    double neg_gradient)
{
    if (!penalty->has_bounds) return fabs(neg_gradient);
    return pr_max_double(penalty->upper[j] > 0 ? neg_gradient : -DBL_MAX,
                         penalty->lower[j] < 0 ? -neg_gradient : -DBL_MAX);
}

#endif
