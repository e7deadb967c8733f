/* Serialization: a header, the object's sections, the metadata's sections and a checksum. */
#include <endian.h>

#include "api/arguments.h"
#include "api/checksum.h"
#include "api/metadata.h"
#include "api/serialize.h"
#include "cv/result.h"
#include "matrix/moments.h"

enum { FORMAT_VERSION = 2, HEADER_SIZE = 24, CHECKSUM_SIZE = 4 };
static const char MAGIC[8] = {'P', 'E', 'N', 'R', 'E', 'G', '\r', '\n'};

/* ---- The three kinds of object --------------------------------------------------------------- */

/* The length that each label list must have, if it is present. */
typedef struct label_counts {
    int64_t expected[PR_LABEL_LIST_COUNT];
} label_counts;

/* Each function takes the address of a handle. */
typedef struct object_type {
    const char *name;
    pr_serializer serialize;
    label_counts (*get_label_counts)(const void *handle);
    void (*attach_metadata)(void *handle, penreg_metadata *metadata);
} object_type;

static label_counts get_path_label_counts(const void *handle)
{
    const penreg_path *path = *(const penreg_path *const *)handle;
    return (label_counts){
        .expected = {[PENREG_COLUMN_NAMES] = path->cols,
                     [PENREG_TARGET_NAMES] = path->targets,
                     [PENREG_CLASS_LABELS] = path->family == PENREG_BINOMIAL ? 2 : 0}};
}

static label_counts get_cv_label_counts(const void *handle)
{
    return get_path_label_counts(&penreg_cv_candidate(*(const penreg_cv *const *)handle, 0)->path);
}

static label_counts get_moments_label_counts(const void *handle)
{
    const penreg_moments *moments = *(const penreg_moments *const *)handle;
    return (label_counts){
        .expected = {
            [PENREG_COLUMN_NAMES] = moments->cols, [PENREG_TARGET_NAMES] = moments->targets}};
}

static void attach_path_metadata(void *handle, penreg_metadata *metadata)
{
    penreg_path *path = *(penreg_path **)handle;
    path->metadata = pr_transfer_metadata(metadata, &path->arena);
}

static void attach_cv_metadata(void *handle, penreg_metadata *metadata)
{
    penreg_cv *cv = *(penreg_cv **)handle;
    cv->metadata = pr_transfer_metadata(metadata, &cv->arena);
    for (int64_t k = 0; k < penreg_cv_candidates(cv); k++) {
        penreg_cv *candidate = (penreg_cv *)penreg_cv_candidate(cv, k);
        candidate->metadata = candidate->path->metadata = metadata;
    }
}

static void attach_moments_metadata(void *handle, penreg_metadata *metadata)
{
    penreg_moments *moments = *(penreg_moments **)handle;
    moments->metadata = pr_transfer_metadata(metadata, &moments->arena);
}

typedef enum object_kind { KIND_PATH = 1, KIND_CV = 2, KIND_MOMENTS = 3 } object_kind;

static const object_type TYPES[] = {
    {.name = "an unknown kind of object"},
    [KIND_PATH] = {.name = "a path",
                   .serialize = pr_serialize_path,
                   .get_label_counts = get_path_label_counts,
                   .attach_metadata = attach_path_metadata},
    [KIND_CV] = {.name = "a cross-validation",
                 .serialize = pr_serialize_cv,
                 .get_label_counts = get_cv_label_counts,
                 .attach_metadata = attach_cv_metadata},
    [KIND_MOMENTS] = {.name = "moments",
                      .serialize = pr_serialize_moments,
                      .get_label_counts = get_moments_label_counts,
                      .attach_metadata = attach_moments_metadata},
};

static penreg_status check_label_counts(object_kind kind, const void *handle,
                                        const penreg_metadata *metadata, penreg_status failure)
{
    static const char *const LIST_NAMES[] = {"column names", "target names", "class labels"};
    const label_counts counts = TYPES[kind].get_label_counts(handle);
    for (int list = 0; list < PR_LABEL_LIST_COUNT; list++) {
        const int64_t count = metadata->lists[list].count;
        PR_REQUIRE(count == 0 || count == counts.expected[list], failure,
                   "the metadata has %" PRId64 " %s; expected %" PRId64, count, LIST_NAMES[list],
                   counts.expected[list]);
    }
    return PENREG_OK;
}

