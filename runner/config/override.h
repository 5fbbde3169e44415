/* Overrides change a matrix after its levels: first its `quick` section, then the command line. */
#pragma once

#include "yaml/node.h"

/* A change that a command itself makes to a matrix. It is the first field of its own data. */
typedef struct MatrixEdit {
    bool (*apply)(const struct MatrixEdit *edit, Node *matrix, GError **error);
} MatrixEdit;

/* Each text is NULL unless the user gave its option. */
typedef struct {
    bool quick;
    bool profile;
    const char *profile_rounds;
    const char *rounds;
    const char *budget;
    const char *slice;
    const char *duration;      /* the duration of every workload */
    const char *metric;        /* the metric of every workload */
    const char *const *sets;   /* the KEY=VALUE arguments of --set, up to a NULL */
    const char *const *varies; /* the NAME=A,B,... arguments of --vary, up to a NULL */

    /* What every workload is to run, and on which data. */
    const char *const *scripts; /* the arguments of --script, up to a NULL */
    const char *query;
    const char *setup;

    const MatrixEdit *edit; /* applied after all the options, unless it is NULL */
} Overrides;

/* Rewrites the matrix so that it alone says what is to be run. */
bool overrides_apply(Node *matrix, const Overrides *overrides, GError **error);
