/* Finds out whether KVM really works here, since /dev/kvm can accept a VM and never run it. */
#pragma once

#include "base/platform.h"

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

/* Narrows a request to emulation if KVM cannot run that platform here, or refuses one for KVM. */
bool accel_fit_platform(Accel *requested, const Platform *platform, GError **error);
/* Fails with ERROR_NOT_READY unless QEMU for that platform is installed. */
bool accel_check_emulator(const Platform *platform, GError **error);
