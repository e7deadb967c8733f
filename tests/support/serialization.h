/* Serialization of paths, cross-validations and moments through one interface. */
#ifndef TESTS_SERIALIZATION_H
#define TESTS_SERIALIZATION_H

#include "vector.h"

#include <penreg.h>

typedef enum handle_kind { PATH, CV, MOMENTS, HANDLE_KIND_COUNT } handle_kind;

typedef struct bytes {
    unsigned char *data;
    int64_t length;
} bytes;

penreg_status try_save(handle_kind kind, const void *handle, bytes buffer, int64_t *size);
bytes save_handle(handle_kind kind, const void *handle);

penreg_status try_save_with_metadata(handle_kind kind, const void *handle,
                                     const penreg_metadata *metadata, bytes buffer, int64_t *size);
bytes save_with_metadata(handle_kind kind, const void *handle, const penreg_metadata *metadata);
const penreg_metadata *get_metadata(handle_kind kind, const void *handle);

/** Empty metadata that lasts until the end of the test. */
penreg_metadata *create_metadata(void);

/** Metadata with both fields set, and lists of these lengths whose labels cycle through all types.
 */
penreg_metadata *create_full_metadata(int64_t cols, int64_t targets, int64_t class_count);

void assert_labels_equal(const penreg_metadata *actual, penreg_label_list list,
                         const penreg_label *expected, int64_t expected_length);
void assert_metadata_equal(const penreg_metadata *actual, const penreg_metadata *expected);

vector get_cv_convergence(const penreg_cv *cv, int64_t target);

/** A file of tests/data/saved. */
bytes read_serialized_file(const char *name);

/** Loads from an unaligned copy of the exact size. The handle is freed at the end of the test. */
penreg_status try_load(handle_kind kind, bytes serialized, void **out);
void *load_handle(handle_kind kind, bytes serialized);

/** A copy with a valid checksum, so that the reader goes on to parse the payload. */
bytes update_checksum(bytes serialized);

/** Load arbitrary bytes. They must give PENREG_ERR_FORMAT, or a handle on which every accessor is
 *  safe. Returns the status of the load. */
penreg_status load_and_use(handle_kind kind, bytes serialized);

#endif
