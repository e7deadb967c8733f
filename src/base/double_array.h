/* An optional array of doubles, as the options hold them. */
#ifndef PR_DOUBLE_ARRAY_H
#define PR_DOUBLE_ARRAY_H

#include <stdint.h>

typedef struct pr_double_array {
    const double *data;
    int64_t count; /* 0 for the default. */
} pr_double_array;

/* The value for column j. An array of one value applies to every column. */
static inline double pr_get_column_option(pr_double_array array, int64_t j, double default_value)
{
    return array.count == 0 ? default_value : array.data[array.count == 1 ? 0 : j];
}

#endif
