/* Synthetic data, in any storage format. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "support.h"

#include <stdbool.h>

typedef struct workload_spec {
    int64_t row_count, column_count;
    double correlation;     /* between each pair of columns */
    int64_t support_size;   /* the number of nonzero true coefficients; 0 makes y pure noise */
    double density;         /* 0 is dense */
    bool is_integer_valued; /* values that every element type represents exactly */
    uint64_t seed;
} workload_spec;

typedef struct storage_format {
    const char *name;
    penreg_type type;
    penreg_layout layout;
    bool is_sparse;
} storage_format;

/* The storage formats of X: dense before sparse, starting with column-major double. */
enum { DENSE_FORMAT_COUNT = 6, FORMAT_COUNT = 8 };
extern const storage_format storage_formats[FORMAT_COUNT];

typedef struct workload {
    int64_t row_count, column_count;
    void *values;
    int32_t *starts, *indices; /* if sparse */
    double *y;
    penreg_data *data;
} workload;

/* A given spec generates the same values in every storage format. */
workload workload_create(workload_spec spec, storage_format format);
void workload_destroy(workload *input);

/* Replace y by draws from the family, with the Gaussian y as an approximate linear predictor. */
void workload_set_family(workload *input, penreg_options *options, penreg_family family);

#endif
