/* Arrays with a length, in test-scoped memory. */
#ifndef TESTS_VECTOR_H
#define TESTS_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

typedef struct vector {
    double *data;
    int64_t length;
} vector;

typedef struct indices {
    int64_t *data;
    int64_t length;
} indices;

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))
#define VECTOR(...) copy_vector((vector){(double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__}))})
#define INDICES(...) to_indices(VECTOR(__VA_ARGS__))

vector make_zeros(int64_t length);
vector make_filled(int64_t length, double value);
vector make_geometric(double first, double last, int64_t length);
vector copy_vector(vector v);
vector concatenate(vector a, vector b);
vector gather(vector v, indices selection);

/** A view of v from `first` on, not a copy. */
vector get_slice(vector v, int64_t first, int64_t length);

/** factor * v + shift. */
vector scale_and_shift(vector v, double factor, double shift);

/** a + factor * b. */
vector add_scaled(vector a, double factor, vector b);

/** Entry i of v. A vector of length 1 is broadcast, and an empty one gives default_value. */
double get_or_default(vector v, int64_t i, double default_value);

double compute_sum(vector v);
double compute_max_abs(vector v);
int64_t count_nonzeros(vector v);
int64_t find_argmin(vector v);
bool is_all_finite(vector v);

/** first, ..., end - 1. */
indices make_range(int64_t first, int64_t end);

/** 0, 1, ..., period - 1, 0, 1, ... */
indices make_cycle(int64_t length, int64_t period);

/** The indices of the labels that equal `label`, or of those that differ from it. */
indices find_indices(indices labels, int64_t label, bool equal);

/** Each index i, repeated counts[i] times. */
indices repeat_indices(vector counts);

indices to_indices(vector v);
vector to_vector(indices v);

#endif