/* ---- Header and checksum --------------------------------------------------------------------- */

typedef struct file_header {
    char magic[sizeof MAGIC];
    int32_t version, kind;
    int64_t size;
} file_header;

static void serialize_header(pr_codec *codec, file_header *header)
{
    pr_serialize_words(codec, header->magic, sizeof header->magic, 1);
    pr_serialize_words(codec, &header->version, 1, sizeof header->version);
    pr_serialize_words(codec, &header->kind, 1, sizeof header->kind);
    pr_serialize_words(codec, &header->size, 1, sizeof header->size);
}

static void serialize_body(pr_codec *codec, object_kind kind, void *handle,
                           penreg_metadata *metadata)
{
    TYPES[kind].serialize(codec, handle);
    pr_serialize_metadata(codec, metadata);
}

static penreg_status save_object(object_kind kind, void *handle, const penreg_metadata *metadata,
                                 void *bytes, int64_t capacity, int64_t *size)
{
    PR_NOT_NULL(size);
    metadata = pr_resolve_metadata(metadata);
    PR_TRY(check_label_counts(kind, handle, metadata, PENREG_ERR_ARGUMENT));
    pr_codec counter = {.is_measuring = true, .position = HEADER_SIZE};
    serialize_body(&counter, kind, handle, (penreg_metadata *)metadata);
    *size = counter.position + CHECKSUM_SIZE;
    if (!bytes) return PENREG_OK;
    PR_REQUIRE(capacity >= *size, PENREG_ERR_ARGUMENT,
               "capacity is %" PRId64 ", but %" PRId64 " bytes are required", capacity, *size);
    pr_codec codec = {.bytes = bytes};
    file_header header = {.version = FORMAT_VERSION, .kind = (int32_t)kind, .size = *size};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    serialize_header(&codec, &header);
    serialize_body(&codec, kind, handle, (penreg_metadata *)metadata);
    uint32_t checksum = pr_compute_crc32(bytes, codec.position);
    pr_serialize_words(&codec, &checksum, 1, sizeof checksum);
    return PENREG_OK;
}

static bool has_valid_checksum(const unsigned char *bytes, int64_t size)
{
    uint32_t checksum = 0;
    memcpy(&checksum, bytes + size - CHECKSUM_SIZE, sizeof checksum);
    return le32toh(checksum) == pr_compute_crc32(bytes, size - CHECKSUM_SIZE);
}

/* Validates the header and checksum, and positions the codec at the body. */
static penreg_status read_header(pr_codec *codec, object_kind kind)
{
    const int64_t size = codec->end;
    PR_REQUIRE(size >= HEADER_SIZE + CHECKSUM_SIZE, PENREG_ERR_FORMAT,
               "the serialized data is truncated: size is only %" PRId64, size);
    file_header header = {0};
    serialize_header(codec, &header);
    PR_REQUIRE(!memcmp(header.magic, MAGIC, sizeof MAGIC), PENREG_ERR_FORMAT,
               "the serialized data is corrupt, or was not saved by libpenreg");
    PR_REQUIRE(header.version <= FORMAT_VERSION, PENREG_ERR_FORMAT,
               "the serialized data has format version %d, from a newer release; the maximum is %d",
               header.version, FORMAT_VERSION);
    PR_REQUIRE(header.size == size, PENREG_ERR_FORMAT,
               "the serialized data is truncated or corrupt: size is %" PRId64
               "; expected %" PRId64,
               size, header.size);
    PR_REQUIRE(has_valid_checksum(codec->bytes, size), PENREG_ERR_FORMAT,
               "the serialized data is corrupt: its checksum does not match");
    PR_REQUIRE(header.kind == (int32_t)kind, PENREG_ERR_FORMAT,
               "the serialized data holds %s, not %s",
               TYPES[header.kind > 0 && header.kind <= KIND_MOMENTS ? header.kind : 0].name,
               TYPES[kind].name);
    pr_validate(codec, header.version >= 1, "format version");
    codec->version = header.version;
    codec->end -= CHECKSUM_SIZE;
    return codec->status;
}

