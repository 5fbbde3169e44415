/* Reads a script as psql does, to find where it reaches outside the database. */
#pragma once

#include "base/lab.h"

typedef enum {
    /* These name a file: the use's text is its path. */
    PSQL_INCLUDE,          /* \i */
    PSQL_INCLUDE_RELATIVE, /* \ir */
    PSQL_IMPORT,           /* \lo_import */
    PSQL_CLIENT_COPY,      /* \copy ... from */
    PSQL_SERVER_COPY,      /* COPY ... FROM */
    PSQL_LIBRARY,          /* LOAD, or a function in C, by an absolute path */

    /* For these, the text is the rest of the command. */
    PSQL_PROGRAM,       /* \!, backticks, a pipe, COPY ... PROGRAM */
    PSQL_OUTPUT,        /* writes a file */
    PSQL_CHANGE_FOLDER, /* \cd */
    PSQL_UNKNOWN_INPUT, /* reads what the script does not spell out, such as a path in a variable */
} PsqlUseKind;

typedef struct {
    PsqlUseKind kind;
    char *text;
    size_t start, end;   /* where the text stands in the script, with any quotes */
    bool is_conditional; /* between \if and \endif */
} PsqlUse;

/* PsqlUse, in the script's order. Comments, strings and the rows of a COPY hold none. */
GArray *psql_script_uses(GBytes *script);
/* The line of a use, counted from 1. */
int psql_use_line(const PsqlUse *use, GBytes *script);
/* `path` as a command of that kind must spell it. */
char *psql_quote_path(PsqlUseKind kind, const char *path);
