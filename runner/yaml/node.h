/* A configuration file as a tree, in which every value remembers where it was written. */
#pragma once

#include "base/lab.h"

#define DEEPEST_NESTING 32

typedef struct {
    const char *file; /* interned; or the option that gave the value, such as "--set" */
    int line;         /* 0 for an option */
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
    char *key;           /* in a map */
    char *text;          /* of NODE_TEXT */
    char *file;          /* the file that `text` names, once it has been found */
    GPtrArray *children; /* never NULL */
} Node;

Node *node_new(NodeKind kind, Position at);
Node *node_new_text(const char *text, Position at);
Node *node_copy(const Node *node);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* For limits: its values and those below it. A long key or text counts as several. */
int64_t node_weight(const Node *node);

/* NULL if `map` is NULL or lacks the key. */
Node *node_get(const Node *map, const char *key);
/* Takes `value`, which replaces any that the key had. */
void node_set(Node *map, const char *key, Node *value);
void node_remove(Node *map, const char *key);
/* Whether the map lacks `key`, but has one that is close to it. */
bool node_misspells(const Node *map, const char *key);
/* The keys of a map, as a list of strings. */
GPtrArray *node_keys(const Node *map);
/* A list's items; any other value stands for a list of itself. The nodes are borrowed. */
GPtrArray *node_items(Node *node);

/* Maps merge by key; all other values of `over` replace those of `base`. */
void node_merge(Node *base, const Node *over);
/* Removes from `base` every value that merging `over` would replace. */
void node_subtract(Node *base, const Node *over);

typedef struct {
    const Node *first;
    const Node *second;
} Conflict;

/* Finds a value that two maps both set, and set differently. */
bool node_find_conflict(const Node *a, const Node *b, Conflict *conflict);
