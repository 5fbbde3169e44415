/* The cmdline of a host's test boot. */
#pragma once

#include "base/lab.h"

#define TOKEN_PARAMETER "labrun.trial="

typedef struct {
    const char *own;             /* the host's, in its normal boot */
    const GPtrArray *controlled; /* the names of the parameters that any variant sets */
    const char *variant;
    const char *token;
} BootParameters;

/*
 * The host's own parameters, less those that the experiment controls; then the variant's, and the
 * token. Refuses a line that the kernel would cut short.
 */
char *boot_cmdline(const BootParameters *parameters, GError **error);
