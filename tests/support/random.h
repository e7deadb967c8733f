/* A seeded generator. Draw at most once in an expression: C does not specify the evaluation order
 * of operands, and a seed must give the same problem under every compiler. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include "vector.h"

typedef struct generator {
    uint64_t state; /**< Any value is a valid seed. */
} generator;

double draw_uniform(generator *g); /**< In (0, 1). */
double draw_normal(generator *g);
double draw_poisson(generator *g, double mean);
double draw_log_uniform(generator *g, double low, double high);
int64_t draw_index(generator *g, int64_t end);
bool draw_bernoulli(generator *g, double probability);
double draw_choice(generator *g, vector choices);
vector draw_normals(generator *g, int64_t length);
indices draw_permutation(generator *g, int64_t length);

#endif
