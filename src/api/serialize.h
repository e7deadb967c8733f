/* The layouts of the serialized objects. Every release must keep reading them, so a new feature
 * adds a section to a table and never changes a payload. */
#ifndef PR_SERIALIZE_H
#define PR_SERIALIZE_H

#include "api/codec.h"

/* `handle` is the address of a penreg_path *, penreg_cv * or penreg_moments *. Reading creates the
 * object, which the caller frees even after a failure. */
void pr_serialize_path(pr_codec *codec, void *handle);
void pr_serialize_cv(pr_codec *codec, void *handle);
void pr_serialize_moments(pr_codec *codec, void *handle);

/* Reading fills empty metadata. */
void pr_serialize_metadata(pr_codec *codec, penreg_metadata *metadata);

#endif
