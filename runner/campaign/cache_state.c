#include "campaign/cache_state.h"

#include "base/asset.h"

#define EVICT_SECONDS 3600
#define PREWARM_SECONDS 3600.0
#define PREWARM_SECONDS_PER_SCALE 2.0

bool cache_state_evict(Shell *shell, const Site *site, GPtrArray *proof, GError **error)
{
    const RemoteCommand evict = {.argv = SCRIPT("runner/campaign/evict.sh", site->datadir)};
    g_autofree char *source =
        shell_read(shell, "evicting the data from the cache", &evict, EVICT_SECONDS, error);
    if (!source)
        return false;
    proof_compare(proof, "cold data comes from", "the disk", g_strchomp(source));
    return proof_holds(proof, "the cache is not cold", error) ||
           error_append(error, HINT "tmpfs and ZFS keep files in memory regardless; put the data "
                                    "on another filesystem");
}

bool cache_state_prewarm(const Server *server, int scale, GPtrArray *proof, GError **error)
{
    g_autoptr(PGconn) connection = server_connect(server, error);
    g_autoptr(PGresult) row =
        connection ? connection_query(connection, asset_text("runner/campaign/prewarm.sql"),
                                      PREWARM_SECONDS + PREWARM_SECONDS_PER_SCALE * scale, error)
                   : NULL;
    if (!row) {
        g_prefix_error(error, "prewarming, which needs the extension pg_prewarm: ");
        return false;
    }
    /* Autovacuum may shorten a table meanwhile, so only most of the blocks are sure to be there. */
    const char *blocks = PQgetvalue(row, 0, 0);
    const char *read = PQgetvalue(row, 0, 1);
    proof_add(proof, "blocks prewarmed", blocks, read,
              g_ascii_strtod(read, NULL) >= 0.9 * g_ascii_strtod(blocks, NULL));
    return proof_holds(proof, "the cache is not prewarmed", error);
}
