#include "serialization.h"

#include "api_wrappers.h"
#include "assertions.h"
#include "cleanup.h"
#include "fixtures.h"

#include <stdio.h>
#include <string.h>

/* Sizes in serialized data may be valid and yet too large to exercise. */
enum { OUTPUT_CAPACITY = 4096, MAX_COLS = 64 };

penreg_status try_save(handle_kind kind, const void *handle, bytes buffer, int64_t *size)
{
    switch (kind) {
    case PATH: return penreg_path_save(handle, buffer.data, buffer.length, size);
    case CV: return penreg_cv_save(handle, buffer.data, buffer.length, size);
    default: return penreg_moments_save(handle, buffer.data, buffer.length, size);
    }
}

bytes save_handle(handle_kind kind, const void *handle)
{
    bytes serialized = {0};
    int64_t size = 0;
    assert_ok(try_save(kind, handle, serialized, &serialized.length));
    serialized.data = alloc_scoped(serialized.length, 1);
    assert_ok(try_save(kind, handle, serialized, &size));
    assert_int_equal(size, serialized.length);
    return serialized;
}

penreg_status try_save_with_metadata(handle_kind kind, const void *handle,
                                     const penreg_metadata *metadata, bytes buffer, int64_t *size)
{
    switch (kind) {
    case PATH:
        return penreg_path_save_with_metadata(handle, metadata, buffer.data, buffer.length, size);
    case CV:
        return penreg_cv_save_with_metadata(handle, metadata, buffer.data, buffer.length, size);
    default:
        return penreg_moments_save_with_metadata(handle, metadata, buffer.data, buffer.length,
                                                 size);
    }
}

bytes save_with_metadata(handle_kind kind, const void *handle, const penreg_metadata *metadata)
{
    bytes buffer = {0};
    assert_ok(try_save_with_metadata(kind, handle, metadata, buffer, &buffer.length));
    buffer.data = alloc_scoped(buffer.length, 1);
    assert_ok(try_save_with_metadata(kind, handle, metadata, buffer, &buffer.length));
    return buffer;
}

const penreg_metadata *get_metadata(handle_kind kind, const void *handle)
{
    switch (kind) {
    case PATH: return penreg_path_get_metadata(handle);
    case CV: return penreg_cv_get_metadata(handle);
    default: return penreg_moments_get_metadata(handle);
    }
}

static void free_metadata(void *metadata)
{
    penreg_metadata_free(metadata);
}

penreg_metadata *create_metadata(void)
{
    penreg_metadata *metadata = NULL;
    assert_ok(penreg_metadata_new(&metadata));
    return register_cleanup(metadata, free_metadata);
}

penreg_metadata *create_full_metadata(int64_t cols, int64_t targets, int64_t class_count)
{
    static const penreg_label LABELS[] = {{.type = PENREG_LABEL_TEXT, .text = "größe"},
                                          {.type = PENREG_LABEL_INTEGER, .integer = INT64_MIN},
                                          {.type = PENREG_LABEL_REAL, .real = 0.1},
                                          {.type = PENREG_LABEL_BOOLEAN, .integer = 1},
                                          {.type = PENREG_LABEL_JSON, .text = "[\"a\", 1]"},
                                          {.type = PENREG_LABEL_TEXT, .text = ""}};
    const int64_t lengths[] = {cols, targets, class_count};
    penreg_metadata *metadata = create_metadata();
    int64_t next = 0;
    for (penreg_label_list list = PENREG_COLUMN_NAMES; list <= PENREG_CLASS_LABELS; list++) {
        penreg_label *labels = alloc_scoped(lengths[list], sizeof *labels);
        for (int64_t k = 0; k < lengths[list]; k++)
            labels[k] = LABELS[next++ % COUNT(LABELS)];
        assert_ok(penreg_metadata_set_labels(metadata, list, labels, lengths[list]));
    }
    assert_ok(penreg_metadata_set_field(metadata, PENREG_METADATA_RULE, PENREG_RULE_1SE));
    assert_ok(penreg_metadata_set_field(metadata, PENREG_METADATA_Y_IS_MATRIX, 1));
    return metadata;
}

