/* The controller's half of a lease: a file with its token, locked while the campaign lives. */
#pragma once

#include "base/file.h"
#include "config/host_file.h"

typedef struct {
    char *path;
    Fd fd;
    char
        *token; /* NULL unless a campaign of this controller's holds the host, or died holding it */
} Claim;

/* Fails while a campaign that is alive has it open. */
Claim *claim_open(const HostSettings *host, GError **error);
/* NULL once the host is free. The file is synced. */
bool claim_set_token(Claim *claim, const char *token, GError **error);
void claim_close(Claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claim, claim_close)
