/* The option --vary NAME=A,B,..., which makes a factor out of one setting and its values. */
#pragma once

#include "yaml/node.h"

#define VARY_OPTION "--vary"

/*
 * Returns the factors that the arguments make, up to a NULL, as a matrix's `factors` would have
 * them. A factor is named after its setting, and a level after its value.
 */
Node *vary_factors(const char *const *arguments, GError **error);

/* Adds the arguments' factors to a matrix. Each replaces any factor that has the same name. */
bool vary_apply(Node *matrix, const char *const *arguments, GError **error);

/* Reads one value, and moves to the comma or the end after it. Returns NULL for a bad value. */
char *vary_read_value(const char **place);
/* Names each path after the last part in which all the paths differ. Returns NULL if none does. */
GPtrArray *vary_names_of_paths(const GPtrArray *paths);
