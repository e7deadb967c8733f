#include "workload.h"

#include <math.h>
#include <stdlib.h>

const storage_format storage_formats[FORMAT_COUNT] = {
    {"double, by column", PENREG_DOUBLE, PENREG_COL_MAJOR, false},
    {"double, by row", PENREG_DOUBLE, PENREG_ROW_MAJOR, false},
    {"float, by column", PENREG_FLOAT, PENREG_COL_MAJOR, false},
    {"float, by row", PENREG_FLOAT, PENREG_ROW_MAJOR, false},
    {"int8, by column", PENREG_INT8, PENREG_COL_MAJOR, false},
    {"int8, by row", PENREG_INT8, PENREG_ROW_MAJOR, false},
    {"CSC", PENREG_DOUBLE, PENREG_COL_MAJOR, true},
    {"CSR", PENREG_DOUBLE, PENREG_ROW_MAJOR, true},
};

/* A generator state for element (i, j), so that X does not depend on the fill order. */
static uint64_t hash_element_index(const workload_spec *spec, int64_t i, int64_t j)
{
    uint64_t state =
        (spec->seed << 48) + (uint64_t)(j + 2) * (uint64_t)spec->row_count + (uint64_t)i;
    for (int round = 0; round < 3; round++)
        state = (state ^ state >> 29) * 0xBF58476D1CE4E5B9U;
    return state;
}

static double draw_element_normal(const workload_spec *spec, int64_t i, int64_t j)
{
    uint64_t state = hash_element_index(spec, i, j);
    return random_normal(&state);
}

/* common_factor is added to every column of row i, which correlates the columns. */
static double generate_element(const workload_spec *spec, int64_t i, int64_t j,
                               double common_factor)
{
    uint64_t state = hash_element_index(spec, i, j);
    if (spec->density > 0 && random_uniform(&state) > spec->density) return 0;
    const double value = sqrt(1 - spec->correlation) * random_normal(&state) + common_factor;
    return spec->is_integer_valued ? round(2 * value) : value;
}

static void store_element(void *values, penreg_type type, int64_t index, double value)
{
    if (type == PENREG_DOUBLE) ((double *)values)[index] = value;
    if (type == PENREG_FLOAT) ((float *)values)[index] = (float)value;
    if (type == PENREG_INT8) ((int8_t *)values)[index] = (int8_t)value;
}

static int64_t fill_matrix(workload *input, const workload_spec *spec, storage_format format,
                           const double *common_factor, int64_t capacity)
{
    const bool is_row_major = format.layout == PENREG_ROW_MAJOR;
    const int64_t major_count = is_row_major ? spec->row_count : spec->column_count,
                  minor_count = is_row_major ? spec->column_count : spec->row_count;
    int64_t entry_count = 0;
    for (int64_t major_index = 0; major_index < major_count; major_index++) {
        for (int64_t k = 0; k < minor_count; k++) {
            const int64_t i = is_row_major ? major_index : k;
            const double value =
                generate_element(spec, i, is_row_major ? k : major_index, common_factor[i]);
            if (format.is_sparse && value == 0) continue;
            if (entry_count == capacity)
                die("workload", "the entry count exceeds the capacity estimated from density");
            if (format.is_sparse) input->indices[entry_count] = (int32_t)k;
            store_element(input->values, format.type, entry_count++, value);
        }
        if (format.is_sparse) input->starts[major_index + 1] = (int32_t)entry_count;
    }
    return entry_count;
}

/* y has unit variance, of which the support explains 0.75. */
static double *generate_response(const workload_spec *spec, const double *common_factor)
{
    double *y = allocate(spec->row_count, sizeof *y), sum_squares = 0;
    uint64_t state = spec->seed;
    for (int64_t k = 0; k < spec->support_size; k++) {
        const double coefficient = random_normal(&state);
        for (int64_t i = 0; i < spec->row_count; i++)
            y[i] +=
                coefficient * generate_element(spec, i, k * spec->column_count / spec->support_size,
                                               common_factor[i]);
    }
    for (int64_t i = 0; i < spec->row_count; i++)
        sum_squares += y[i] * y[i];
    const double scale = sum_squares > 0 ? sqrt(0.75 * (double)spec->row_count / sum_squares) : 0;
    for (int64_t i = 0; i < spec->row_count; i++)
        y[i] = scale * y[i] + 0.5 * draw_element_normal(spec, i, -2);
    return y;
}

workload workload_create(workload_spec spec, storage_format format)
{
    const double max_density =
        format.is_sparse && spec.density > 0 ? fmin(1, 1.5 * spec.density) : 1;
    const int64_t capacity = (int64_t)(max_density * (double)(spec.row_count * spec.column_count));
    const size_t element_size = format.type == PENREG_DOUBLE  ? 8
                                : format.type == PENREG_FLOAT ? 4
                                                              : 1;
    double *common_factor = allocate(spec.row_count, sizeof *common_factor);
    for (int64_t i = 0; i < spec.row_count; i++)
        common_factor[i] = sqrt(spec.correlation) * draw_element_normal(&spec, i, -1);

    workload input = {spec.row_count, spec.column_count, .values = allocate(capacity, element_size),
                      .y = generate_response(&spec, common_factor)};
    if (format.is_sparse) {
        input.starts = allocate(spec.row_count + spec.column_count, sizeof *input.starts);
        input.indices = allocate(capacity, sizeof *input.indices);
    }
    const int64_t entry_count = fill_matrix(&input, &spec, format, common_factor, capacity);
    penreg_data *data = NULL;
    check(format.is_sparse ? penreg_data_sparse(input.values, format.type, format.layout,
                                                spec.row_count, spec.column_count, input.starts,
                                                input.indices, PENREG_INT32, entry_count, &data)
                           : penreg_data_dense(input.values, format.type, format.layout,
                                               spec.row_count, spec.column_count, 0, &data));
    check(penreg_data_set_response(data, input.y, spec.row_count, 1));
    input.data = data;
    free(common_factor);
    return input;
}

void workload_destroy(workload *input)
{
    penreg_data_free(input->data);
    free(input->values);
    free(input->starts);
    free(input->indices);
    free(input->y);
}

void workload_set_family(workload *input, penreg_options *options, penreg_family family)
{
    uint64_t state = 1;
    check(penreg_options_set(options, PENREG_OPT_FAMILY, family));
    for (int64_t i = 0; i < input->row_count; i++) {
        if (family == PENREG_BINOMIAL) input->y[i] = input->y[i] > 0.5 * random_normal(&state);
        if (family == PENREG_POISSON)
            input->y[i] = random_poisson(&state, exp(1 + input->y[i] / 2));
    }
}
