/*
 * Boots images on a host. An image is a file below the host's datadir, which stays there for later
 * campaigns. Only its kernel and initramfs go to /boot, and only for as long as the lease lasts.
 */
#pragma once

#include "host/handover.h"
#include "host/test_boot.h"

/* The files of every boot entry for an image. They are written anew for each boot. */
#define IMAGE_KERNEL KERNELS_FOLDER "/image-kernel"
#define IMAGE_INITRAMFS KERNELS_FOLDER "/image-initramfs"

/* What a campaign needs to boot images on its host. The caller owns all of it. */
typedef struct {
    HostConnection *connection;
    Lease *lease;
    const Handover *handover;
    const char *public_key; /* the campaign's key, from campaign_key_make */
} ImageHost;

/* Adds the names of the kernel parameters that speak of a host's own system. An image gets none. */
void image_drop_parameters(const char *own_cmdline, GPtrArray *names);

/* Adds a Requirement if the host's Secure Boot would refuse Debian's kernels. */
void image_check_secure_boot(const HostFacts *facts, GPtrArray *requirements);

/* Copies an image to the host, unless the host has it undamaged. It reboots nothing. */
bool image_deliver(const ImageHost *host, const Image *image, GError **error);

/* Works like test_boot(). The entry must name IMAGE_KERNEL and IMAGE_INITRAMFS. */
bool image_boot(const ImageHost *host, const Image *image, const TestBoot *boot, GError **error);

/* Reads the whole disk under the root of the running system, and returns its SHA-256. */
char *image_read_sha256(Shell *shell, GError **error);
