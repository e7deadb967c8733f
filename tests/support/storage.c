#include "storage.h"

#include "cleanup.h"

#include <math.h>

const storage STORAGE_FORMATS[STORAGE_COUNT] = {
    [COLUMNS] = {"columns", PENREG_DOUBLE, PENREG_COL_MAJOR, 0, false},
    [ROWS] = {"rows", PENREG_DOUBLE, PENREG_ROW_MAJOR, 0, false},
    [PADDED_COLUMNS] = {"padded_columns", PENREG_DOUBLE, PENREG_COL_MAJOR, 0, true},
    [PADDED_ROWS] = {"padded_rows", PENREG_DOUBLE, PENREG_ROW_MAJOR, 0, true},
    [FLOAT_COLUMNS] = {"float_columns", PENREG_FLOAT, PENREG_COL_MAJOR, 0, false},
    [PADDED_FLOAT_ROWS] = {"padded_float_rows", PENREG_FLOAT, PENREG_ROW_MAJOR, 0, true},
    [PADDED_INT8_COLUMNS] = {"padded_int8_columns", PENREG_INT8, PENREG_COL_MAJOR, 0, true},
    [INT8_ROWS] = {"int8_rows", PENREG_INT8, PENREG_ROW_MAJOR, 0, false},
    [CSC] = {"csc", PENREG_DOUBLE, PENREG_COL_MAJOR, PENREG_INT32, false},
    [CSR] = {"csr", PENREG_DOUBLE, PENREG_ROW_MAJOR, PENREG_INT32, false},
    [FLOAT_CSC64] = {"float_csc64", PENREG_FLOAT, PENREG_COL_MAJOR, PENREG_INT64, false},
    [INT8_CSR64] = {"int8_csr64", PENREG_INT8, PENREG_ROW_MAJOR, PENREG_INT64, false},
    [NONCANONICAL_CSC64] = {"noncanonical_csc64", PENREG_DOUBLE, PENREG_COL_MAJOR, PENREG_INT64,
                            true},
    [NONCANONICAL_CSR] = {"noncanonical_csr", PENREG_DOUBLE, PENREG_ROW_MAJOR, PENREG_INT32, true},
    [NONCANONICAL_INT8_CSC] = {"noncanonical_int8_csc", PENREG_INT8, PENREG_COL_MAJOR, PENREG_INT32,
                               true},
    [NONCANONICAL_FLOAT_CSR64] = {"noncanonical_float_csr64", PENREG_FLOAT, PENREG_ROW_MAJOR,
                                  PENREG_INT64, true},
};

/* X as `count` major vectors: its columns, or its rows for a row-major format. */
typedef struct strided_matrix {
    const double *x;
    int64_t count, length, major_stride, minor_stride;
} strided_matrix;

static double get_entry(const strided_matrix *source, int64_t major, int64_t i)
{
    return source->x[major * source->major_stride + i * source->minor_stride];
}

double round_to_storage(storage_id id, double value)
{
    switch (STORAGE_FORMATS[id].type) {
    case PENREG_FLOAT: return (float)value;
    case PENREG_INT8: return fmax(INT8_MIN, fmin(INT8_MAX, round(value)));
    default: return value;
    }
}

size_t get_element_size(penreg_type type)
{
    static const size_t sizes[] = {[PENREG_DOUBLE] = 8,
                                   [PENREG_FLOAT] = 4,
                                   [PENREG_INT8] = 1,
                                   [PENREG_INT32] = 4,
                                   [PENREG_INT64] = 8};
    return sizes[type];
}

static void *alloc_elements(penreg_type type, int64_t count)
{
    return alloc_scoped(count, get_element_size(type));
}

void set_element(void *array, penreg_type type, int64_t i, double value)
{
    switch (type) {
    case PENREG_DOUBLE: ((double *)array)[i] = value; break;
    case PENREG_FLOAT: ((float *)array)[i] = (float)value; break;
    case PENREG_INT8: ((int8_t *)array)[i] = (int8_t)value; break;
    case PENREG_INT32: ((int32_t *)array)[i] = (int32_t)value; break;
    case PENREG_INT64: ((int64_t *)array)[i] = (int64_t)value; break;
    }
}

