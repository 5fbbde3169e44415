/* The controller's half of a lease: a file with its token, locked while the campaign lives. */
#pragma once

#include "base/file.h"
#include "config/host_file.h"

typedef struct {
    char *path;
    Fd fd;
    char
        *token; /* NULL unless a campaign of this controller's holds the host, or died holding it */
} LeaseToken;

/* Fails while a campaign that is alive has it open. */
LeaseToken *lease_token_open(const HostSettings *host, GError **error);
/* NULL once the host is free. The file is synced. */
bool lease_token_set(LeaseToken *token_file, const char *token, GError **error);
void lease_token_close(LeaseToken *token_file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeaseToken, lease_token_close)
