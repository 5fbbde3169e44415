/*
 * What it takes to run trials on a host's own system, whose owner has configured it for other work:
 * its sshd, its start-up and its SELinux.
 */
#pragma once

#include "host/test_boot.h"
#include "image/image.h"
#include "plan/plan.h"

/* Adds the Requirements that can be judged from the facts alone. */
void own_system_check(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements);
/* Adds those, and the ones that must be tried on the host. It leaves nothing behind there. */
bool own_system_examine(const HostConnection *connection, const HostFacts *facts,
                        GPtrArray *requirements, GError **error);

/* Refuses a plan that needs more of sshd than it allows, or that would turn SELinux off. */
bool own_system_check_plan(const HostSettings *host, const HostFacts *facts, const Plan *plan,
                           GError **error);
/* Refuses an image's kernel if the host would not load it, or could not keep SELinux on with it. */
bool own_system_check_kernel(const HostConnection *connection, const HostFacts *facts,
                             const Image *image, GError **error);

/* Returns a variant's parameters, after those that every test boot of this system needs. */
char *own_system_parameters(const HostFacts *facts, const char *of_variant);

/*
 * Sets the pools, the THP modes and the sysctls back to what the variant's cmdline made them, since
 * the host's own services may have changed them. Call it once the boot has settled.
 */
bool own_system_reassert(const HostConnection *connection, const Variant *variant, GError **error);
/* Returns the Pairs of a file and its value that own_system_reassert hands to reassert.sh. */
GPtrArray *files_set_by_cmdline(const Variant *variant);
