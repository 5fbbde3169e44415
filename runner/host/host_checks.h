/* What a survey says of a host's fitness. Pure judging: nothing here contacts it. */
#pragma once

#include "host/boot_method.h"
#include "host/host_facts.h"
#include "plan/plan.h"

/* A list of Requirement, from base/requirements.h. */
GPtrArray *host_check(const HostSettings *host, const HostFacts *facts);

/* The method that the host file asks for, or else the best; NULL if that cannot work. */
const BootMethod *host_boot_method(const HostSettings *host, const HostFacts *facts);

/* These refuse, with need and have, what the host is too small for. */
bool host_check_disk(const HostSettings *host, const HostFacts *facts, const Plan *plan,
                     GError **error);
bool host_check_memory(const HostSettings *host, const HostFacts *facts, const Variant *variant,
                       GError **error);
