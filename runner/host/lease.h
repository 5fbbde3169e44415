/*
 * A campaign's hold on a host: a lock that names its owner, and the record of what to undo.
 *
 * Both are on the host's disk, so they survive reboots and the controller. The controller keeps a
 * claim too, locked while the campaign lives: by that, a killed campaign is told from a live one.
 */
#pragma once

#include "host/host_connection.h"

typedef enum {
    CHANGE_NEW_PATH,    /* a file or folder that does not exist yet */
    CHANGE_KERNEL_PART, /* likewise: /lib/modules/RELEASE or /boot/config-RELEASE */
    CHANGE_SERVER,      /* a server may run in this data directory */
    CHANGE_GRUB,        /* the entry in this folder of GRUB's, and its one-shot variable */
    CHANGE_KEXEC,       /* a kernel may be loaded; the path does not count */
} Change;

typedef struct Lease Lease;

/* The link must be connected, in the host's normal boot, and must outlive the lease. */
Lease *lease_take(HostConnection *connection, const char *purpose, GError **error);

/* Comes before the change. Fails if a path that should be new is not. */
bool lease_record(Lease *lease, Change change, const char *path, GError **error);

/* Fails with ERROR_NOT_READY if the host has been taken from this campaign. */
bool lease_check(Lease *lease, GError **error);

/* Runs a long change, which an undoing waits for even if the connection has been lost. */
bool lease_run(Lease *lease, const char *what, const RemoteCommand *command, double seconds,
               GError **error);

/* Undoes every change, returns to the normal boot and unlocks. Frees the lease in any case. */
bool lease_release(Lease *lease, GError **error);

/*
 * The same for a campaign that was killed. Another controller's takes `force`, since it may be
 * alive. Sets `was_held`.
 */
bool lease_restore(HostConnection *connection, bool force, bool *was_held, GError **error);
