/*
 * Assets: the scripts, SQL and guest files that the build embeds in the program. An asset is named
 * by its path in the source tree. Asking for one that was not embedded is a bug, and aborts labrun.
 */
#pragma once

#include "base/lab.h"

bool asset_exists(const char *path);
GBytes *asset_bytes(const char *path);
/* Returns the asset as a string that lasts as long as the program. */
const char *asset_text(const char *path);
/* Returns the sorted paths of the assets that lie directly in `folder`. */
GPtrArray *asset_list(const char *folder);
/* Creates the folder `destination`, and writes the assets of `folder` into it. */
bool asset_unpack(const char *folder, const char *destination, GError **error);
