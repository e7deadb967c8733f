#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void die(const char *message, const char *detail)
{
    fprintf(stderr, "%s: %s\n", message, detail);
    exit(EXIT_FAILURE);
}

void check(penreg_status status)
{
    if (status != PENREG_OK) die(penreg_status_text(status), penreg_last_error());
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory) die("out of memory", "calloc failed");
    return memory;
}

static void read_header(table *dataset, char *line, const char *file_name)
{
    int field_count = 0;
    for (char *name = strtok(line, ",\r\n"); name; name = strtok(NULL, ",\r\n")) {
        if (field_count == TABLE_MAX_COLS) die(file_name, "too many columns");
        snprintf(dataset->names[field_count++], TABLE_MAX_NAME, "%s", name);
    }
    dataset->cols = field_count - 1;
}

static void read_row(table *dataset, int64_t row, const char *line, const char *file_name)
{
    for (int64_t j = 0; j <= dataset->cols; j++) {
        char *end = NULL;
        *(j < dataset->cols ? &dataset->x[row * dataset->cols + j] : &dataset->y[row]) =
            strtod(line, &end);
        if (end == line) die(file_name, "a row has a missing or non-numeric field");
        line = end + (*end == ',');
    }
}

table read_table(const char *file_name)
{
    table dataset = {0};
    char line[4096];
    FILE *file = fopen(file_name, "r");
    if (!file || !fgets(line, sizeof line, file)) die(file_name, "cannot be read");
    read_header(&dataset, line, file_name);

    const long first_row = ftell(file);
    while (fgets(line, sizeof line, file))
        dataset.rows++;
    fseek(file, first_row, SEEK_SET);
    dataset.x = allocate(dataset.rows * dataset.cols, sizeof *dataset.x);
    dataset.y = allocate(dataset.rows, sizeof *dataset.y);
    for (int64_t i = 0; i < dataset.rows && fgets(line, sizeof line, file); i++)
        read_row(&dataset, i, line, file_name);
    fclose(file);
    return dataset;
}

void free_table(table *dataset)
{
    free(dataset->x);
    free(dataset->y);
}

penreg_data *rows_as_data(const double *x, const double *y, int64_t rows, int64_t cols)
{
    penreg_data *data = NULL;
    check(penreg_data_dense(x, PENREG_DOUBLE, PENREG_ROW_MAJOR, rows, cols, 0, &data));
    check(penreg_data_set_response(data, y, rows, 1));
    return data;
}

double compute_relative_difference(const double *a, const double *b, int64_t count)
{
    double difference = 0, max_abs = 0;
    for (int64_t j = 0; j < count; j++) {
        if (isnan(a[j] - b[j])) return NAN;
        difference = fmax(difference, fabs(a[j] - b[j]));
        max_abs = fmax(max_abs, fabs(b[j]));
    }
    return difference == 0 ? 0 : difference / max_abs;
}

/* A linear congruential step, of which only the well-mixed high bits are used. In (0, 1). */
double random_uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*state >> 12) + 0.5) * 0x1p-52;
}

/* The Box-Muller transform. */
double random_normal(uint64_t *state)
{
    const double radius = sqrt(-2 * log(random_uniform(state)));
    return radius * cos(6.283185307179586 * random_uniform(state));
}

/* Counts the events of a unit-rate Poisson process in [0, mean]. */
double random_poisson(uint64_t *state, double mean)
{
    for (int64_t count = 0;; count++) {
        mean += log(random_uniform(state));
        if (mean < 0) return (double)count;
    }
}
