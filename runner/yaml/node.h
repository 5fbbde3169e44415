/* A configuration file as a tree, in which every value remembers where it was written. */
#pragma once

#include "base/lab.h"

#define DEEPEST_NESTING 32

typedef struct {
    const char *file; /* an interned path, or the option that gave the value, such as "--set" */
    int line;         /* the line, or 0 for an option */
} Position;

/* Fails with ERROR_INPUT and "file:line: " before the message. */
#define fail_at(error, at, ...) (error_set_at(error, at, __VA_ARGS__), false)
void error_set_at(GError **error, Position at, const char *format, ...) G_GNUC_PRINTF(3, 4);
char *position_text(Position at);

typedef enum {
    NODE_EMPTY, /* a key with no value */
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

typedef struct Node {
    NodeKind kind;
    Position at;
    char *key;           /* the node's key, if its parent is a map */
    char *text;          /* the value of a NODE_TEXT */
    char *file;          /* the file that `text` names, once it has been found */
    GPtrArray *children; /* the items or entries; never NULL */
} Node;

Node *node_new(NodeKind kind, Position at);
Node *node_new_text(const char *text, Position at);
Node *node_copy(const Node *node);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* Counts the values in a tree, for size limits. A long key or text counts as several values. */
int64_t node_weight(const Node *node);

/* Returns the value of a key, or NULL if `map` is NULL or lacks the key. */
Node *node_get(const Node *map, const char *key);
/* Takes ownership of `value`, which replaces any value that the key had. */
void node_set(Node *map, const char *key, Node *value);
void node_remove(Node *map, const char *key);
/* Tells whether the map lacks `key`, but has a key that is spelled much like it. */
bool node_misspells(const Node *map, const char *key);
/* Returns the keys of a map, as a list of strings. */
GPtrArray *node_keys(const Node *map);
/* Returns a list's items, which are borrowed. A single value counts as a list of one. */
GPtrArray *node_items(Node *node);

/* Merges `over` into `base`. Maps merge by key, and all other values replace those of `base`. */
void node_merge(Node *base, const Node *over);
/* Removes from `base` every value that merging `over` would replace. */
void node_subtract(Node *base, const Node *over);

typedef struct {
    const Node *first;
    const Node *second;
} Conflict;

/* Finds a value that two maps both set, and set differently. */
bool node_find_conflict(const Node *a, const Node *b, Conflict *conflict);
