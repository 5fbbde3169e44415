/* What the controller needs in order to build images and run VMs. `labrun doctor` prints this. */
#pragma once

#include "accel/accel.h"
#include "base/requirements.h"

/*
 * Examines this machine's programs, libvirt driver, kernel, namespaces, cache and KVM, and changes
 * nothing on it.
 *
 * `accel` is the accelerator that was found to
 * work. Returns a list of Requirement, in which each lack comes with its fix.
 */
GPtrArray *controller_check(Accel accel);
