/* Whose power switch a host file names. The wrong one would cut off somebody else's server. */
#pragma once

#include "host/host_facts.h"

/* Asks the BMC, and adds a Requirement. Returns whether the switch is known to be this host's. */
bool bmc_check(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements);
/* For one that is not: asks the user, or with nobody to ask, fails. */
bool bmc_confirm(const HostSettings *host, const GPtrArray *requirements, GError **error);
