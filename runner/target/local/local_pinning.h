/* The CPUs of this machine on which a variant's server and its client run. */
#pragma once

#include "plan/variant.h"

typedef struct {
    cpu_set_t server; /* empty for any CPU */
    cpu_set_t client;
} Pinning;

/* Completes what the matrix names with CPUs among `allowed`. kernel/cpu_choice.h has `devices`. */
Pinning pinning_choose(const PinSettings *asked, const char *devices, const cpu_set_t *allowed);

/* Sets the CPUs among the variant's applied settings. */
void local_apply_pinning(Variant *variant);
/* Refuses a variant that names a CPU which labrun may not use. */
bool local_check_pinning(const Variant *variant, GError **error);
