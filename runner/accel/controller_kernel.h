/* Finds a kernel of the controller's that this user can boot, for libguestfs and to test KVM. */
#pragma once

#include "base/lab.h"

typedef struct {
    char *image;
    char *release;
    bool is_default; /* whether libguestfs would choose this very file by itself */
} ControllerKernel;

/*
 * Returns the newest installed kernel that this user can read. Ubuntu lets only root read any, so
 * there it downloads the newest one's package, once.
 */
ControllerKernel *controller_kernel_find(GError **error);
void controller_kernel_free(ControllerKernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ControllerKernel, controller_kernel_free)
