/* Requests to a Redfish service. Links and redirects that leave its origin are refused. */
#pragma once

#include "base/json_values.h"
#include "power/power_settings.h"

/* A link is as the service gives it: a path, or a whole URL. */
json_t *redfish_get(const PowerSettings *power, const char *link, GError **error);
bool redfish_post(const PowerSettings *power, const char *link, const char *json, GError **error);
