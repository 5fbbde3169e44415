/* Finds out, before any reboot, whether a host with Secure Boot would load a kernel. */
#pragma once

#include "host/host_facts.h"

/*
 * Refuses, as ERROR_NOT_READY, a kernel that no key of the host's has signed, or that the host has
 * revoked. `kernel` is a file on the controller. Any kernel passes where Secure Boot is off.
 */
bool secure_boot_check(const HostConnection *connection, const HostFacts *facts, const char *kernel,
                       const char *release, GError **error);

/* Judges the kernel in the same way, by `keys`, which is the output of secure-boot-keys.sh. */
bool secure_boot_judge(const char *keys, const char *kernel, GError **error);
