/* The storage formats of X that the library accepts. */
#ifndef TESTS_STORAGE_H
#define TESTS_STORAGE_H

#include "vector.h"

#include <penreg.h>
#include <stddef.h>

typedef struct storage {
    const char *name;
    penreg_type type;
    penreg_layout layout;
    penreg_type index_type; /**< 0 for a dense matrix. */
    bool is_noncanonical;   /**< Dense: padded. Sparse: unsorted, duplicate and zero entries. */
} storage;

typedef enum storage_id {
    COLUMNS,
    ROWS,
    PADDED_COLUMNS,
    PADDED_ROWS,
    FLOAT_COLUMNS,
    PADDED_FLOAT_ROWS,
    PADDED_INT8_COLUMNS,
    INT8_ROWS,
    CSC,
    CSR,
    FLOAT_CSC64,
    INT8_CSR64,
    NONCANONICAL_CSC64,
    NONCANONICAL_CSR,
    NONCANONICAL_INT8_CSC,
    NONCANONICAL_FLOAT_CSR64,
    STORAGE_COUNT
} storage_id;

extern const storage STORAGE_FORMATS[STORAGE_COUNT];

/** The arrays of X in one storage format. */
typedef struct stored_matrix {
    const storage *format;
    int64_t rows, cols, leading, entries;
    void *values, *starts, *minor_indices;
} stored_matrix;

/** The nearest value that the format's element type represents. */
double round_to_storage(storage_id id, double value);

/** Convert a column-major x, whose values must be representable in the format. */
stored_matrix store_matrix(storage_id id, vector x, int64_t rows, int64_t cols);

size_t get_element_size(penreg_type type);

/** Write element i of an array of any of the library's types. */
void set_element(void *array, penreg_type type, int64_t i, double value);

/** Create a data handle for the arrays. The caller frees it. */
penreg_status create_data_handle(const stored_matrix *x, penreg_data **out);

#endif
