/* The controller's own kernel, which --local takes as it is. */
#pragma once

#include "plan/variant.h"

/* In place of resolve_kernel: applies nothing, and notes what decides the segment's pages. */
void resolve_running_kernel(Variant *variant);
/* Refuses a variant that needs more huge pages than are free. */
bool running_kernel_check_pool(const Variant *variant, GError **error);
/* 0 where the kernel does not say. */
int64_t running_kernel_memory_bytes(void);
