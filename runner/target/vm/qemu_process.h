/* What a running QEMU really got from the controller, as /proc shows it. */
#pragma once

#include "config/vm_settings.h"

typedef struct {
    char *folder; /* /proc/PID */
    VmSettings asked;
} QemuProcess;

/* Fails unless its backing and its pinning are those asked for. */
bool qemu_prove_resources(const QemuProcess *qemu, GError **error);
/* Fails unless it has the data disk open with O_DIRECT just where the cache mode says so. */
bool qemu_prove_disk_cache(const QemuProcess *qemu, const char *path, GError **error);
/* Sets Pairs: its backing and its pinning. */
void qemu_describe(const QemuProcess *qemu, GPtrArray *machine);
