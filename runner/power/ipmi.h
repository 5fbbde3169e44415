/* How ipmitool is called. */
#pragma once

#include "power/power_settings.h"

/* Its arguments up to the request. */
GPtrArray *ipmi_arguments(const PowerSettings *power);
/* Its environment, which carries the password: unlike arguments, other users cannot read it. */
char **ipmi_environment(const PowerSettings *power, GError **error);
