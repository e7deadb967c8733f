/* Index lists: construction from flags, sorting by key, gather and scatter. */
#ifndef PR_INDEX_LIST_H
#define PR_INDEX_LIST_H

#include "base/scalar.h"

typedef struct pr_sort_entry {
    double key;
    int64_t index;
} pr_sort_entry;

/* By descending key, and ties by ascending index. */
void pr_sort_descending(pr_sort_entry *entries, int64_t count);

/* Replace the list by the indices of the flags that are set. */
void pr_list_set_flags(const bool *flags, int64_t count, pr_index_list *list);

static inline void pr_gather(const double *by_column, pr_index_list cols, double *out)
{
    for (int64_t k = 0; k < cols.count; k++)
        out[k] = by_column[cols.data[k]];
}

static inline void pr_scatter(const double *values, pr_index_list cols, double *by_column)
{
    for (int64_t k = 0; k < cols.count; k++)
        by_column[cols.data[k]] = values[k];
}

#endif
