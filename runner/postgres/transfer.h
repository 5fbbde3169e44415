/* Files to and from the target, through its shell. */
#pragma once

#include "shell/shell.h"

/* A new file is for the shell's user alone. */
bool transfer_put(Shell *shell, GBytes *contents, const char *remote_path, GError **error);
/* Moves what a folder on the target holds into `folder` on the controller. */
bool transfer_take_folder(Shell *shell, const char *remote_folder, const char *folder,
                          GError **error);
