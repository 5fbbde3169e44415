/* The proof that the running server is the one that was built. */
#pragma once

#include "probe/proof.h"
#include "shell/shell.h"

/* Adds a check where the site knows its server's checksum. Fails only if none can be read. */
bool prove_server_binary(Shell *shell, const PgPaths *paths, GPtrArray *proof, GError **error);
