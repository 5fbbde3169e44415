/*
 * Adopts the QEMUs that libvirt starts as daemons, and reaps each the moment it ends.
 *
 * libvirt waits until an ended QEMU is reaped. Left to PID 1, that takes seconds in some
 * containers and never happens in others. Besides a VM's, there are the short-lived QEMUs that
 * libvirt asks for their capabilities, which it may do in any call that needs them.
 */
#pragma once

#include "base/lab.h"

typedef struct Reaper Reaper;

/*
 * Call reaper_new just before a libvirt call that may start a QEMU, and reaper_stop_adopting just
 * after it. `pid_file` will name the QEMU that is to outlast the call, or is NULL if none is.
 */
Reaper *reaper_new(const char *pid_file);
void reaper_stop_adopting(Reaper *reaper);

/* Tells whether the QEMU of `pid_file` has ended. */
bool reaper_is_done(const Reaper *reaper);
/* Waits until that QEMU has ended, so the caller must kill it first. */
void reaper_free(Reaper *reaper);
