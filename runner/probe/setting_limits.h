/* Finds settings that read back as asked, though another setting or the build limits them. */
#pragma once

#include "probe/server_settings.h"

/* This is the `effect` of a setting that does nothing, whatever its value. */
#define NO_EFFECT "(no effect)"

typedef struct {
    char *cause;  /* a phrase such as "capped by io_max_combine_limit = 128kB" */
    char *effect; /* the value that the setting acts as, spelt as in pg_settings */
    /* Whether a level that asks for this value would be named for something that never runs. */
    bool misnames_level;
} SettingLimit;

/* Returns NULL if nothing keeps the setting from its effect. */
SettingLimit *setting_find_limit(const ServerSettings *settings, const ServerSetting *setting);
void setting_limit_free(SettingLimit *limit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingLimit, setting_limit_free)
