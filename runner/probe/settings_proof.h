/* Does each setting take effect, in the sessions of the workload? */
#pragma once

#include "probe/proof.h"
#include "probe/server_settings.h"

/* Whether the server's value is what `applied`, in any spelling that it takes, asked for. */
bool setting_took_effect(const ServerSetting *setting, const char *applied);
/* Adds a check for each setting that is applied, and each varied one that is limited or overridden.
 */
void prove_settings(const ServerSettings *settings, const SettingsRequest *request,
                    GPtrArray *proof);
