/* YAML to nodes and back. Anchors and merge keys are expanded; duplicate keys are refused. */
#pragma once

#include "config/node.h"

Node *yaml_load(const char *path, GError **error);
/* `start` is the position of the text's first line. */
Node *yaml_parse(const char *text, Position start, GError **error);
char *yaml_format(const Node *root);
