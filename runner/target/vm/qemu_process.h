/* What a running QEMU really got from the controller, as /proc shows it. */
#pragma once

#include "config/settings.h"

typedef struct {
    char *folder; /* /proc/PID */
    VmSettings asked;
} QemuProcess;

/* Fails unless QEMU's backing and pinning are what the variant asked for. */
bool qemu_prove_resources(const QemuProcess *qemu, GError **error);
/* Fails unless QEMU opened the data disk with O_DIRECT exactly if the cache mode asks for it. */
bool qemu_prove_disk_cache(const QemuProcess *qemu, const char *path, GError **error);
/* Adds QEMU's backing and pinning to the machine facts. */
void qemu_describe(const QemuProcess *qemu, GPtrArray *machine);
