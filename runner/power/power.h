/*
 * Power-cycles a host that hangs, through its BMC (over IPMI or Redfish) or a command of the
 * user's. Every failure is ERROR_NOT_READY.
 */
#pragma once

#include "power/power_settings.h"

/* Names the power control for messages, such as "IPMI at 192.0.2.11". */
char *power_describe(const PowerSettings *power);

/* Asks the BMC for its machine's UUID, and changes nothing. `uuid` is NULL if there is none. */
bool power_identify(const PowerSettings *power, char **uuid, GError **error);
/* Compares a BMC's UUID with that in a host's DMI table, in each byte order that vendors use. */
bool power_uuid_matches(const char *of_bmc, const char *of_host);

/*
 * Switches the host off unless it is off already, waits for that, and switches it on. A signal
 * that arrives meanwhile is reported only once the host is on, unless a second one follows.
 */
bool power_cycle(const PowerSettings *power, GError **error);
