/* YAML to nodes and back. Anchors and merge keys are expanded; duplicate keys are refused. */
#pragma once

#include "yaml/node.h"

/* Outside quotes, one that stands where YAML wants a space is refused. */
#define NO_BREAK_SPACE "\u00a0"

Node *yaml_load(const char *path, GError **error);
/* `start` is the position of the text's first line. */
Node *yaml_parse(const char *text, Position start, GError **error);
char *yaml_format(const Node *root);
