/* The settings of each PostgreSQL release, for checks that have no server to ask. */
#pragma once

#include "base/lab.h"

#define NEWEST_KNOWN_VERSION 19

/*
 * Says which versions have the setting, as in "from PostgreSQL 14 on". Returns NULL if all versions
 * from 12 have it, or if none does.
 */
char *versions_with_setting(const char *name);
bool version_has_setting(int version, const char *name);
/* Returns the setting, of any version, that `name` is or probably misspells; or NULL. */
char *closest_setting(const char *name);
/* Says what to write instead if no version takes this value. Otherwise returns NULL. */
char *setting_value_flaw(const char *name, const char *value);
