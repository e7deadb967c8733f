/* Test problems. Each starts with the penalty, family and storage of current_variant. */
#ifndef TESTS_FIXTURES_H
#define TESTS_FIXTURES_H

#include "problem.h"
#include "random.h"

typedef struct variant {
    double l1_ratio;
    penreg_family family;
    storage_id storage;
    bool is_wide;
} variant;

/** The lasso on tall, Gaussian, column-major data, unless TEST_EACH varies these. */
extern variant current_variant;

/** A problem with an intercept and standardized columns, the library's defaults. */
problem make_problem(vector x, vector y);

/** A 2^3 factorial design: orthogonal columns of 1 and -1, so that fits have closed forms. Least
 *  squares gives intercept 5, coefficients (3, -2, 0.5) and residual make_interaction() / 4. */
problem make_orthogonal(void);
vector make_interaction(void);

/** Correlated normal columns, of which the first three explain y. */
problem make_correlated(int64_t rows, int64_t cols, uint64_t seed);

/** As make_correlated(), with integers that every storage format represents exactly. `density` is
 *  the fraction of entries that are drawn; the others are zero. */
problem make_integer(int64_t rows, int64_t cols, double density, uint64_t seed);

/** make_integer() in the shape of current_variant: 60 x 8, or 30 x 45. */
problem make_sample(void);

/** A response of the problem's family, from its first active_count columns and noise. */
vector draw_response(problem p, int64_t active_count, generator *g);

/** A copy of the problem with nonuniform weights, some of them zero, and an offset. */
problem add_weights_and_offset(problem p);

/** A copy of the problem with nonuniform penalty factors, an unpenalized column, an excluded
 *  column, and bounds. */
problem add_constraints(problem p);

/** A file of the source tree, with a zero byte after its `size` bytes. */
char *read_file(const char *path, int64_t *size);

/** The problem in a table of numbers that has y as its first or its last column. */
problem parse_table(const char *text, int64_t width, bool response_first);

#endif
