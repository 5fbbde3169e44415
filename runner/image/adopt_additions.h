/* What an adopted disk gains: the packages that it lacks, labrun's init, the recipe's own parts. */
#pragma once

#include "image/appliance.h"
#include "image/image_kind.h"

/* The disk is mounted. Returns the packages that were added, as tree_build gives them. */
char *adopt_add_to_disk(guestfs_h *guestfs, const Recipe *recipe, const Workspace *workspace,
                        GError **error);
