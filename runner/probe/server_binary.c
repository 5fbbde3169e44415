#include "probe/server_binary.h"

#include "base/asset.h"

#define READ_SECONDS 300

bool prove_server_binary(Shell *shell, const PgPaths *paths, GPtrArray *proof, GError **error)
{
    if (!paths->server_sha256)
        return true;
    const RemoteCommand command = {.argv = SCRIPT("runner/probe/hash-server.sh", paths->datadir)};
    g_autofree char *observed =
        shell_read(shell, "reading the server's checksum", &command, READ_SECONDS, error);
    if (!observed)
        return false;
    observed[strcspn(observed, " ")] = '\0';
    proof_compare(proof, "server sha256", paths->server_sha256, observed);
    return true;
}
