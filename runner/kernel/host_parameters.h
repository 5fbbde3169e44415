/* Composes the cmdline for a host's test boot from the host's own and a variant's. */
#pragma once

#include "base/lab.h"

#define TOKEN_PARAMETER "labrun.trial="

typedef struct {
    const char *own;             /* the cmdline of the host's normal boot */
    const GPtrArray *controlled; /* the names of the parameters that any variant sets */
    const char *variant;
    const char *token;
} BootParameters;

/*
 * Returns the host's own parameters without those that the experiment controls, followed by the
 * variant's parameters and the token. Refuses a line that the kernel would cut short.
 */
char *boot_cmdline(const BootParameters *parameters, GError **error);

/* Returns the host's own parameters that stay in every test boot and might change its figures. */
char *boot_kept_parameters(const char *own, const GPtrArray *controlled);
