/* Fetches a recipe's packages and installs them into a root tree, through this folder's scripts. */
#pragma once

#include "base/json_values.h"
#include "image/image_kind.h"

typedef struct {
    const Recipe *recipe;
    const ImageKind *image_kind;
    const json_t *locked; /* the lock whose packages to install; NULL takes the mirror's */
    const Workspace *workspace;
    const char *packed;    /* the file that the kind's `pack` writes; NULL to only fetch */
    const json_t *vm_lock; /* the lock whose packages a host's image shares; else NULL */
} TreeRequest;

/* Returns the start of a command that runs as root of private namespaces, whoever the user is. */
GPtrArray *tree_sandbox(void);

/*
 * Returns a line for each package in the tree: "name version architecture sha256 path", where the
 * path is within its repository. The caller has locked the package cache.
 */
char *tree_build(const TreeRequest *tree, GError **error);
/* Fetches packages with a script of a context that is written already, as tree_build does. */
char *tree_fetch(const TreeRequest *tree, const char *context, const char *script, GError **error);
