/* Settings that read back as asked, though another setting or the build caps or disables them. */
#pragma once

#include "probe/server_settings.h"

/*
 * What keeps the setting from its effect, as in "capped by io_max_combine_limit = 128kB"; or NULL.
 * `varied` names the settings of the factors: a limit that a factor imposes on a setting which all
 * variants share is the very thing under test.
 */
char *setting_find_limit(const ServerSettings *settings, const ServerSetting *setting,
                         const GPtrArray *varied);
