/* The values and tagged sections of serialized data; docs/c-api.md specifies the format. One
 * function both writes and reads each layout, so the two directions cannot diverge. Writing never
 * stores to the object, which other threads may share, so fields are serialized through copies. */
#ifndef PR_CODEC_H
#define PR_CODEC_H

#include "base/arena.h"

/* After a failure, which `status` keeps, nothing more is read. */
typedef struct pr_codec {
    bool is_reading;
    bool is_measuring; /* Writing only advances `position`, to compute the size. */
    int32_t version;
    unsigned char *bytes;
    int64_t position, end;
    penreg_status status;
} pr_codec;

typedef void (*pr_serializer)(pr_codec *codec, void *object);

typedef enum pr_section_role {
    PR_SECTION_CORE,     /* Always present. Format 1 is these payloads without section headers. */
    PR_SECTION_CRITICAL, /* May be absent. A reader that does not know the tag must fail. */
    PR_SECTION_ANCILLARY /* May be absent. A reader that does not know the tag skips it. */
} pr_section_role;

typedef struct pr_section {
    const char *tag; /* Four characters. NULL ends a table. */
    pr_section_role role;
    pr_serializer serialize; /* The section is omitted if this writes nothing. */
} pr_section;

/* A section list. Known sections occur at most once, in the order of the table. */
void pr_serialize_sections(pr_codec *codec, const pr_section *table, void *object);

/* When reading, fail unless the condition holds. Returns whether no failure has occurred. */
bool pr_validate(pr_codec *codec, bool condition, const char *field);

/* Whether `size` more bytes can be read. Every count is checked with this before an allocation. */
bool pr_has_bytes(pr_codec *codec, double size);

/* `count` little-endian values of `width` bytes each. */
void pr_serialize_words(pr_codec *codec, void *values, int64_t count, int64_t width);
void pr_serialize_doubles(pr_codec *codec, double *values, int64_t count);

/* The functions below return what was written or read. */

/* Returns `min` after a failure. */
int64_t pr_serialize_integer(pr_codec *codec, int64_t value, int64_t min, int64_t max,
                             const char *field);
bool pr_serialize_flag(pr_codec *codec, bool value);
double pr_serialize_real(pr_codec *codec, double value, double min, double max, const char *field);

/* Text that was read points into the input bytes. NULL after a failure. */
const char *pr_serialize_text(pr_codec *codec, const char *text);

/* Arrays that were read are allocated from `arena`. */
double *pr_serialize_array(pr_codec *codec, pr_arena *arena, double *values, int64_t count);

/* Indices in [min, end). */
int32_t *pr_serialize_indices(pr_codec *codec, pr_arena *arena, pr_index_list indices, int64_t min,
                              int64_t end);

/* When reading, `count` zeroed elements that each take at least `min_serialized_size` bytes of the
 * input, or NULL after a failure. When writing, `existing`. */
void *pr_allocate_if_reading(pr_codec *codec, pr_arena *arena, void *existing, int64_t count,
                             size_t element_size, int min_serialized_size);

#endif
