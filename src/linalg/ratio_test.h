/* The ratio test: how far a coordinate can move along a direction within [low, high]. */
#ifndef PR_RATIO_TEST_H
#define PR_RATIO_TEST_H

#include "base/scalar.h"

/* The end of the interval toward which the coordinate moves. */
static inline double pr_get_blocking_end(double direction, double low, double high)
{
    return direction > 0 ? high : low;
}

/* The step length at which the coordinate x reaches that end. */
static inline double pr_get_breakpoint(double x, double direction, double low, double high)
{
    return direction != 0 ? (pr_get_blocking_end(direction, low, high) - x) / direction : INFINITY;
}

/* The breakpoint if the whole step leaves the interval, and otherwise infinity. */
static inline double pr_get_crossing(double x, double step, double low, double high)
{
    const double end = x + step;
    return end >= low && end <= high ? INFINITY : pr_get_breakpoint(x, step, low, high);
}

#endif
