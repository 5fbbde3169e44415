/* Is this the boot that we asked for, and is its kernel in the state that the variant expects? */
#pragma once

#include "plan/variant.h"
#include "probe/facts.h"
#include "probe/proof.h"

typedef struct {
    const char *token;
    const char *cmdline; /* the parameters under test */
    const char *kernel_release;
    const GPtrArray *earlier_boot_ids;
} BootIdentity;

void prove_fresh_boot(const Facts *facts, const BootIdentity *identity, GPtrArray *proof);
/* Fails for each parameter that the kernel's log calls unknown or malformed, or that its module
 * lacks or shows with another value. */
void prove_parameters_known(const Facts *facts, const Cmdline *cmdline, GPtrArray *proof);
/* Pools, THP modes, and each sysctl and sysfs value. */
void prove_kernel_state(const Facts *facts, const Expected *expected, GPtrArray *proof);
