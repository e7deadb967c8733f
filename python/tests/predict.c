/* predict MODEL X ROWS: prints the predictions of a serialized path at its last lambda, for a file
 * of row-major doubles. */
#include <penreg.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 1 << 16 };

static int64_t read_file(const char *name, double *buffer)
{
    FILE *file = fopen(name, "rb");
    if (!file) return 0;
    size_t size = fread(buffer, 1, CAPACITY * sizeof *buffer, file);
    return fclose(file) == 0 ? (int64_t)size : 0;
}

int main(int argc, char **argv)
{
    static double serialized[CAPACITY];
    static double x[CAPACITY];
    static double predictions[CAPACITY];
    if (argc != 4 || read_file(argv[2], x) == 0) return EXIT_FAILURE;
    int64_t rows = strtol(argv[3], NULL, 10);

    penreg_path *path = NULL;
    penreg_data *data = NULL;
    int failed = penreg_path_load(serialized, read_file(argv[1], serialized), &path) ||
                 penreg_data_dense(x, PENREG_DOUBLE, PENREG_ROW_MAJOR, rows, penreg_path_cols(path),
                                   0, &data) ||
                 penreg_path_predict(path, data, NULL, PENREG_RESPONSE, 0,
                                     penreg_path_length(path, 0) - 1, 1, predictions, CAPACITY);
    if (failed) puts(penreg_last_error());
    for (int64_t i = 0; i < rows && !failed; i++)
        printf("%.17g\n", predictions[i]);
    penreg_data_free(data);
    penreg_path_free(path);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
