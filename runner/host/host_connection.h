/* The way to a host: a root shell that is found again after a reboot, a crash or a hang. */
#pragma once

#include "config/host_file.h"
#include "shell/shell.h"

typedef struct {
    const HostSettings *host;
    const char *runtime;  /* a private folder for sockets */
    bool may_power_cycle; /* set once the BMC is known to be this host's */
    unsigned power_cycles;
    Shell *shell; /* NULL while there is no connection */
    char *boot_id;
    char *cmdline;
    char *ending_boot_id; /* of a boot that was told to end, and may answer for a while yet */
    const char *ending_verb;
} HostConnection;

HostConnection *host_connection_new(const HostSettings *host, const char *runtime);
void host_connection_free(HostConnection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostConnection, host_connection_free)

/* One attempt. No link ever leads to the controller itself. */
bool host_connect(HostConnection *connection, GError **error);

/*
 * Makes sure of a working shell: waits out a boot, and then uses the power switch. A host that
 * stays away is ERROR_NOT_READY.
 */
bool host_reach(HostConnection *connection, GError **error);

/* Ends the boot with `systemctl VERB`, and reaches the next one. */
bool host_reboot(HostConnection *connection, const char *verb, GError **error);

/* Whether the running boot is one of labrun's; with a token, whether it is that one. */
bool host_is_in_test_boot(const HostConnection *connection, const char *token);
