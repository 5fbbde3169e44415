/*
 * Writes an image's build context: a folder with the build scripts and everything that they read.
 *
 *     guest/        the files of the image's kind
 *     apt.conf      proxies and date checks
 *     architecture  Debian's name for the image's architecture
 *     wanted        the packages to install, one on each line
 *     suites        more suites of the mirror, one on each line
 *     unlisted      "name sha256 path" for each package that no index has
 *     sources.list  the recipe's own sources, with their keys in keys/
 *     files/        the recipe's files, at their places
 *     script        the recipe's script, if it has one
 *     kernel.deb    a link to the kernel, if that is a .deb
 *     kernel-tree   a link to a built kernel tree; kernel-files lists what to take from it
 */
#pragma once

#include "image/image_kind.h"

#define SCRIPT_ASSETS "runner/image"

bool build_context_write(const char *context, const Recipe *recipe, const ImageKind *image_kind,
                         GError **error);

/* Lists the packages to install: those that the kind needs, then those that the recipe names. */
GPtrArray *build_context_packages(const Recipe *recipe, const ImageKind *image_kind);
/* Hashes labrun's own part in an image: the scripts, and the files of the image's kind. */
char *build_context_sha256(const ImageKind *image_kind);
