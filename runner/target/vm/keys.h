/* A campaign's SSH keys. Guests are handed theirs at boot, so images hold no secret. */
#pragma once

#include "shell/shell.h"

typedef struct {
    char *folder;
    char *disk; /* a tar archive of what images/guest/sshd_config names */
} Keys;

/* Makes the keys in `runtime`, a private folder, and they last as long as it does. */
Keys *keys_make(const char *runtime, GError **error);
void keys_free(Keys *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keys, keys_free)

/* Logs in as root at a port of 127.0.0.1, if the guest there has this campaign's host key. */
Shell *keys_log_in(const Keys *keys, int port, GError **error);
