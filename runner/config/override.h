/* Changes to a matrix that come after its levels: its `quick` section, then the command line. */
#pragma once

#include "yaml/node.h"

typedef struct {
    bool quick;
    const char *rounds;      /* NULL where not given */
    const char *duration;    /* likewise; for every workload */
    const char *const *sets; /* KEY=VALUE, up to a NULL; or NULL */
    const char *metric;      /* for every workload; NULL where not given */
} Overrides;

/* Rewrites the matrix so that it alone says what is to be run. */
bool overrides_apply(Node *matrix, const Overrides *overrides, GError **error);
