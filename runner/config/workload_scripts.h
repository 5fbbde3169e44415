/*
 * A workload's pgbench scripts: reading the key `script`, which names one script or a weighted mix,
 * and finding out from a script's text what it does.
 */
#pragma once

#include "yaml/fields.h"

typedef struct {
    const char *builtin; /* the name of one of pgbench's scripts, or NULL */
    char *text;          /* the text of a script of the user's, or NULL */
    char *path;          /* the path of the user's script, as messages name it */
    char *name;          /* in a mix, a plain word that tells it from the others; else NULL */
    int weight;
} Script;

GPtrArray *scripts_new(void);
/* Returns a list of Script that is never empty. Any error is left in `fields`. */
GPtrArray *scripts_read(Fields *fields);

bool scripts_have_builtin(const GPtrArray *scripts);
bool scripts_use_pgbench_tables(const GPtrArray *scripts);
/* Returns the script's name if the list is a single built-in script, or else NULL. */
const char *scripts_only_builtin(const GPtrArray *scripts);

/* A name that a script mentions, and the line on which it does. */
typedef struct {
    char *name; /* the name in lower case */
    int line;
} ScriptName;

/*
 * Returns a list of ScriptName with the server settings that a script changes: by any form of SET,
 * by set_config(), by an update of pg_settings or by a transaction's modes, even inside a DO block
 * or a function. RESET only restores the server's own value, and so does not count.
 */
GPtrArray *script_changed_settings(const char *text);
/*
 * Returns the same for text in another language, such as a shell's, which may hold SQL or libpq's
 * options in any quoting. Lines that are comments do not count.
 */
GPtrArray *program_changed_settings(const char *text);
