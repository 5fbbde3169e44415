/* Which versions of PostgreSQL have which settings. Only for hints: each server judges its own. */
#pragma once

#include "base/lab.h"

/* Such as "from PostgreSQL 14 on". NULL for a setting that all versions from 12 have, or none. */
char *versions_with_setting(const char *name);
