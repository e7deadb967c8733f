/* Labels and settings that are saved with a result. */
#ifndef PR_METADATA_H
#define PR_METADATA_H

#include "base/arena.h"

enum {
    PR_LABEL_LIST_COUNT = PENREG_CLASS_LABELS + 1,
    PR_METADATA_FIELD_COUNT = PENREG_METADATA_Y_IS_MATRIX + 1
};

/* One allocation: the labels, and then their text. */
typedef struct pr_label_array {
    penreg_label *data;
    int64_t count;
} pr_label_array;

struct penreg_metadata {
    pr_arena arena;
    pr_label_array lists[PR_LABEL_LIST_COUNT];
    int64_t fields[PR_METADATA_FIELD_COUNT];
};

static inline bool pr_label_has_text(penreg_label_type type)
{
    return type == PENREG_LABEL_TEXT || type == PENREG_LABEL_JSON;
}

/* Empty metadata for NULL. */
const penreg_metadata *pr_resolve_metadata(const penreg_metadata *metadata);

/* Transfers ownership of the metadata to `owner`, and returns the metadata. */
const penreg_metadata *pr_transfer_metadata(penreg_metadata *metadata, pr_arena *owner);

#endif
