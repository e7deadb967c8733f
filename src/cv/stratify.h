/* Assignment of units (rows or groups) to folds so that rare outcomes are spread over them. An
 * outcome is y above the family's minimum, or below its maximum, for one target: training rows
 * without it have no finite fit. */
#ifndef PR_STRATIFY_H
#define PR_STRATIFY_H

#include "matrix/matrix.h"

typedef struct pr_units {
    const pr_data *data;
    penreg_family family;
    const int32_t *unit_of_row; /* Read at rows with positive weight. Units are shuffled. */
    int64_t count;
    bool are_groups;
} pr_units;

/* Whether the target is 0 or 1 in every row with positive weight. */
bool pr_is_binary(const pr_data *data, int64_t target);

/* Groups are always assigned, rows only if some outcome is rare; `is_assigned` reports which. */
penreg_status pr_assign_units(pr_arena *arena, const pr_units *units, int64_t fold_count,
                              int32_t *fold_of_unit, bool *is_assigned);

#endif
