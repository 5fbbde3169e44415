/* What a survey says of a host's fitness. Pure judging: nothing here contacts it. */
#pragma once

#include "host/boot_method.h"
#include "host/host_facts.h"
#include "plan/plan.h"

/* A list of Need, from base/requirements.h. */
GPtrArray *host_check(const HostSettings *host, const Survey *survey);

/* The method that the host file asks for, or else the best; NULL if that cannot work. */
const BootMethod *host_boot_method(const HostSettings *host, const Survey *survey);

/* These refuse, with need and have, what the host is too small for. */
bool host_check_disk(const HostSettings *host, const Survey *survey, const Plan *plan,
                     GError **error);
bool host_check_memory(const HostSettings *host, const Survey *survey, const Variant *variant,
                       GError **error);
