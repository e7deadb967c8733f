/* The working set: admitting the columns that violate their KKT condition, and evicting inactive
 * ones. A column's threshold is lambda times its L1 weight. In the null fit, and for an iterate
 * that is not screened, these functions do nothing. */
#ifndef PR_SCREENING_H
#define PR_SCREENING_H

#include "loss/representation.h"
#include "solver/iterate.h"

typedef struct pr_screener pr_screener;

/* Without an L1 term no column stays at zero, and a Gram matrix has the whole gradient anyway. */
static inline bool pr_is_screened(const pr_iterate *iterate)
{
    return iterate->penalty->has_l1 && iterate->loss->has_residual;
}

/* Also sets the initial working set. */
penreg_status pr_screener_create(pr_iterate *iterate, const pr_representation *representation,
                                 pr_screener **out);

#define PR_ADMIT_ONLY_VIOLATORS 1.0 /* As an admit_ratio. */

/* Admit columns whose gradient exceeds admit_ratio times their threshold. Unless has_violator is
 * set, it is proved that no outside column exceeds its threshold. */
penreg_status pr_screen_columns(pr_screener *screener, double admit_ratio, bool *has_violator);

/* Admit the column with the largest gradient for its L1 weight, and perhaps some more. */
penreg_status pr_add_max_violator(pr_screener *screener);

/* Evict the columns at zero whose gradient is below evict_ratio times their threshold. */
void pr_evict_inactive(pr_screener *screener, double evict_ratio);

#endif