/* The array has no padding after the last entry, like a view into a larger matrix. */
static void store_dense(stored_matrix *x, const strided_matrix *source)
{
    const penreg_type type = x->format->type;
    const int64_t leading = source->length + (x->format->is_noncanonical ? 3 : 0);
    const double padding_value = type == PENREG_INT8 ? INT8_MAX : (double)NAN;
    x->leading = x->format->is_noncanonical ? leading : 0;
    x->entries = (source->count - 1) * leading + source->length;
    x->values = alloc_elements(type, x->entries);
    for (int64_t k = 0; k < x->entries; k++) {
        const int64_t i = k % leading;
        set_element(x->values, type, k,
                    i < source->length ? get_entry(source, k / leading, i) : padding_value);
    }
}

static void append_entry(stored_matrix *x, int64_t minor, double value)
{
    if (x->values) {
        set_element(x->values, x->format->type, x->entries, value);
        set_element(x->minor_indices, x->format->index_type, x->entries, (double)minor);
    }
    x->entries++;
}

/* A noncanonical vector holds an explicit zero, then a summand of every second entry, then the
 * remainders in reverse order. The two summands of an entry add up to it exactly. */
static double compute_first_summand(double value, int64_t i)
{
    return i % 2 == 0 && isfinite(value) ? trunc(value / 2) : 0;
}

static void append_noncanonical_vector(stored_matrix *x, const strided_matrix *source,
                                       int64_t major)
{
    append_entry(x, major % source->length, 0);
    for (int64_t i = 0; i < source->length; i++) {
        const double summand = compute_first_summand(get_entry(source, major, i), i);
        if (summand != 0) append_entry(x, i, summand);
    }
    for (int64_t i = source->length - 1; i >= 0; i--) {
        const double value = get_entry(source, major, i);
        if (value != 0) append_entry(x, i, value - compute_first_summand(value, i));
    }
}

static void append_vector(stored_matrix *x, const strided_matrix *source, int64_t major)
{
    for (int64_t i = 0; i < source->length; i++)
        if (get_entry(source, major, i) != 0) append_entry(x, i, get_entry(source, major, i));
}

static void append_vectors(stored_matrix *x, const strided_matrix *source)
{
    x->entries = 0;
    for (int64_t major = 0; major < source->count; major++) {
        (x->format->is_noncanonical ? append_noncanonical_vector : append_vector)(x, source, major);
        set_element(x->starts, x->format->index_type, major + 1, (double)x->entries);
    }
}

static void store_sparse(stored_matrix *x, const strided_matrix *source)
{
    x->starts = alloc_elements(x->format->index_type, source->count + 1);
    append_vectors(x, source); /* Only counts the entries while x->values is NULL. */
    x->values = alloc_elements(x->format->type, x->entries);
    x->minor_indices = alloc_elements(x->format->index_type, x->entries);
    append_vectors(x, source);
}

stored_matrix store_matrix(storage_id id, vector x, int64_t rows, int64_t cols)
{
    stored_matrix result = {.format = &STORAGE_FORMATS[id], .rows = rows, .cols = cols};
    const strided_matrix column_major = {x.data, cols, rows, rows, 1};
    const strided_matrix row_major = {x.data, rows, cols, 1, rows};
    const strided_matrix *source =
        result.format->layout == PENREG_COL_MAJOR ? &column_major : &row_major;
    if (id == COLUMNS) {
        result.values = x.data;
        result.entries = x.length;
    } else if (result.format->index_type) {
        store_sparse(&result, source);
    } else {
        store_dense(&result, source);
    }
    return result;
}

penreg_status create_data_handle(const stored_matrix *x, penreg_data **out)
{
    const storage *format = x->format;
    if (format->index_type)
        return penreg_data_sparse(x->values, format->type, format->layout, x->rows, x->cols,
                                  x->starts, x->minor_indices, format->index_type, x->entries, out);
    return penreg_data_dense(x->values, format->type, format->layout, x->rows, x->cols, x->leading,
                             out);
}