static penreg_status read_body(pr_codec *codec, object_kind kind, void *handle,
                               penreg_metadata *metadata)
{
    serialize_body(codec, kind, handle, metadata);
    if (!pr_validate(codec, codec->position == codec->end, "length")) return codec->status;
    return check_label_counts(kind, handle, metadata, PENREG_ERR_FORMAT);
}

static penreg_status load_object(object_kind kind, void *handle, const void *bytes, int64_t size)
{
    PR_NOT_NULL(bytes);
    PR_TRY(pr_check_range("size", size, 0, INT64_MAX));
    pr_codec codec = {.is_reading = true, .bytes = (unsigned char *)bytes, .end = size};
    PR_TRY(read_header(&codec, kind));
    penreg_metadata *metadata = NULL;
    PR_TRY(penreg_metadata_new(&metadata));
    const penreg_status status = read_body(&codec, kind, handle, metadata);
    if (status)
        penreg_metadata_free(metadata);
    else
        TYPES[kind].attach_metadata(handle, metadata);
    return status;
}

/* ---- Public functions ------------------------------------------------------------------------ */

const penreg_metadata *penreg_path_get_metadata(const penreg_path *path)
{
    return path ? path->metadata : NULL;
}

penreg_status penreg_path_save(const penreg_path *path, void *bytes, int64_t capacity,
                               int64_t *size)
{
    return penreg_path_save_with_metadata(path, penreg_path_get_metadata(path), bytes, capacity,
                                          size);
}

penreg_status penreg_path_save_with_metadata(const penreg_path *path,
                                             const penreg_metadata *metadata, void *bytes,
                                             int64_t capacity, int64_t *size)
{
    PR_NOT_NULL(path);
    return save_object(KIND_PATH, &path, metadata, bytes, capacity, size);
}

penreg_status penreg_path_load(const void *bytes, int64_t size, penreg_path **out)
{
    PR_CLEAR_OUT(out);
    return pr_path_free_on_error(load_object(KIND_PATH, out, bytes, size), out);
}

const penreg_metadata *penreg_cv_get_metadata(const penreg_cv *cv)
{
    return cv ? cv->metadata : NULL;
}

penreg_status penreg_cv_save(const penreg_cv *cv, void *bytes, int64_t capacity, int64_t *size)
{
    return penreg_cv_save_with_metadata(cv, penreg_cv_get_metadata(cv), bytes, capacity, size);
}

penreg_status penreg_cv_save_with_metadata(const penreg_cv *cv, const penreg_metadata *metadata,
                                           void *bytes, int64_t capacity, int64_t *size)
{
    PR_NOT_NULL(cv);
    return save_object(KIND_CV, &cv, metadata, bytes, capacity, size);
}

penreg_status penreg_cv_load(const void *bytes, int64_t size, penreg_cv **out)
{
    PR_CLEAR_OUT(out);
    return pr_cv_free_on_error(load_object(KIND_CV, out, bytes, size), out);
}

const penreg_metadata *penreg_moments_get_metadata(const penreg_moments *moments)
{
    return moments ? moments->metadata : NULL;
}

penreg_status penreg_moments_save(const penreg_moments *moments, void *bytes, int64_t capacity,
                                  int64_t *size)
{
    return penreg_moments_save_with_metadata(moments, penreg_moments_get_metadata(moments), bytes,
                                             capacity, size);
}

penreg_status penreg_moments_save_with_metadata(const penreg_moments *moments,
                                                const penreg_metadata *metadata, void *bytes,
                                                int64_t capacity, int64_t *size)
{
    PR_NOT_NULL(moments);
    return save_object(KIND_MOMENTS, &moments, metadata, bytes, capacity, size);
}

penreg_status penreg_moments_load(const void *bytes, int64_t size, penreg_moments **out)
{
    PR_CLEAR_OUT(out);
    return pr_moments_free_on_error(load_object(KIND_MOMENTS, out, bytes, size), out);
}
