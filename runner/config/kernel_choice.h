/* The value of `kernel:`, in a recipe or a matrix: a package, a .deb or a built tree. */
#pragma once

#include "yaml/fields.h"

typedef enum {
    KERNEL_UNSET,
    KERNEL_PACKAGE,
    KERNEL_DEB,
    KERNEL_TREE,
} KernelKind;

typedef struct {
    KernelKind kind;
    char *source; /* what apt is asked for, or an absolute path */
} KernelChoice;

void field_kernel(Fields *fields, KernelChoice *kernel);
/* Paths are relative to the file of `node`. */
void value_kernel(Fields *fields, Node *node, KernelChoice *kernel);
void kernel_choice_clear(KernelChoice *kernel);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KernelChoice, kernel_choice_clear)

/* The files that an image takes from a built tree, relative to it. */
GPtrArray *kernel_tree_files(const char *tree, GError **error);
/* A hash of the package's name, or of the files' contents; their place does not count. */
char *kernel_choice_sha256(const KernelChoice *kernel, GError **error);

/* Whether apt can be asked for it: NAME, NAME/SUITE or NAME=VERSION. */
bool is_package_request(const char *text);
