/* Scripts, SQL and guest files, embedded at build time and named by their path in the source. */
#pragma once

#include "base/lab.h"

GBytes *asset_bytes(const char *path);
/* Valid for the life of the program. */
const char *asset_text(const char *path);
/* The paths of the assets directly in a folder, sorted. */
GPtrArray *asset_list(const char *folder);
/* Writes the assets of `folder` into `destination`, which it creates. */
bool asset_unpack(const char *folder, const char *destination, GError **error);
