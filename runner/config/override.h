/* Overrides change a matrix after its levels: first its `quick` section, then the command line. */
#pragma once

#include "yaml/node.h"

/* Each text is NULL unless the user gave its option. */
typedef struct {
    bool quick;
    const char *rounds;
    const char *budget;
    const char *slice;
    const char *duration;    /* the duration of every workload */
    const char *metric;      /* the metric of every workload */
    const char *const *sets; /* the KEY=VALUE arguments of --set, up to a NULL */
} Overrides;

/* Rewrites the matrix so that it alone says what is to be run. */
bool overrides_apply(Node *matrix, const Overrides *overrides, GError **error);
