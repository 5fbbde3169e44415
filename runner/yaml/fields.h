/*
 * Reads the keys of a map into typed values.
 *
 * Asking for a key makes it a known key, so each key is written once in the code. A missing key
 * leaves the default in place. Errors gather in the Fields, and fields_close() reports them:
 *
 *     Fields fields = fields_open(node, "vm");
 *     field_size(&fields, "memory", &vm->memory_bytes);
 *     field_count(&fields, "cpus", (Range){1, 255}, &vm->cpus);
 *     return fields_close(&fields, error);
 */
#pragma once

#include "base/platform.h"
#include "yaml/lookup.h"
#include "yaml/mistakes.h"
#include "yaml/node.h"

typedef struct {
    Node *map;
    const char *what; /* the map's name in messages, as in "unknown key ... in WHAT" */
    GPtrArray *known;
    Mistakes *mistakes;
} Fields;

typedef struct {
    int least;
    int most;
} Range;

/* Starts reading `map`, which may be NULL or empty. */
Fields fields_open(Node *map, const char *what);
/* Finishes reading, refuses unknown keys, and reports the first error only. */
bool fields_close(Fields *fields, GError **error);
/* Finishes reading and moves every error to `mistakes`. Returns true if there was none. */
bool fields_close_all(Fields *fields, Mistakes *mistakes);
/* Finishes reading a nested map, and moves every error to its parent. */
void fields_close_into(Fields *fields, Fields *parent);

/* Returns the place for one more error. */
GError **fields_error(Fields *fields);

/* Each field_ function returns the key's node if it is there and valid, or else NULL. */
Node *field_any(Fields *fields, const char *key);
Node *field_map(Fields *fields, const char *key);
Node *field_text(Fields *fields, const char *key, char **value);
Node *field_switch(Fields *fields, const char *key, bool *value);
Node *field_count(Fields *fields, const char *key, Range range, int *value);
Node *field_size(Fields *fields, const char *key, int64_t *bytes);
Node *field_duration(Fields *fields, const char *key, double *seconds);
Node *field_percent(Fields *fields, const char *key, double *percent);
/* Sets `value` to one of `words`, an array that ends with NULL. */
Node *field_word(Fields *fields, const char *key, const char *const *words, const char **value);
/* Reads the key `architecture`. */
Node *field_architecture(Fields *fields, const Platform **platform);
/* Finds a file that is given by name, or by a path relative to the file being read. */
Node *field_file(Fields *fields, const char *key, FileKind kind, char **path);

/* These two functions replace `values` with a list. A single value counts as a list of one. */
Node *field_counts(Fields *fields, const char *key, Range range, GArray *values);
Node *field_texts(Fields *fields, const char *key, GPtrArray *values);
/* Splits a program's options as a shell would, and adds them to `arguments`. */
Node *field_arguments(Fields *fields, const char *key, GPtrArray *arguments);
/* Reads a map of names to single values, and adds the valid entries to `pairs`. */
Node *field_pairs(Fields *fields, const char *key, GPtrArray *pairs);

/* The value_ functions read a node that the caller already has, such as an item of a list. */
bool value_is_text(Fields *fields, const Node *node, const char *key);
char *value_file(Fields *fields, Node *node, FileKind kind);
/* Returns a node's text as an absolute path, taking it as relative to the node's own file. */
char *value_absolute_path(const Node *node);
/* Replaces a node's text by that path, so that a saved copy of the file leads to the same place. */
const char *value_make_absolute(Node *node);
/* Returns the folder to which paths written at `at` are relative. */
char *position_folder(Position at);