void assert_labels_equal(const penreg_metadata *actual, penreg_label_list list,
                         const penreg_label *expected, int64_t expected_length)
{
    const penreg_label *labels = NULL;
    int64_t length = -1;
    assert_ok(penreg_metadata_get_labels(actual, list, &labels, &length));
    assert_int_equal(length, expected_length);
    for (int64_t k = 0; k < expected_length; k++) {
        assert_int_equal(labels[k].type, expected[k].type);
        assert_int_equal(labels[k].integer, expected[k].integer);
        assert_memory_equal(&labels[k].real, &expected[k].real, sizeof(double));
        assert_int_equal(labels[k].text != NULL, expected[k].text != NULL);
        if (expected[k].text) assert_string_equal(labels[k].text, expected[k].text);
    }
}

void assert_metadata_equal(const penreg_metadata *actual, const penreg_metadata *expected)
{
    for (penreg_label_list list = PENREG_COLUMN_NAMES; list <= PENREG_CLASS_LABELS; list++) {
        const penreg_label *labels = NULL;
        int64_t length = 0;
        assert_ok(penreg_metadata_get_labels(expected, list, &labels, &length));
        assert_labels_equal(actual, list, labels, length);
    }
    for (penreg_metadata_field field = PENREG_METADATA_RULE; field <= PENREG_METADATA_Y_IS_MATRIX;
         field++) {
        int64_t actual_value = -1;
        int64_t expected_value = -1;
        assert_ok(penreg_metadata_get_field(actual, field, &actual_value));
        assert_ok(penreg_metadata_get_field(expected, field, &expected_value));
        assert_int_equal(actual_value, expected_value);
    }
}

vector get_cv_convergence(const penreg_cv *cv, int64_t target)
{
    const vector flags = make_zeros(penreg_path_length(penreg_cv_path(cv, target), target));
    assert_ok(penreg_cv_get(cv, PENREG_CV_CONVERGED, target, flags.data, flags.length));
    return flags;
}

bytes read_serialized_file(const char *name)
{
    char path[64];
    bytes data = {0};
    snprintf(path, sizeof path, "tests/data/saved/%s", name);
    data.data = (unsigned char *)read_file(path, &data.length);
    return data;
}

static bytes copy_unaligned(bytes serialized)
{
    const bytes copy = {(unsigned char *)alloc_scoped(serialized.length + 1, 1) + 1,
                        serialized.length};
    if (serialized.length > 0) memcpy(copy.data, serialized.data, serialized.length);
    return copy;
}

penreg_status try_load(handle_kind kind, bytes serialized, void **out)
{
    const bytes copy = copy_unaligned(serialized);
    penreg_path *path = NULL;
    penreg_cv *cv = NULL;
    penreg_moments *moments = NULL;
    const penreg_status status = kind == PATH ? penreg_path_load(copy.data, copy.length, &path)
                                 : kind == CV
                                     ? penreg_cv_load(copy.data, copy.length, &cv)
                                     : penreg_moments_load(copy.data, copy.length, &moments);
    void *const handles[] = {scope_path(path), scope_cv(cv), scope_moments(moments)};
    memset(copy.data, 0xff, copy.length); /* a handle owns its memory */
    assert_int_equal(handles[kind] != NULL, status == PENREG_OK);
    if (out) *out = handles[kind];
    return status;
}

void *load_handle(handle_kind kind, bytes serialized)
{
    void *handle = NULL;
    assert_ok(try_load(kind, serialized, &handle));
    return handle;
}

bytes update_checksum(bytes serialized)
{
    const bytes copy = copy_unaligned(serialized);
    const int64_t payload_size = copy.length - 4;
    uint32_t crc = UINT32_MAX;
    for (int64_t bit = 0; bit < 8 * payload_size; bit++) {
        const uint32_t low_bit = (crc ^ (uint32_t)(copy.data[bit / 8] >> bit % 8)) & 1;
        crc = (crc >> 1) ^ (low_bit * 0xedb88320U);
    }
    for (int k = 0; k < 4 && payload_size >= 0; k++)
        copy.data[payload_size + k] = (unsigned char)(~crc >> 8 * k);
    return copy;
}

