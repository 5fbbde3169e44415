/* Finds out whether KVM really works here, since /dev/kvm can accept a VM and never run it. */
#pragma once

#include "base/lab.h"

#define QEMU_PROGRAM "qemu-system-x86_64"

typedef enum {
    ACCEL_AUTO, /* a request to choose, which is never the result */
    ACCEL_KVM,
    ACCEL_EMULATED,
} Accel;

const char *accel_name(Accel accel);
bool accel_parse(const char *text, Accel *accel, GError **error);

/*
 * Resolves ACCEL_AUTO by booting a kernel, and remembers the answer. An explicit request for KVM is
 * tested by a boot too, and fails if that boot does.
 */
bool accel_choose(Accel requested, Accel *chosen, GError **error);
/* Guesses what accel_choose() would choose from what is already known, and starts no VM. */
Accel accel_guess(Accel requested);
