/*
 * The image that a host boots: the packages of a VM's image, in the same versions, with the drivers
 * and firmware of real servers. Its files are in images/host/.
 */
#pragma once

#include "image/image.h"

/* A squashfs. Building one needs ImageOptions.vm_image. */
extern const ImageKind host_image_kind;

/* What such an image has. Each field is a list of strings. */
typedef struct {
    GPtrArray *modules;  /* the kernel's loadable modules */
    GPtrArray *builtins; /* the modules that are built into the kernel */
    GPtrArray *aliases;  /* the patterns of the PCI devices that a module drives */
    GPtrArray *bindirs;  /* the folders that hold a PostgreSQL */
} ImageContents;

ImageContents *image_contents_read(const Image *image, GError **error);
/* Parses the output of images/host/list-contents.sh. */
ImageContents *image_contents_parse(const char *text);
bool image_has_module(const ImageContents *contents, const char *name);
/* Tells whether the kernel drives a PCI device, for which the host's own kernel uses `driver`. */
bool image_has_driver(const ImageContents *contents, const char *modalias, const char *driver);
void image_contents_free(ImageContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImageContents, image_contents_free)
