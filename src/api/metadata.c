#include "api/metadata.h"

#include "api/arguments.h"

PR_ASSERT_HANDLE_LAYOUT(penreg_metadata);

PR_DEFINE_FREE_ON_ERROR(free_metadata_on_error, penreg_metadata, penreg_metadata_free)

const penreg_metadata *pr_resolve_metadata(const penreg_metadata *metadata)
{
    static const penreg_metadata EMPTY = {0};
    return metadata ? metadata : &EMPTY;
}

const penreg_metadata *pr_transfer_metadata(penreg_metadata *metadata, pr_arena *owner)
{
    pr_arena_merge(owner, &metadata->arena);
    return metadata;
}

penreg_status penreg_metadata_new(penreg_metadata **out)
{
    PR_CLEAR_OUT(out);
    void *handle = NULL;
    PR_TRY(pr_create_handle(sizeof **out, &handle));
    *out = handle;
    return PENREG_OK;
}

void penreg_metadata_free(penreg_metadata *metadata)
{
    if (metadata) pr_arena_destroy(&metadata->arena);
}

static penreg_status copy_contents(const penreg_metadata *source, penreg_metadata *copy)
{
    memcpy(copy->fields, source->fields, sizeof copy->fields);
    for (int list = 0; list < PR_LABEL_LIST_COUNT; list++)
        PR_TRY(penreg_metadata_set_labels(copy, (penreg_label_list)list, source->lists[list].data,
                                          source->lists[list].count));
    return PENREG_OK;
}

penreg_status penreg_metadata_copy(const penreg_metadata *metadata, penreg_metadata **out)
{
    PR_TRY(penreg_metadata_new(out));
    return free_metadata_on_error(copy_contents(pr_resolve_metadata(metadata), *out), out);
}

penreg_status penreg_metadata_set_field(penreg_metadata *metadata, penreg_metadata_field field,
                                        int64_t value)
{
    PR_NOT_NULL(metadata);
    PR_TRY(pr_check_range("field", field, 0, PR_METADATA_FIELD_COUNT - 1));
    PR_TRY(pr_check_range("value", value, 0, 1));
    metadata->fields[field] = value;
    return PENREG_OK;
}

penreg_status penreg_metadata_get_field(const penreg_metadata *metadata,
                                        penreg_metadata_field field, int64_t *value)
{
    PR_TRY(pr_check_range("field", field, 0, PR_METADATA_FIELD_COUNT - 1));
    PR_NOT_NULL(value);
    *value = pr_resolve_metadata(metadata)->fields[field];
    return PENREG_OK;
}

static penreg_status check_label(const penreg_label *label, int64_t index)
{
    PR_REQUIRE((unsigned)label->type <= PENREG_LABEL_JSON, PENREG_ERR_ARGUMENT,
               "labels[%" PRId64 "].type is %d, which is not a valid penreg_label_type", index,
               (int)label->type);
    PR_REQUIRE(label->text || !pr_label_has_text(label->type), PENREG_ERR_ARGUMENT,
               "labels[%" PRId64 "].text is NULL", index);
    PR_REQUIRE(label->type != PENREG_LABEL_BOOLEAN || label->integer == 0 || label->integer == 1,
               PENREG_ERR_ARGUMENT,
               "labels[%" PRId64 "].integer is %" PRId64 "; a boolean must be 0 or 1", index,
               label->integer);
    return PENREG_OK;
}

static size_t get_text_size(const penreg_label *label)
{
    return pr_label_has_text(label->type) ? strlen(label->text) + 1 : 0;
}

/* The text goes to *text_buffer, which advances past it. */
static penreg_label copy_label(const penreg_label *label, char **text_buffer)
{
    if (label->type == PENREG_LABEL_REAL)
        return (penreg_label){.type = label->type, .real = label->real};
    if (!pr_label_has_text(label->type))
        return (penreg_label){.type = label->type, .integer = label->integer};
    const size_t size = get_text_size(label);
    const char *text = memcpy(*text_buffer, label->text, size);
    *text_buffer += size;
    return (penreg_label){.type = label->type, .text = text};
}

static penreg_status copy_labels(pr_arena *arena, const penreg_label *labels, int64_t count,
                                 pr_label_array *out)
{
    size_t size = (size_t)count * sizeof *labels;
    for (int64_t k = 0; k < count; k++) {
        PR_TRY(check_label(&labels[k], k));
        size += get_text_size(&labels[k]);
    }
    *out = (pr_label_array){.data = pr_arena_alloc(arena, (int64_t)size, 1, false), .count = count};
    PR_TRY(pr_arena_clear_error(arena));
    char *text_buffer = (char *)(out->data + count);
    for (int64_t k = 0; k < count; k++)
        out->data[k] = copy_label(&labels[k], &text_buffer);
    return PENREG_OK;
}

penreg_status penreg_metadata_set_labels(penreg_metadata *metadata, penreg_label_list list,
                                         const penreg_label *labels, int64_t length)
{
    PR_NOT_NULL(metadata);
    PR_TRY(pr_check_range("list", list, 0, PR_LABEL_LIST_COUNT - 1));
    PR_TRY(pr_check_size("length", length, 0));
    pr_label_array copy = {0};
    if (length > 0) {
        PR_NOT_NULL(labels);
        PR_TRY(copy_labels(&metadata->arena, labels, length, &copy));
    }
    pr_arena_free(&metadata->arena, metadata->lists[list].data);
    metadata->lists[list] = copy;
    return PENREG_OK;
}

penreg_status penreg_metadata_get_labels(const penreg_metadata *metadata, penreg_label_list list,
                                         const penreg_label **labels, int64_t *length)
{
    PR_TRY(pr_check_range("list", list, 0, PR_LABEL_LIST_COUNT - 1));
    PR_NOT_NULL(labels);
    PR_NOT_NULL(length);
    const pr_label_array stored = pr_resolve_metadata(metadata)->lists[list];
    *labels = stored.data;
    *length = stored.count;
    return PENREG_OK;
}
