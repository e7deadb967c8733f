/* A surrogate loss that has a minimum if and only if the given family has, and never saturates. */
#ifndef PR_SEPARATION_FAMILY_H
#define PR_SEPARATION_FAMILY_H

#include "family/family.h"

pr_family pr_create_separation_family(const pr_family *family);

/* The surrogate's y: -1 or 1 at a boundary of the family's range, and 0 inside it. */
static inline double pr_get_boundary_sign(const pr_family *family, double y)
{
    return (y == family->y_max) - (y == family->y_min);
}

#endif
