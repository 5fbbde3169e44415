/*
 * Adopts the QEMU that libvirt starts as a daemon, and reaps it the moment it ends.
 *
 * libvirt waits until an ended QEMU is reaped. Left to PID 1, that takes seconds in some
 * containers and never happens in others.
 */
#pragma once

#include "base/lab.h"

typedef struct Reaper Reaper;

/* Call these two just before and just after the start of the process that `pid_file` will name. */
Reaper *reaper_new(const char *pid_file);
void reaper_stop_adopting(Reaper *reaper);

bool reaper_has_reaped(const Reaper *reaper);
/* Returns once the process has ended: kill it first. */
void reaper_free(Reaper *reaper);
