/* A host's power switch: IPMI, Redfish or a command of the user's. Failures are ERROR_NOT_READY. */
#pragma once

#include "power/power_settings.h"

/* "IPMI at 192.0.2.11", for messages. */
char *power_describe(const PowerSettings *power);

/* Changes nothing. Sets `uuid` to the system's, or to NULL where the BMC or command gives none. */
bool power_identify(const PowerSettings *power, char **uuid, GError **error);
/* Whether a BMC's UUID is the one in a host's DMI table. Vendors differ in the order of bytes. */
bool power_uuid_matches(const char *of_bmc, const char *of_host);

/*
 * Switches off, waits until it is off, and switches on; also a host that was off already. A signal
 * that arrives meanwhile is reported only once the host is on, unless a second one follows.
 */
bool power_cycle(const PowerSettings *power, GError **error);
