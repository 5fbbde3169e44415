/*
 * The target that boots an image in QEMU, through libvirt. vm_kind.c has what planning needs, and
 * vm.c runs the trials.
 */
#pragma once

#include "target/target.h"

/* `accel` must not be ACCEL_AUTO. The workspace must outlive the target. */
Target *vm_target_new(Workspace *workspace, Accel accel, const char *libvirt_uri);

/* Refuses, with no boot, a `pin`, `backing` or `filesystem` that the controller cannot give. */
bool vm_check_controller(const Plan *plan, GError **error);
/* Refuses a variant whose VM cannot be built, or has no room for its pools and segment. */
bool vm_check_variant(const Variant *variant, GError **error);

/* Returns how many pages a VM with this much memory can reserve, of a pool from POOL_1G up. */
int64_t vm_room_for_pages(const Platform *platform, Pool pool, int64_t memory_bytes);
