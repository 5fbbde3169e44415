/* Keeps a root shell on a host over SSH, and reconnects after a reboot, a crash or a hang. */
#pragma once

#include "config/host_file.h"
#include "shell/shell.h"

typedef struct {
    const HostSettings *host;
    const char *runtime;  /* a private folder for sockets */
    bool may_power_cycle; /* whether the BMC is known to be this host's */
    bool is_client;       /* whether the host only makes load, and so is never rebooted */
    unsigned power_cycles;
    Shell *shell; /* NULL while there is no connection */
    /* A shell in the host's own system. While an image runs, it is a chroot; else it is `shell`. */
    Shell *own_shell;
    char *boot_id;
    char *cmdline;
    char *ending_boot_id; /* a boot that was told to end, but may still answer for a while */
    const char *ending_verb;
} HostConnection;

HostConnection *host_connection_new(const HostSettings *host, const char *runtime);
void host_connection_free(HostConnection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostConnection, host_connection_free)

/* Tries once to connect. Every connection is refused if it leads to the controller itself. */
bool host_connect(HostConnection *connection, GError **error);

/*
 * Ensures a working shell. It waits for as long as a boot may take, and then power-cycles the host
 * if that is allowed. A host that stays unreachable is ERROR_NOT_READY.
 */
bool host_reach(HostConnection *connection, GError **error);

/* Ends the boot with `systemctl VERB`, and connects to the next boot. */
bool host_reboot(HostConnection *connection, const char *verb, GError **error);

/* Tells whether the connection leads to an image, and not to the host's own system. */
static inline bool host_runs_image(const HostConnection *connection)
{
    return connection->own_shell != connection->shell;
}

/* Tells whether the host runs a test boot: the one with this token, or any if it is NULL. */
bool host_is_in_test_boot(const HostConnection *connection, const char *token);
