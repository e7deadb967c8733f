/* The elastic net with penalty factors and bounds. Ridge and the lasso are its two ends. */
#ifndef PR_ELASTIC_NET_H
#define PR_ELASTIC_NET_H

#include "base/arena.h"
#include "base/double_array.h"
#include "penalty/penalty.h"

typedef struct pr_elastic_net_params {
    int64_t cols;
    const double *scales; /* Of the columns; 0 for a constant one. */
    double l1_ratio;
    bool standardize; /* The penalty applies to theta, and otherwise to beta. */
    bool has_bounds;
    pr_double_array factors, lower, upper; /* The bounds apply to beta. */
} pr_elastic_net_params;

penreg_status pr_create_elastic_net(pr_arena *arena, const pr_elastic_net_params *params,
                                    pr_penalty *out);

#endif
