/* The value of `base:` in a recipe: a disk of the user's, to adopt. */
#pragma once

#include "yaml/fields.h"

/* Sets `path` to an absolute one. */
Node *field_base_disk(Fields *fields, char **path);

/* "qcow2" or "raw". Refuses a qcow2 whose contents lie partly in other files. */
const char *base_disk_format(const char *path, GError **error);
/* The hash of its contents, remembered for as long as the file is unchanged. */
char *base_disk_sha256(const char *path, GError **error);
