/* What it takes to run VMs under a libvirt daemon, in place of the embedded driver. */
#pragma once

#include "plan/plan.h"

/* Only a QEMU driver on this machine will do: disks, logs and the way in are all here. */
bool daemon_check_uri(const char *uri, GError **error);
bool daemon_check_plan(const Plan *plan, GError **error);

/*
 * The <seclabel>s, for a daemon with these capabilities, that run QEMU as the embedded driver
 * does: as labrun's own user, changing the owner or label of no file.
 */
char *daemon_security_labels(const char *capabilities);
