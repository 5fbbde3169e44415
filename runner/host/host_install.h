/* Brings software to a leased host: folders from the controller, test kernels and packages. */
#pragma once

#include "host/host_facts.h"
#include "host/lease.h"
#include "image/image.h"

/* Copies a folder out of a qcow2 disk into a new workspace, and returns the copy's path. */
char *extract_from_disk(const Workspace *workspace, const char *disk, const char *folder,
                        GError **error);

/*
 * Copies a folder out of a qcow2 disk with one ext4 filesystem, to `destination` on the host. The
 * files become root's. The caller has recorded the destination in the lease.
 */
bool upload_from_disk(Lease *lease, const char *disk, const char *folder, const char *destination,
                      GError **error);

/* Copies a folder of the controller's in the same way. */
bool upload_folder(Lease *lease, const Workspace *workspace, const char *folder,
                   const char *destination, GError **error);

/*
 * Copies a build from such a disk, with the libraries of the image that it was compiled for. That
 * changes its programs, so this returns the new checksum of the server.
 */
char *upload_with_libraries(Lease *lease, const char *disk, const Image *image,
                            const Platform *platform, const char *destination, GError **error);

typedef struct {
    char *release;
    char *image; /* a path on the host, as is the initramfs */
    char *initramfs;
} HostKernel;

HostKernel *host_kernel_new(const char *release, const char *image, const char *initramfs);
/*
 * Copies an image's kernel and modules to the host, which then makes an initramfs for them. A test
 * kernel is never installed as a package, since that could make it the host's default.
 */
HostKernel *host_kernel_unpack(Lease *lease, const HostConnection *connection, const Image *image,
                               GError **error);
void host_kernel_free(HostKernel *kernel);

/*
 * Installs Debian packages for good, with the host's own apt. If that cannot reach a mirror, the
 * controller fetches them. No PostgreSQL cluster is made, and nothing about booting changes.
 */
bool packages_install(Lease *lease, const HostConnection *connection, const HostFacts *facts,
                      const GPtrArray *names, GError **error);

/* Returns the path of the recipe for the host's release of Debian, or NULL for the default one. */
char *recipe_for_host(const HostFacts *facts);
