#include "api/codec.h"

#include <endian.h>
#include <string.h>

bool pr_validate(pr_codec *codec, bool condition, const char *field)
{
    if (codec->is_reading && !condition && !codec->status)
        codec->status = PR_FAIL(PENREG_ERR_FORMAT,
                                "the serialized data is corrupt: invalid %s at offset %" PRId64,
                                field, codec->position);
    return !codec->status;
}

bool pr_has_bytes(pr_codec *codec, double size)
{
    return pr_validate(codec, size <= (double)(codec->end - codec->position), "length");
}

/* A byte swap is its own inverse, so one loop serves both directions. */
void pr_serialize_words(pr_codec *codec, void *values, int64_t count, int64_t width)
{
    if (count == 0 || !pr_has_bytes(codec, (double)count * (double)width)) return;
    if (!codec->is_measuring) {
        const unsigned char *source = codec->is_reading ? codec->bytes + codec->position : values;
        unsigned char *destination = codec->is_reading ? values : codec->bytes + codec->position;
#if BYTE_ORDER == LITTLE_ENDIAN
        memcpy(destination, source, (size_t)(count * width));
#else
        for (int64_t k = 0; k < count * width; k++)
            destination[k] = source[k ^ (width - 1)];
#endif
    }
    codec->position += count * width;
}

void pr_serialize_doubles(pr_codec *codec, double *values, int64_t count)
{
    pr_serialize_words(codec, values, count, sizeof *values);
}

int64_t pr_serialize_integer(pr_codec *codec, int64_t value, int64_t min, int64_t max,
                             const char *field)
{
    pr_serialize_words(codec, &value, 1, sizeof value);
    return pr_validate(codec, value >= min && value <= max, field) ? value : min;
}

bool pr_serialize_flag(pr_codec *codec, bool value)
{
    return pr_serialize_integer(codec, value, 0, 1, "flag");
}

double pr_serialize_real(pr_codec *codec, double value, double min, double max, const char *field)
{
    pr_serialize_doubles(codec, &value, 1);
    pr_validate(codec, value >= min && value <= max, field);
    return value;
}

const char *pr_serialize_text(pr_codec *codec, const char *text)
{
    const int64_t size = pr_serialize_integer(
        codec, codec->is_reading ? 0 : (int64_t)strlen(text) + 1, 1, INT64_MAX, "text length");
    if (!codec->is_reading) {
        pr_serialize_words(codec, (char *)text, size, 1);
        return text;
    }
    if (!pr_has_bytes(codec, (double)size)) return NULL;
    text = (const char *)codec->bytes + codec->position;
    codec->position += size;
    return pr_validate(codec, memchr(text, 0, (size_t)size) == text + size - 1, "text") ? text
                                                                                        : NULL;
}

void *pr_allocate_if_reading(pr_codec *codec, pr_arena *arena, void *existing, int64_t count,
                             size_t element_size, int min_serialized_size)
{
    if (!codec->is_reading) return existing;
    if (!pr_has_bytes(codec, (double)count * min_serialized_size)) return NULL;
    void *buffer = pr_arena_alloc(arena, count, element_size, true);
    codec->status = arena->status;
    return buffer;
}

double *pr_serialize_array(pr_codec *codec, pr_arena *arena, double *values, int64_t count)
{
    values = pr_allocate_if_reading(codec, arena, values, count, sizeof *values, sizeof *values);
    pr_serialize_doubles(codec, values, count);
    return values;
}

int32_t *pr_serialize_indices(pr_codec *codec, pr_arena *arena, pr_index_list indices, int64_t min,
                              int64_t end)
{
    int32_t *data = pr_allocate_if_reading(codec, arena, indices.data, indices.count, sizeof *data,
                                           sizeof *data);
    pr_serialize_words(codec, data, indices.count, sizeof *data);
    for (int64_t k = 0; codec->is_reading && !codec->status && k < indices.count; k++)
        pr_validate(codec, data[k] >= min && data[k] < end, "index");
    return data;
}

/* ---- Sections -------------------------------------------------------------------------------- */

enum { TAG_SIZE = 4, COUNT_SIZE = 8, SECTION_HEADER_SIZE = 16 };

