/* 10-fold cross-validation of large, sparse, rank-deficient data. Usage: flights DIRECTORY
 * DIRECTORY/flights.npz holds y and a CSC matrix's data, indices and indptr, as NumPy arrays. */
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The values of one array of the archive, which must have the given NumPy type. */
static void *read_array(const char *name, const char *type, size_t size, int64_t *length)
{
    char command[64], header[512] = {0};
    snprintf(command, sizeof command, "unzip -p flights.npz %s.npy", name);
    FILE *pipe =
        popen(command, "r"); /* NOLINT(cert-env33-c): the command contains no external input */
    if (!pipe || fread(header, 1, 10, pipe) != 10 || !fgets(header, sizeof header, pipe))
        die(command, "failed");
    static const char shape_key[] = "'shape': (";
    const char *shape = strstr(header, shape_key);
    if (!shape || !strstr(header, type)) die(name, "not of the expected type");
    *length = strtoll(shape + strlen(shape_key), NULL, 10);
    void *values = allocate(*length, size);
    if (fread(values, size, *length, pipe) != (size_t)*length) die(name, "truncated");
    pclose(pipe);
    return values;
}

int main(int argc, char **argv)
{
    if (argc != 2 || chdir(argv[1]) != 0) die("usage", "flights DIRECTORY");
    int64_t row_count = 0, entry_count = 0, index_count = 0, start_count = 0;
    double *y = read_array("y", "<f8", sizeof *y, &row_count);
    int16_t *int16_values = read_array("data", "<i2", sizeof *int16_values, &entry_count);
    int32_t *indices = read_array("indices", "<i4", sizeof *indices, &index_count);
    int32_t *starts = read_array("indptr", "<i4", sizeof *starts, &start_count);
    if (index_count != entry_count) die("flights.npz", "data and indices differ in length");
    double *values = allocate(entry_count, sizeof *values);
    for (int64_t k = 0; k < entry_count; k++)
        values[k] = int16_values[k];
    free(int16_values);

    penreg_data *data = NULL;
    check(penreg_data_sparse(values, PENREG_DOUBLE, PENREG_COL_MAJOR, row_count, start_count - 1,
                             starts, indices, PENREG_INT32, entry_count, &data));
    check(penreg_data_set_response(data, y, row_count, 1));
    print_table_header("10-fold cross-validation of flights",
                       "l1_ratio | time | peak memory of the process");
    static const double l1_ratios[] = {1, 0.5, 0};
    for (int k = 0; k < COUNT_OF(l1_ratios); k++) {
        reset_peak_memory();
        const double seconds = time_and_destroy_task(task_create(data, l1_ratios[k], 10));
        printf("| %g | %.1f s | %.0f MB |\n", l1_ratios[k], seconds, get_peak_memory() / 1e6);
    }
    penreg_data_free(data);
    free(values);
    free(starts);
    free(indices);
    free(y);
    return 0;
}
