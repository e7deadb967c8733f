/* The ski-rental rule, for a choice between a recurring cost and a one-time investment: invest once
 * the recurring cost so far would have paid for it. With exact costs that is within a factor of two
 * of the best choice; here the costs are estimates. */
#ifndef PR_REGRET_H
#define PR_REGRET_H

#include <stdbool.h>

/* Add the latest recurring cost. Returns whether to invest, and then resets the regret. */
static inline bool pr_add_regret(double *regret, double recurring_cost, double investment_cost)
{
    *regret += recurring_cost;
    if (!(*regret >= investment_cost)) return false;
    *regret = 0;
    return true;
}

#endif
