/* Shared by the examples and benchmarks: error handling, CSV files and random numbers. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <penreg.h>
#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Print a message and exit with a failure. */
_Noreturn void die(const char *message, const char *detail);

/* Exit with the library's message, unless the status is PENREG_OK. */
void check(penreg_status status);

/* Allocate zeroed memory, or exit on failure. */
void *allocate(int64_t count, size_t size);

enum { TABLE_MAX_COLS = 64, TABLE_MAX_NAME = 16 };

typedef struct table {
    int64_t rows, cols; /* of X */
    char names[TABLE_MAX_COLS][TABLE_MAX_NAME];
    double *x; /* row-major */
    double *y;
} table;

/* Read a CSV file that has a header, and the response in its last column. */
table read_table(const char *file_name);
void free_table(table *dataset);

/* Create a data handle for row-major doubles and their response. */
penreg_data *rows_as_data(const double *x, const double *y, int64_t rows, int64_t cols);

/* Return max |a_j - b_j| / max |b_j|, or NaN if any value is NaN. */
double compute_relative_difference(const double *a, const double *b, int64_t count);

/* Platform-independent random numbers. Any value of *state is a valid seed. */
double random_uniform(uint64_t *state);
double random_normal(uint64_t *state);
double random_poisson(uint64_t *state, double mean);

#endif
