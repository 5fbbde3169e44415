/*
 * The syntax of a postgresql.conf, as the server reads it. A file may also hold ALTER SYSTEM
 * commands and SQL's comments, which is the other form in which tuning tools print their advice.
 */
#pragma once

#include "yaml/node.h"

typedef enum {
    CONF_SET,
    CONF_INCLUDE,
    CONF_INCLUDE_IF_EXISTS,
    CONF_INCLUDE_DIR,
    CONF_ALTER_SYSTEM,
} ConfEntryKind;

typedef struct {
    ConfEntryKind kind;
    Position at;
    char *name;  /* in lower case; NULL for ALTER SYSTEM RESET ALL */
    char *value; /* without quotes and escapes; NULL where ALTER SYSTEM resets the setting */
    /* The offsets in the text of the entry's first byte, and of the byte after its value. */
    size_t start;
    size_t end;
} ConfEntry;

/*
 * Returns the ConfEntries of `text` in order, or fails at the first mistake. `file` must outlive
 * them. No message quotes the text, since any line may hold a password.
 */
GArray *conf_parse(const char *text, const char *file, GError **error);

/* Returns a value as it must be written in a postgresql.conf, with quotes if it needs them. */
char *conf_quote(const char *value);
