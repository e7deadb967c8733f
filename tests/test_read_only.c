/* The caller's arrays are never written: here they are in read-only pages. */
#include "support/suite.h"

#include <string.h>
#include <sys/mman.h>

enum { MAPPING_BYTES = 1 << 16 };

static void unmap_pages(void *pages)
{
    munmap(pages, MAPPING_BYTES);
}

static void *copy_to_read_only(const void *array, int64_t count, size_t size)
{
    if (!array) return NULL;
    assert_at_most(count * size, MAPPING_BYTES);
    void *pages =
        mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    memcpy(register_cleanup(pages, unmap_pages), array, count * size);
    assert_int_equal(mprotect(pages, MAPPING_BYTES, PROT_READ), 0);
    return pages;
}

static double *copy_vector_to_read_only(vector v)
{
    return copy_to_read_only(v.data, v.length, sizeof(double));
}

static penreg_data *create_read_only_data(problem p)
{
    stored_matrix x = store_matrix(p.storage, p.x, p.rows, p.cols);
    const int64_t major_count = x.format->layout == PENREG_COL_MAJOR ? p.cols : p.rows;
    x.values = copy_to_read_only(x.values, x.entries, get_element_size(x.format->type));
    x.minor_indices =
        copy_to_read_only(x.minor_indices, x.entries, get_element_size(x.format->index_type));
    x.starts = copy_to_read_only(x.starts, major_count + 1, get_element_size(x.format->index_type));
    penreg_data *data = NULL;
    assert_ok(create_data_handle(&x, &data));
    assert_ok(penreg_data_set_response(scope_data(data), copy_vector_to_read_only(p.y), p.rows, 1));
    assert_ok(penreg_data_set_weights(data, copy_vector_to_read_only(p.weights), p.rows));
    assert_ok(penreg_data_set_offset(data, copy_vector_to_read_only(p.offset), p.rows));
    return data;
}

TEST_EACH(STORAGE | PENALTY | SHAPE, cross_validation_writes_to_no_input)
{
    problem p = add_weights_and_offset(make_sample());
    p.lambdas = VECTOR(9, 3, 0);
    penreg_cv *cv = NULL;
    assert_ok(penreg_cross_validate(create_read_only_data(p), create_shuffled_folds(3, 0),
                                    create_options(p), &cv));
    assert_bitwise_equal(get_mean_errors(scope_cv(cv)),
                         get_mean_errors(cross_validate(p, create_shuffled_folds(3, 0))));
}
