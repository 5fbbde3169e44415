/* The key `vm`: the virtual machine, and what of the controller stands behind it. */
#pragma once

#include "kernel/cpu_set.h"
#include "yaml/fields.h"

typedef struct {
    int64_t memory_bytes;
    int cpus;
    int numa_nodes;
    bool pin;
    cpu_set_t pin_cpus;     /* of the controller; empty to let labrun choose */
    int64_t backing_kb;     /* the controller's pages behind the memory; 0 for whatever it gives */
    const char *filesystem; /* of the data disk */
    const char *disk_cache; /* likewise, as QEMU names the modes */
} VmSettings;

VmSettings vm_settings_read(Fields *parent);
/* The memory of each NUMA node, in whole megabytes. */
int64_t vm_node_bytes(const VmSettings *vm);