typedef struct section_header {
    char tag[TAG_SIZE];
    int32_t is_critical;
    int64_t payload_size;
} section_header;

static bool is_valid_tag(const char *tag)
{
    for (int k = 0; k < TAG_SIZE; k++)
        if (tag[k] < 'A' || tag[k] > 'Z') return false;
    return true;
}

static bool serialize_section_header(pr_codec *codec, section_header *header)
{
    pr_serialize_words(codec, header->tag, TAG_SIZE, 1);
    pr_validate(codec, is_valid_tag(header->tag), "section tag");
    pr_serialize_words(codec, &header->is_critical, 1, sizeof header->is_critical);
    pr_validate(codec, header->is_critical == 0 || header->is_critical == 1, "section flag");
    header->payload_size =
        pr_serialize_integer(codec, header->payload_size, 0, INT64_MAX, "length");
    return pr_has_bytes(codec, (double)header->payload_size);
}

/* The header is written last, when the size is known. Returns whether there was a payload. */
static bool write_section(pr_codec *codec, const pr_section *section, void *object)
{
    pr_codec payload = *codec;
    payload.position += SECTION_HEADER_SIZE;
    section->serialize(&payload, object);
    section_header header = {.is_critical = section->role != PR_SECTION_ANCILLARY,
                             .payload_size =
                                 payload.position - codec->position - SECTION_HEADER_SIZE};
    if (header.payload_size == 0) return false;
    memcpy(header.tag, section->tag, TAG_SIZE);
    serialize_section_header(codec, &header);
    codec->position = payload.position;
    return true;
}

static void write_sections(pr_codec *codec, const pr_section *table, void *object)
{
    pr_codec count_writer = *codec;
    int64_t count = 0;
    codec->position += COUNT_SIZE;
    for (const pr_section *section = table; section->tag; section++)
        count += write_section(codec, section, object);
    pr_serialize_words(&count_writer, &count, 1, COUNT_SIZE);
}

static const pr_section *find_section(const pr_section *table, const char *tag)
{
    for (const pr_section *section = table; section->tag; section++)
        if (!memcmp(section->tag, tag, TAG_SIZE)) return section;
    return NULL;
}

static void skip_unknown_section(pr_codec *codec, const section_header *header)
{
    codec->position += header->payload_size;
    if (header->is_critical)
        codec->status =
            PR_FAIL(PENREG_ERR_FORMAT,
                    "the serialized data has a critical section \"%.4s\" from a newer release",
                    header->tag);
}

static void read_payload(pr_codec *codec, const pr_section *section, int64_t size, void *object)
{
    const int64_t outer_end = codec->end;
    codec->end = codec->position + size;
    section->serialize(codec, object);
    pr_validate(codec, codec->position == codec->end, "section length");
    codec->end = outer_end;
}

/* Whether the table has a core section from `first` up to `end`, or to its end for NULL. */
static bool has_core_section(const pr_section *first, const pr_section *end)
{
    for (const pr_section *section = first; section != end && section->tag; section++)
        if (section->role == PR_SECTION_CORE) return true;
    return false;
}

static void read_sections(pr_codec *codec, const pr_section *table, void *object)
{
    const int64_t count = pr_serialize_integer(codec, 0, 0, INT64_MAX, "section count");
    const pr_section *next = table;
    section_header header = {0};
    for (int64_t k = 0; k < count && serialize_section_header(codec, &header); k++) {
        const pr_section *section = find_section(table, header.tag);
        if (!section) {
            skip_unknown_section(codec, &header);
        } else if (pr_validate(codec, section >= next && !has_core_section(next, section),
                               "section order")) {
            read_payload(codec, section, header.payload_size, object);
            next = section + 1;
        }
    }
    pr_validate(codec, !has_core_section(next, NULL), "section list");
}

static void read_format_1(pr_codec *codec, const pr_section *table, void *object)
{
    for (const pr_section *section = table; section->tag && !codec->status; section++)
        if (section->role == PR_SECTION_CORE) section->serialize(codec, object);
}

void pr_serialize_sections(pr_codec *codec, const pr_section *table, void *object)
{
    if (!codec->is_reading)
        write_sections(codec, table, object);
    else if (codec->version == 1)
        read_format_1(codec, table, object);
    else
        read_sections(codec, table, object);
}
