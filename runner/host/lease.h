/*
 * A lease is a campaign's exclusive use of a host: a lock that names its owner, and a record of the
 * changes to undo.
 *
 * Both are on the host's disk, so they survive reboots and the controller. The controller keeps the
 * lease's token in a file that is locked while the campaign lives. That lock tells a campaign that
 * was killed from one that still runs.
 */
#pragma once

#include "host/host_connection.h"

/* These are all the folders that labrun uses on a host. Only images and data sets outlast a lease.
 */
#define LEASE_FOLDER "/var/lib/labrun-lease"
#define RUN_FOLDER "/run/labrun"
#define SOFTWARE_FOLDER "/opt/labrun"
/* GRUB can read test kernels below /boot, and update-grub does not list those in a subfolder. */
#define KERNELS_FOLDER "/boot/labrun"
/* The next two folders are in the host file's `datadir`, which may hold other things too. */
#define IMAGES_FOLDER "labrun-images/disks"
#define IMAGE_DATA_FOLDER "labrun-images/data"
/* These two are in the `datadir` for the host's own system, and in IMAGE_DATA_FOLDER for images. */
#define SETS_FOLDER "labrun-sets"
#define LIVE_FOLDER "labrun-live"

typedef enum {
    CHANGE_NEW_PATH,     /* a file or folder that does not exist yet */
    CHANGE_KERNEL_PART,  /* a new /lib/modules/RELEASE or /boot/config-RELEASE */
    CHANGE_SERVER,       /* a data directory in which a server may run */
    CHANGE_GRUB,         /* the entry and the one-shot variable in this folder of GRUB's */
    CHANGE_EFI_VARIABLE, /* the EFI variable with this file, which need not exist */
    CHANGE_KEXEC,        /* a kernel that may be loaded for kexec; the path is ignored */
} Change;

typedef struct Lease Lease;

/* The connection must be open, to the host's normal boot, and must outlive the lease. */
Lease *lease_take(HostConnection *connection, const char *purpose, GError **error);

/* Records a change before it is made. Fails if a path that should be new exists already. */
bool lease_record(Lease *lease, Change change, const char *path, GError **error);

/* Fails with ERROR_NOT_READY if the host has been taken from this campaign. */
bool lease_check(Lease *lease, GError **error);

/* Runs a command that changes the host. An undo waits for it, even if the connection was lost. */
bool lease_run(Lease *lease, const char *what, const RemoteCommand *command, double seconds,
               GError **error);

/* Undoes every change, returns to the normal boot and unlocks. Frees the lease in any case. */
bool lease_release(Lease *lease, GError **error);

/*
 * Releases the lease of a campaign that was killed, and sets `was_held` if there was one. A lease
 * of another controller needs `force`, since that campaign may still run.
 */
bool lease_restore(HostConnection *connection, bool force, bool *was_held, GError **error);
