/* From a recipe to a packed tree, through the scripts in this folder. */
#pragma once

#include "base/json_values.h"
#include "image/image_kind.h"

typedef struct {
    const Recipe *recipe;
    const ImageKind *image_kind;
    const json_t *locked; /* the lock whose packages to install; NULL takes the mirror's */
    const Workspace *workspace;
    const char *packed; /* where the flavour's `pack` writes; NULL only fills the pool */
} TreeOrder;

/* The start of a command that runs as root of private namespaces, whoever the user is. */
GPtrArray *tree_sandbox(void);

/*
 * Returns a line for each package in the tree: "name version architecture sha256 path", where the
 * path is within its repository. The caller holds the pool's lock.
 */
char *tree_build(const TreeOrder *order, GError **error);
/* The same lines from a script of a written kit, which only fills the pool. */
char *tree_fetch(const TreeOrder *order, const char *context, const char *script, GError **error);
