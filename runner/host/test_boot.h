/* One test boot of a host: armed for once, started, and left to settle. */
#pragma once

#include "host/boot_method.h"
#include "host/lease.h"

typedef struct {
    const BootMethod *method;
    BootEntry entry;
    const char *token; /* as on the entry's cmdline */
} TestBoot;

/* A boot that panics or hangs is ERROR_FAILED, provided that the host is back in a normal one. */
bool test_boot(HostConnection *connection, Lease *lease, const TestBoot *boot, GError **error);

/* Sets the host file's governor and turbo, which last for this boot, and waits until it is quiet.
 */
bool test_boot_settle(const HostConnection *connection, GError **error);
