/* A VM's CPUs and memory: whether the controller can give them, and how libvirt is told. */
#pragma once

#include "plan/plan.h"

/* Refuses, as ERROR_NOT_READY, a `pin` or a `backing` that the controller cannot give now. */
bool vm_resources_check_controller(const Variant *variant, GError **error);
/* Returns the controller's CPUs on which a pinned VM runs, one for each of the VM's CPUs. */
cpu_set_t vm_resources_pin_cpus(const VmSettings *vm);
/*
 * Tells whether any variant has a `backing`. Huge pages are always allocated before the boot, so
 * all VMs must then be, or the others would pay for first touches while they are measured.
 */
bool vm_resources_are_preallocated(const Plan *plan);
/* Returns the elements of a libvirt domain, from <memory> to <cpu>. */
char *vm_resources_xml(const VmSettings *vm, const char *cpu_model, bool lacks_cx16,
                       bool is_preallocated);
