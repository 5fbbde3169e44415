/*
 * A handover is all that an image learns of a host as it boots there: where the host's filesystems
 * are, how it is reached, and how it proves who it is. It is appended to the initramfs with the
 * scripts of images/host-boot/, so an image holds nothing of any host. Nor does a handover hold a
 * secret: the image reads the host's private keys from the host's own disk.
 */
#pragma once

#include "host/client_host.h"
#include "image/host_image.h"

/* The folder in which a booted image has the host's IMAGE_DATA_FOLDER. */
#define IMAGE_DATA_MOUNT "/mnt/labrun"
/* The file in LEASE_FOLDER in which a boot that gives up says why. */
#define REASON_FILE "reason"

typedef struct Handover Handover;

/*
 * Examines a host that runs its own system, changes nothing, and adds Requirements. Unless those
 * are met, the result can only be freed. `client` may be NULL.
 */
Handover *handover_read(const HostConnection *connection, const ClientHost *client,
                        GPtrArray *requirements, GError **error);
/* Works like handover_read, on the output of handover-facts.sh. `user` is who ssh logs in as. */
Handover *handover_parse(const HostSettings *host, const char *facts, const char *user,
                         GPtrArray *requirements);
void handover_free(Handover *handover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handover, handover_free)

/* Returns the type of the filesystem that holds the host's data. */
const char *handover_data_filesystem(const Handover *handover);

/* Refuses an image whose kernel lacks a driver, a module or a feature that this host needs. */
bool handover_check_kernel(const Handover *handover, const ImageContents *contents,
                           const char *image_name, const char *release, GError **error);

/*
 * Returns the cpio archive for a boot of the image at `disk`, a path below the host's datadir. That
 * boot admits `public_key` alone, since it knows nothing of the host's limits on other keys.
 */
GBytes *handover_pack(const Handover *handover, const char *disk, const char *public_key);
