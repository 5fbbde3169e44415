/* What the text of a pgbench script does, as far as reading it can tell. */
#pragma once

#include "base/lab.h"

typedef struct {
    char *name; /* in lower case */
    int line;
} ScriptName;

/*
 * The server settings that it changes: by SET in any of its forms, set_config(), an update of
 * pg_settings or a transaction's modes, also inside a DO block or a function. RESET only restores
 * what the server was started with, and so is no change. A list of ScriptName.
 */
GPtrArray *script_changed_settings(const char *text);
/* Its backslash commands, without the backslash. A list of ScriptName. */
GPtrArray *script_meta_commands(const char *text);
