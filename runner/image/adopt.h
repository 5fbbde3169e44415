/* A guest made from a copy of the user's own disk. Its scripts are in images/adopted/. */
#pragma once

#include "image/image_kind.h"

/* It has no tree to customize, pack or finish: adopt_disk does all. */
extern const Flavour adopted_flavour;

/* Puts the disk, kernel and initramfs into the entry. The caller holds the pool's lock. */
bool adopt_disk(const Finishing *finishing, MadeDisk *made, GError **error);
