/*
 * Makes whole disks that boot a server under BIOS or UEFI, for `labrun image build --bootable`.
 * Their scripts are in images/bootable/.
 */
#pragma once

#include "image/image_kind.h"

/* A raw disk with a GPT, GRUB, a generic kernel and systemd. */
extern const ImageKind bootable_image_kind;

/* Returns the text of a file of SSH public keys. Any other file is ERROR_INPUT. */
char *bootable_read_keys(const char *path, GError **error);
/* Copies a disk, and lets `keys` log in to the copy as root. `keys` may be NULL. */
bool bootable_copy(const char *disk, const char *copy, const char *keys, GError **error);
