/* Proves that each setting takes effect in the sessions of the workload. */
#pragma once

#include "probe/proof.h"
#include "probe/server_settings.h"

/* Tells whether the server's value is the `applied` one, in any spelling that the server takes. */
bool setting_took_effect(const ServerSetting *setting, const char *applied);

/*
 * Adds a check for each setting that is applied. A setting that only other variants apply gets a
 * check too, if something limits or overrides its default.
 */
void prove_settings(const ServerSettings *settings, const SettingsRequest *request,
                    GPtrArray *proof);
