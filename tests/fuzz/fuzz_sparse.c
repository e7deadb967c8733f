/* Arbitrary starts and indices as a sparse X. It must be rejected if they are malformed, and
 * otherwise be fitted as the equivalent dense matrix. */
#include "../support/suite.h"

typedef struct byte_stream {
    const uint8_t *next, *end;
} byte_stream;

static int read_byte(byte_stream *in)
{
    return in->next < in->end ? *in->next++ : 0;
}

/* Mostly below `end`, so that many inputs are well formed. */
static double read_index(byte_stream *in, int64_t end)
{
    const double invalid[] = {-1, (double)end, INT32_MIN, INT32_MAX};
    const int byte = read_byte(in);
    return byte < COUNT(invalid) * 63 ? (double)(byte % end) : invalid[byte % COUNT(invalid)];
}

static void *convert_to_array(vector v, penreg_type type)
{
    void *array = alloc_scoped(v.length, get_element_size(type));
    for (int64_t k = 0; k < v.length; k++)
        set_element(array, type, k, v.data[k]);
    return array;
}

/* Add the entries to p.x. Returns whether the structure is well formed. */
static bool densify(problem p, vector starts, vector minor_indices, vector values)
{
    const bool is_column_major = STORAGE_FORMATS[p.storage].layout == PENREG_COL_MAJOR;
    if (starts.data[0] != 0 || starts.data[starts.length - 1] != values.length) return false;
    for (int64_t major = 0; major + 1 < starts.length; major++) {
        if (starts.data[major + 1] < starts.data[major] || starts.data[major + 1] > values.length)
            return false;
        for (int64_t k = starts.data[major]; k < (int64_t)starts.data[major + 1]; k++) {
            const int64_t i = (int64_t)minor_indices.data[k];
            if (i < 0 || i >= (is_column_major ? p.rows : p.cols)) return false;
            get_column(p, is_column_major ? major : i).data[is_column_major ? i : major] +=
                values.data[k];
        }
    }
    return true;
}

static problem read_problem(byte_stream *in)
{
    const int64_t rows = 1 + read_byte(in) % 8;
    const int64_t cols = 1 + read_byte(in) % 8;
    problem p = make_problem(make_zeros(rows * cols), get_slice(make_orthogonal().y, 0, rows));
    p.storage = CSC + read_byte(in) % (STORAGE_COUNT - CSC);
    p.l1_ratio = read_byte(in) % 3 / 2.0;
    p.lambdas = VECTOR(1);
    return p;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    byte_stream in = {input, input + size};
    const problem p = read_problem(&in);
    const storage *format = &STORAGE_FORMATS[p.storage];
    const bool is_column_major = format->layout == PENREG_COL_MAJOR;
    const vector starts = make_zeros(1 + (is_column_major ? p.cols : p.rows));
    const vector values = make_zeros(read_byte(&in) % 32);
    const vector minor_indices = make_zeros(values.length);
    starts.data[starts.length - 1] = (double)values.length;
    for (int64_t k = 0; k < values.length; k++) {
        values.data[k] = read_byte(&in) - 128;
        minor_indices.data[k] = read_index(&in, is_column_major ? p.rows : p.cols);
    }
    for (int64_t k = 1; k <= starts.length && in.next < in.end; k++)
        starts.data[k % starts.length] = read_index(&in, values.length + 1);

    const stored_matrix x = {format,
                             p.rows,
                             p.cols,
                             0,
                             values.length,
                             convert_to_array(values, format->type),
                             convert_to_array(starts, format->index_type),
                             convert_to_array(minor_indices, format->index_type)};
    penreg_path *path = NULL;
    const penreg_status status = try_fit_stored(p, &x, &path);
    if (densify(p, starts, minor_indices, values))
        assert_true(status == PENREG_OK && is_path_optimal(p, path, 0));
    else
        assert_status(status, PENREG_ERR_DATA, "");
    run_cleanups();
    return 0;
}
