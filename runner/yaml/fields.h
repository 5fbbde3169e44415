/*
 * Reads the keys of a map into typed values.
 *
 * Asking for a key is what makes it known, so each key is written once. A missing key leaves the
 * default in place. Errors gather in the fields, and closing them reports those:
 *
 *     Fields fields = fields_open(node, "vm");
 *     field_size(&fields, "memory", &vm->memory_bytes);
 *     field_count(&fields, "cpus", (Range){1, 255}, &vm->cpus);
 *     return fields_close(&fields, error);
 */
#pragma once

#include "yaml/lookup.h"
#include "yaml/mistakes.h"
#include "yaml/node.h"

typedef struct {
    Node *map;
    const char *what; /* for messages: "unknown key ... in WHAT" */
    GPtrArray *known;
    Mistakes *mistakes;
} Fields;

typedef struct {
    int least;
    int most;
} Range;

/* `map` may be NULL or empty. */
Fields fields_open(Node *map, const char *what);
/* Reports the first error only. */
bool fields_close(Fields *fields, GError **error);
/* Hands over every error, and is true if there was none. */
bool fields_close_all(Fields *fields, Mistakes *mistakes);
/* Closes the fields of a nested map, and hands every error to its parent. */
void fields_close_into(Fields *fields, Fields *parent);

/* Where to put one more error. */
GError **fields_error(Fields *fields);

/* Each returns the key's node if it is there and valid, else NULL. */
Node *field_any(Fields *fields, const char *key);
Node *field_map(Fields *fields, const char *key);
Node *field_text(Fields *fields, const char *key, char **value);
Node *field_switch(Fields *fields, const char *key, bool *value);
Node *field_count(Fields *fields, const char *key, Range range, int *value);
Node *field_size(Fields *fields, const char *key, int64_t *bytes);
Node *field_duration(Fields *fields, const char *key, double *seconds);
Node *field_percent(Fields *fields, const char *key, double *percent);
/* `words` ends with NULL; `value` becomes one of them. */
Node *field_word(Fields *fields, const char *key, const char *const *words, const char **value);
/* The path of a file, given by name or by a path relative to the file being read. */
Node *field_file(Fields *fields, const char *key, FileKind kind, char **path);

/* Lists, for which a single value may stand. These two replace the contents of `values`. */
Node *field_counts(Fields *fields, const char *key, Range range, GArray *values);
Node *field_texts(Fields *fields, const char *key, GPtrArray *values);
/* Options for a program, split as a shell would, and added to `arguments`. */
Node *field_arguments(Fields *fields, const char *key, GPtrArray *arguments);
/* A map of names to single values. The valid ones are added to `pairs`. */
Node *field_pairs(Fields *fields, const char *key, GPtrArray *pairs);

/* The same for a node that is already at hand, such as an item of a list. */
bool value_is_text(Fields *fields, const Node *node, const char *key);
char *value_file(Fields *fields, Node *node, FileKind kind);
/* The folder that paths written at `at` are relative to. */
char *position_folder(Position at);
