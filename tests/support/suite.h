/* The common header of the test files. Tests register themselves and run as one CMocka group; the
 * program's argument is a pattern for the names of those to run. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "api_wrappers.h"
#include "assertions.h"
#include "checker.h"
#include "cleanup.h"
#include "fixtures.h"
#include "splits.h"

#include <math.h>

typedef enum axis {
    PENALTY = 1, /**< Ridge, the elastic net at 0.5, and the lasso. */
    FAMILY = 2,
    SHAPE = 4, /**< Tall and wide, for make_sample(). */
    STORAGE = 8
} axis;

void register_test(const char *name, void (*body)(void), unsigned axes);

/** A test that runs once for each combination along the axes, such as PENALTY | SHAPE. */
#define TEST_EACH(axes, name)                                                                      \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_test(#name, name, axes);                                                          \
    }                                                                                              \
    static void name(void)

#define TEST(name) TEST_EACH(0, name)

#endif
