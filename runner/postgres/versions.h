/* What the releases of PostgreSQL have, for where no server can be asked. */
#pragma once

#include "base/lab.h"

#define NEWEST_KNOWN_VERSION 18

/* Such as "from PostgreSQL 14 on". NULL for a setting that all versions from 12 have, or none. */
char *versions_with_setting(const char *name);
bool version_has_setting(int version, const char *name);
/* The setting of any version that `name` is, or is probably a misspelling of; or NULL. */
char *closest_setting(const char *name);
/* What to write instead, where no version takes this value for this setting; else NULL. */
char *setting_value_flaw(const char *name, const char *value);

/* `name` is in lower case, without its backslash. */
bool version_has_meta_command(int version, const char *name);
