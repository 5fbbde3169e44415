/* A guest made from a copy of the user's own disk. Its scripts are in images/adopted/. */
#pragma once

#include "image/image_kind.h"

/* It has no tree to customize, pack or finish: adopt_disk does all. */
extern const ImageKind adopted_image_kind;

/* Puts the disk, kernel and initramfs into the entry. The caller holds the pool's lock. */
bool adopt_disk(const FinishRequest *request, MadeDisk *made, GError **error);
