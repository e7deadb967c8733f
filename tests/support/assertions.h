/* CMocka, and assertions on doubles, statuses and messages. A predicate prints why it fails. */
#ifndef TESTS_ASSERTIONS_H
#define TESTS_ASSERTIONS_H

#include "problem.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/** Whether each entry is within tol * max|expected| of `expected`. False if any is NaN. */
bool is_close(vector actual, vector expected, double tol);

/** Compares bit patterns, so that NaN equals NaN. */
bool is_bitwise_equal(vector actual, vector expected);

bool is_at_most(double actual, double limit);

/** `pattern` must occur in penreg_last_error(), ignoring case; * matches any text. */
bool has_status(penreg_status actual, penreg_status expected, const char *pattern);

/** Whether the independent checker accepts the model. */
bool is_optimal(problem p, double lambda, vector model);

#define assert_close(actual, expected, tol) assert_true(is_close(actual, expected, tol))
#define assert_near(actual, expected, tol) assert_close(VECTOR(actual), VECTOR(expected), tol)
#define assert_bitwise_equal(actual, expected) assert_true(is_bitwise_equal(actual, expected))
#define assert_double_exact(actual, expected) assert_near(actual, expected, 0)
#define assert_at_most(actual, limit) assert_true(is_at_most(actual, limit))
#define assert_ok(call) assert_true(has_status(call, PENREG_OK, ""))
#define assert_status(call, status, pattern) assert_true(has_status(call, status, pattern))
#define assert_bad_argument(call, pattern) assert_status(call, PENREG_ERR_ARGUMENT, pattern)

#endif
