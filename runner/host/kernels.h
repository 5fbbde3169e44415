/* A test kernel on a host. It is never installed as a package, which could make it the default. */
#pragma once

#include "host/lease.h"
#include "image/image.h"

typedef struct {
    char *release;
    char *image; /* paths on the host */
    char *initramfs;
} HostKernel;

HostKernel *host_kernel_new(const char *release, const char *image, const char *initramfs);
/* Brings over the kernel and modules of an image, and has the host make an initramfs for them. */
HostKernel *host_kernel_unpack(Lease *lease, const HostConnection *connection, const Image *image,
                               GError **error);
void host_kernel_free(HostKernel *kernel);
