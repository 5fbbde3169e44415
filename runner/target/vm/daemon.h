/* Runs VMs under a libvirt daemon, in place of the embedded driver. */
#pragma once

#include "plan/plan.h"

/* Accepts only a QEMU driver on this machine, where the VM's disks, logs and SSH port are. */
bool daemon_check_uri(const char *uri, GError **error);
/* Refuses a variant that only the embedded driver can run. */
bool daemon_check_plan(const Plan *plan, GError **error);

/*
 * Returns the <seclabel>s that make a daemon with these capabilities run QEMU as the embedded
 * driver does: as labrun's own user, changing the owner or label of no file.
 */
char *daemon_security_labels(const char *capabilities);
