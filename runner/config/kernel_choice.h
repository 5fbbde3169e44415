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
/* Reads a kernel from `node`. A path is relative to the file in which the node stands. */
void value_kernel(Fields *fields, Node *node, KernelChoice *kernel);
void kernel_choice_clear(KernelChoice *kernel);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KernelChoice, kernel_choice_clear)

/* Returns the platform that the kernel is for, or NULL if that cannot be told before a build. */
const Platform *kernel_choice_platform(const KernelChoice *kernel);
/* Returns the files that an image takes from a built tree, as paths relative to the tree. */
GPtrArray *kernel_tree_files(const char *tree, GError **error);
/* Hashes the package's name, or the contents of the files. Where the files lie does not count. */
char *kernel_choice_sha256(const KernelChoice *kernel, GError **error);

/* Tells whether a package is a kernel, a part of one, or only there to install one. */
bool is_kernel_package(const char *name);
/* Tells whether `text` has a form that apt accepts: NAME, NAME/SUITE or NAME=VERSION. */
bool is_package_request(const char *text);