static void use_fit(const penreg_path *path, int64_t target, int64_t index)
{
    static double out[OUTPUT_CAPACITY];
    static int64_t columns[OUTPUT_CAPACITY];
    const int64_t cols = penreg_path_cols(path);
    if (cols > MAX_COLS) return;
    const double count = get_path_field(path, PENREG_PATH_NONZEROS, target).data[index];
    const problem row = {
        .rows = 1, .cols = cols, .x = make_filled(cols, 1), .offset = make_zeros(1)};
    assert_ok(penreg_path_coefficients(path, target, index, 1, out, OUTPUT_CAPACITY));
    assert_ok(penreg_path_nonzeros(path, target, index, columns, out, OUTPUT_CAPACITY));
    for (int64_t k = 0; k < (int64_t)count; k++)
        assert_in_range(columns[k], k > 0 ? columns[k - 1] + 1 : 0, cols - 1);
    penreg_path_predict(path, create_data(row), NULL, PENREG_RESPONSE, target, index, 1, out,
                        OUTPUT_CAPACITY);
}

static void use_path(const penreg_path *path)
{
    for (int64_t target = 0; target < penreg_path_targets(path); target++) {
        for (penreg_path_field field = PENREG_PATH_LAMBDA; field <= PENREG_PATH_ITERATIONS; field++)
            get_path_field(path, field, target);
        for (int64_t index = 0; index < penreg_path_length(path, target); index++)
            use_fit(path, target, index);
    }
}

static void use_candidate(const penreg_cv *cv)
{
    static double out[OUTPUT_CAPACITY];
    const penreg_cv_field fields[] = {
        PENREG_CV_MEAN,        PENREG_CV_SE,          PENREG_CV_AT_EDGE,  PENREG_CV_FOLD_ERRORS,
        PENREG_CV_PREDICTIONS, PENREG_CV_FOLD_OF_ROW, PENREG_CV_CONVERGED};
    use_path(penreg_cv_path(cv, 0));
    for (int64_t target = 0; penreg_cv_path(cv, target); target++) {
        const char *warning = penreg_cv_get_warning(cv, target);
        if (warning) snprintf((char *)out, sizeof out, "%s", warning);
        for (int64_t k = 0; k < COUNT(fields); k++)
            penreg_cv_get(cv, fields[k], target, out, OUTPUT_CAPACITY);
        for (penreg_rule rule = PENREG_RULE_MIN; rule <= PENREG_RULE_1SE; rule++) {
            int64_t index = 0;
            if (penreg_cv_choice(cv, rule, target, &index, NULL) != PENREG_OK) continue;
            assert_true(index >= 0 &&
                        index < penreg_path_length(penreg_cv_path(cv, target), target));
            penreg_cv_coefficients(cv, rule, target, out, out + 1, OUTPUT_CAPACITY - 1);
        }
    }
}

static void use_moments(penreg_moments *moments)
{
    problem settings = {.intercept = true, .grid_size = 3, .max_iterations = 20};
    for (int lasso = 0; lasso <= 1; lasso++) {
        penreg_path *path = NULL;
        settings.l1_ratio = lasso;
        penreg_moments_fit(moments, create_options(settings), &path);
        scope_path(path);
    }
    penreg_moments_merge(moments, moments);
}

penreg_status load_and_use(handle_kind kind, bytes serialized)
{
    void *handle = NULL;
    const penreg_status status = try_load(kind, serialized, &handle);
    if (status != PENREG_OK) {
        assert_status(status, PENREG_ERR_FORMAT, "");
        return status;
    }
    assert_metadata_equal(get_metadata(kind, load_handle(kind, save_handle(kind, handle))),
                          get_metadata(kind, handle));
    if (kind == PATH) use_path(handle);
    if (kind == MOMENTS) use_moments(handle);
    for (int64_t k = -1; kind == CV && k < penreg_cv_candidates(handle); k++)
        use_candidate(k < 0 ? handle : penreg_cv_candidate(handle, k));
    return status;
}
