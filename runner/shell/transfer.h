/* Copies files to and from the target through its shell, so that no target needs scp or a mount. */
#pragma once

#include "shell/shell.h"

/* Writes a file of any size on the target. Only the shell's user can read a new file. */
bool transfer_put(Shell *shell, GBytes *contents, const char *remote_path, GError **error);

/*
 * Moves the contents of a folder on the target into `folder` on the controller, which it makes.
 * The target needs tar, and nothing may still write to the folder.
 */
bool transfer_take_folder(Shell *shell, const char *remote_folder, const char *folder,
                          GError **error);
