#ifndef TESTS_PROPERTY_PROPERTIES_H
#define TESTS_PROPERTY_PROPERTIES_H

#include "random_case.h"

typedef enum fit_class {
    FIT_BY_DEFAULT,
    FIT_BY_DESCENT,
    FIT_FROM_MOMENTS,
    FIT_CLASS_COUNT
} fit_class;

typedef struct counters {
    int64_t fits[FIT_CLASS_COUNT], nonconverged[FIT_CLASS_COUNT];
    int64_t no_solution; /**< Problems rejected with PENREG_ERR_NO_SOLUTION. */
} counters;

/** Fit the case and one or all of its transformations. Returns a failure message, or NULL. */
const char *find_failure(random_case *t, bool is_exhaustive, counters *counts);

#endif
