/* The target that boots an image in QEMU, through libvirt's embedded driver. */
#pragma once

#include "accel/accel.h"
#include "base/workspace.h"
#include "target/target.h"

/* `accel` is settled already. The workspace must outlive the target. */
Target *vm_target_new(Workspace *workspace, Accel accel, const char *libvirt_uri);

/* Refuses, with no boot, a `pin`, `backing` or `filesystem` that the controller cannot give. */
bool vm_check_controller(const Plan *plan, GError **error);
