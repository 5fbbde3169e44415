/* Chooses the controller's CPUs for pinning, so that each of them is as fast as any other. */
#pragma once

#include "kernel/cpu_list.h"

#define SYSFS_DEVICES "/sys/devices"

/* Returns the CPUs that labrun may use, which under taskset or a batch system are not all. */
cpu_set_t cpus_allowed(void);

/*
 * In these functions, `devices` is SYSFS_DEVICES or a folder that is laid out like it.
 *
 * cpus_alike returns one thread of each of the fastest cores among `cpus`, all in one socket.
 */
cpu_set_t cpus_alike(const char *devices, const cpu_set_t *cpus);
/* Returns `cpus` without any thread of the cores that `taken` lies on. */
cpu_set_t cpus_on_other_cores(const char *devices, const cpu_set_t *cpus, const cpu_set_t *taken);
/* Returns up to `count` of `cpus`. Unlike cores, and then second threads, only fill a shortfall. */
cpu_set_t cpus_choose(const char *devices, const cpu_set_t *cpus, int count);
