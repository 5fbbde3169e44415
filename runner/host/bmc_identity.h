/* Whose power switch a host file names. The wrong one would cut off somebody else's server. */
#pragma once

#include "host/host_facts.h"

/* Asks the BMC, and adds a Need. Returns whether the switch is known to be this host's. */
bool bmc_check(const HostSettings *host, const Survey *survey, GPtrArray *needs);
/* For one that is not: asks the user, or with nobody to ask, fails. */
bool bmc_confirm(const HostSettings *host, const GPtrArray *needs, GError **error);
