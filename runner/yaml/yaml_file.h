/*
 * Reads YAML into nodes, and writes nodes as YAML. Reading expands anchors and merge keys, and
 * refuses duplicate keys and documents of unreasonable size.
 */
#pragma once

#include "yaml/node.h"

/* The reader refuses an unquoted no-break space where YAML needs a plain space. */
#define NO_BREAK_SPACE "\u00a0"

Node *yaml_load(const char *path, GError **error);
/* Parses text that is already in memory. `start` is the position of its first line. */
Node *yaml_parse(const char *text, Position start, GError **error);
char *yaml_format(const Node *root);
