/* Joins the shards of one schedule into the results of a whole campaign. */
#pragma once

#include "base/lab.h"

/* `folders` ends with NULL. They are only read, and all are checked before `out` is touched. */
bool merge_shards(const char *const *folders, const char *out, GError **error);
