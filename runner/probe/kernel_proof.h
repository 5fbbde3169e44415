/* Proves that a boot is the one that labrun asked for, and that its kernel is as expected. */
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

/* Proves that the boot is new, and has the token, the parameters and the kernel of `identity`. */
void prove_fresh_boot(const Facts *facts, const BootIdentity *identity, GPtrArray *proof);
/*
 * Adds a check for each parameter. The check fails if the kernel's log calls the parameter unknown
 * or malformed, or if the parameter's module lacks it or shows another value. The check of
 * preempt= fails unless the kernel runs in that mode.
 */
void prove_parameters_known(const Facts *facts, const Cmdline *cmdline, GPtrArray *proof);
/* Proves the pools of huge pages, the THP modes, and each sysctl and sysfs value. */
void prove_kernel_state(const Facts *facts, const Expected *expected, GPtrArray *proof);
/* Proves the size of the kernel's base pages, from facts that were read before any server ran. */
void prove_base_page(const Facts *facts, const Expected *expected, GPtrArray *proof);
