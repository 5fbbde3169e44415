/* Does KVM really work here? /dev/kvm can accept a VM and then never run it. */
#pragma once

#include "base/lab.h"

#define QEMU_PROGRAM "qemu-system-x86_64"

typedef enum {
    ACCEL_AUTO, /* a request only; never the answer */
    ACCEL_KVM,
    ACCEL_EMULATED,
} Accel;

const char *accel_name(Accel accel);
bool accel_parse(const char *text, Accel *accel, GError **error);

/* Settles ACCEL_AUTO by booting a kernel, and remembers the answer. KVM on demand must boot too. */
bool accel_choose(Accel requested, Accel *chosen, GError **error);
/* The same from what is known already, starting no VM. */
Accel accel_guess(Accel requested);

/* The path of a kernel installed on the controller that this user can read; or NULL. */
char *controller_kernel(void);
