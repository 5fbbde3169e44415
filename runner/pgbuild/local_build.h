/* PostgreSQL compiled with this machine's own compiler and libraries, and cached. */
#pragma once

#include "pgbuild/source.h"

typedef struct {
    const char *name; /* for messages */
    const BuildSettings *settings;
    Source *source;
    const char *scratch;
} LocalBuildRequest;

/*
 * Installs it in a folder of `parent`, compiling it first if need be, and returns its bindir. What
 * went into it is added to `record`. A source that does not compile is ERROR_INPUT.
 */
char *local_build_install(const LocalBuildRequest *request, const char *parent, json_t *record,
                          GError **error);
