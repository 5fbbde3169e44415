/* Judges from a host's facts whether a campaign can run on it. Nothing here changes the host. */
#pragma once

#include "host/host_facts.h"
#include "host/test_boot.h"
#include "plan/plan.h"

/* Returns a list of Requirement, from base/requirements.h. */
GPtrArray *host_check(const HostSettings *host, const HostFacts *facts);

/* Adds the Requirements of a host that only runs clients. */
void host_check_client(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements);

/* Returns the method that the host file asks for, or else the best. NULL if that cannot work. */
const BootMethod *host_boot_method(const HostSettings *host, const HostFacts *facts);

/* Both checks refuse a host that is too small, and say how much it needs and has. */
bool host_check_disk(const HostSettings *host, const HostFacts *facts, const Plan *plan,
                     GError **error);
bool host_check_memory(const HostSettings *host, const HostFacts *facts, const Variant *variant,
                       GError **error);

/*
 * Asks the host file's BMC for its UUID, and adds a Requirement. Returns whether the BMC is known
 * to be this host's: the wrong one would cut the power of somebody else's server.
 */
bool bmc_check(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements);
/* Asks the user to confirm a BMC that bmc_check could not match. Fails without a terminal. */
bool bmc_confirm(const HostSettings *host, const GPtrArray *requirements, GError **error);
