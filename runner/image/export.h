/* Copies an image out of the cache, into a folder of the user's. */
#pragma once

#include "image/image.h"

typedef struct {
    const char *folder;
    bool is_bootable;     /* the image is a whole disk for a server */
    const char *ssh_keys; /* the public keys that may log in to a bootable copy; may be NULL */
} ExportRequest;

/*
 * An export replaces any file that starts with the image's name. This refuses a folder where one
 * of those files is the very disk that the recipe adopts.
 */
bool image_check_export(const Recipe *recipe, const char *folder, GError **error);
/* Copies the image's files, and changes the paths in `image` to name the copies. */
bool image_export(Image *image, const Recipe *recipe, const ExportRequest *request, GError **error);
