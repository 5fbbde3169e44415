/* Files from the controller to a host. */
#pragma once

#include "host/lease.h"

/* Copies what a folder holds into one on the host, as root's. The lease must cover that. */
bool upload_folder(Lease *lease, const char *folder, const char *destination, GError **error);

/* The same for a folder inside a qcow2 disk that holds one ext4 filesystem. */
bool upload_from_disk(Lease *lease, const char *disk, const char *folder, const char *destination,
                      GError **error);
