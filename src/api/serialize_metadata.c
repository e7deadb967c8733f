#include "api/metadata.h"
#include "api/serialize.h"

/* Lower bounds on serialized sizes in bytes, which limit what a corrupt count can allocate. */
enum { MIN_LABEL_SIZE = 16 };

static penreg_label serialize_label(pr_codec *codec, penreg_label label)
{
    label.type = (penreg_label_type)pr_serialize_integer(codec, label.type, 0, PENREG_LABEL_JSON,
                                                         "label type");
    if (pr_label_has_text(label.type))
        label.text = pr_serialize_text(codec, label.text);
    else if (label.type == PENREG_LABEL_REAL)
        pr_serialize_doubles(codec, &label.real, 1);
    else if (label.type == PENREG_LABEL_BOOLEAN)
        label.integer = pr_serialize_flag(codec, label.integer);
    else
        pr_serialize_words(codec, &label.integer, 1, sizeof label.integer);
    return label;
}

static void serialize_labels(pr_codec *codec, penreg_metadata *metadata, penreg_label_list list)
{
    pr_label_array labels = metadata->lists[list];
    if (!codec->is_reading && labels.count == 0) return;
    pr_arena workspace = {0};
    labels.count = pr_serialize_integer(codec, labels.count, 1, PR_MAX_SIZE, "label count");
    labels.data = pr_allocate_if_reading(codec, &workspace, labels.data, labels.count,
                                         sizeof *labels.data, MIN_LABEL_SIZE);
    for (int64_t k = 0; k < labels.count && !codec->status; k++) {
        const penreg_label label = serialize_label(codec, labels.data[k]);
        if (codec->is_reading) labels.data[k] = label;
    }
    if (codec->is_reading && !codec->status)
        codec->status = penreg_metadata_set_labels(metadata, list, labels.data, labels.count);
    pr_arena_destroy(&workspace);
}

static void serialize_field(pr_codec *codec, penreg_metadata *metadata, penreg_metadata_field field)
{
    if (codec->is_reading)
        metadata->fields[field] = pr_serialize_flag(codec, false);
    else if (metadata->fields[field])
        pr_serialize_flag(codec, true);
}

static void serialize_column_names(pr_codec *codec, void *metadata)
{
    serialize_labels(codec, metadata, PENREG_COLUMN_NAMES);
}

static void serialize_target_names(pr_codec *codec, void *metadata)
{
    serialize_labels(codec, metadata, PENREG_TARGET_NAMES);
}

static void serialize_class_labels(pr_codec *codec, void *metadata)
{
    serialize_labels(codec, metadata, PENREG_CLASS_LABELS);
}

static void serialize_rule(pr_codec *codec, void *metadata)
{
    serialize_field(codec, metadata, PENREG_METADATA_RULE);
}

static void serialize_y_is_matrix(pr_codec *codec, void *metadata)
{
    serialize_field(codec, metadata, PENREG_METADATA_Y_IS_MATRIX);
}

void pr_serialize_metadata(pr_codec *codec, penreg_metadata *metadata)
{
    static const pr_section SECTIONS[] = {
        {.tag = "COLS", .role = PR_SECTION_CRITICAL, .serialize = serialize_column_names},
        {.tag = "TARG", .role = PR_SECTION_CRITICAL, .serialize = serialize_target_names},
        {.tag = "CLAS", .role = PR_SECTION_CRITICAL, .serialize = serialize_class_labels},
        {.tag = "RULE", .role = PR_SECTION_CRITICAL, .serialize = serialize_rule},
        {.tag = "YMAT", .role = PR_SECTION_CRITICAL, .serialize = serialize_y_is_matrix},
        {0}};
    pr_serialize_sections(codec, SECTIONS, metadata);
}
