/* A workload's key `script`: one pgbench script, or a mix with weights. */
#pragma once

#include "yaml/fields.h"

typedef struct {
    const char *builtin; /* the name of one of pgbench's scripts, or NULL */
    char *text;          /* else the user's */
    char *path;          /* of that file, as messages name it */
    int weight;
} Script;

/* A list of Script, never empty. Any error is left in `fields`. */
GPtrArray *scripts_read(Fields *fields);

bool scripts_have_builtin(const GPtrArray *scripts);
/* Its name, where they are a single built-in script; else NULL. */
const char *scripts_only_builtin(const GPtrArray *scripts);
