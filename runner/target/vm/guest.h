/* One boot of an image: a VM on a throwaway disk, a shell in it, and its data disk. */
#pragma once

#include "image/image.h"
#include "target/target.h"
#include "target/vm/hypervisor.h"
#include "target/vm/keys.h"

#define GUEST_DATA_MOUNT "/srv/labrun"
#define GUEST_USER "postgres"

typedef struct Guest Guest;

/* What all the guests of a campaign share. */
typedef struct {
    Hypervisor *hypervisor;
    Keys *keys;
    const char *scratch;
} GuestContext;

/* Unless `data` is NULL, the boot also begins the work of guest_mount_copy for that file. */
Guest *guest_boot(const GuestContext *home, const Image *image, const BootRequest *request,
                  const char *data, GError **error);
/* Boots a VM of that size for the clients of the guest that runs as the same instance. */
Guest *guest_boot_client(const GuestContext *home, const Image *image, const VmSettings *size,
                         Instance instance, const char *console_log, GError **error);
Shell *guest_shell(const Guest *guest);
/* Adds to the machine facts the backing and the pinning that the VM really got. */
void guest_describe(const Guest *guest, GPtrArray *machine);
/* Sets `error` to the reason why the guest's shell was lost. */
void guest_explain_silence(const Guest *guest, GError **error);
bool guest_set_paused(Guest *guest, bool paused, GError **error);
/* Returns the filesystem that the guest's data disks must have. */
const char *guest_filesystem(const Guest *guest);
void guest_stop(Guest *guest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guest, guest_stop)

/* Mounts a qcow2 disk at GUEST_DATA_MOUNT, which must be free. */
bool guest_mount_disk(Guest *guest, const char *path, const char *filesystem, GError **error);
/* Mounts a throwaway copy of a qcow2 disk there, in place of any other disk. */
bool guest_mount_copy(Guest *guest, const char *path, GError **error);
/* Unmounts the data disk, if there is one. Its file is then complete and closed. */
bool guest_release_disk(Guest *guest, GError **error);
/* Releases the mounted copy, and keeps it as `path` for another guest to mount. */
bool guest_set_copy_aside(Guest *guest, const char *path, GError **error);
bool guest_take_copy_back(Guest *guest, const char *path, GError **error);

/* Evicts the mounted copy's own file from the controller's cache, as page_cache_evict does. */
bool guest_evict_copy(const Guest *guest, int64_t *cached_bytes, GError **error);

/* Mounts a qcow2 disk at `folder`, read-only and for the rest of the boot. */
bool guest_mount_software(Guest *guest, const char *path, const char *folder, GError **error);
