/* Reads a psql script as psql does, to find where it uses anything outside the database. */
#pragma once

#include "base/lab.h"

typedef enum {
    /* For the kinds that name a file, the use's text is the file's path. */
    PSQL_INCLUDE,          /* \i */
    PSQL_INCLUDE_RELATIVE, /* \ir */
    PSQL_IMPORT,           /* \lo_import */
    PSQL_CLIENT_COPY,      /* \copy ... from */
    PSQL_SERVER_COPY,      /* COPY ... FROM */
    PSQL_LIBRARY,          /* LOAD, or a function in C, by an absolute path */

    /* For the remaining kinds, the use's text is the rest of the command. */
    PSQL_PROGRAM,       /* \!, backticks, a pipe, COPY ... PROGRAM */
    PSQL_OUTPUT,        /* a command that writes a file */
    PSQL_CHANGE_FOLDER, /* \cd */
    PSQL_UNKNOWN_INPUT, /* an input that is not spelled out, such as a path in a variable */
} PsqlUseKind;

typedef struct {
    PsqlUseKind kind;
    char *text;
    size_t start, end;   /* the offsets of the text in the script, with any quotes */
    bool is_conditional; /* whether the use lies between \if and \endif */
} PsqlUse;

/* Returns the script's PsqlUses in order. Comments, strings and the rows of a COPY have none. */
GArray *psql_script_uses(GBytes *script);
/* Returns the line of a use, counted from 1. */
int psql_use_line(const PsqlUse *use, GBytes *script);
/* Returns `path` quoted as a command of that kind needs it. */
char *psql_quote_path(PsqlUseKind kind, const char *path);
