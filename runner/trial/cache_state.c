#include "trial/trial_phases.h"

#include "base/asset.h"
#include "base/units.h"

#define EVICT_SECONDS 3600
#define PREWARM_SECONDS 3600.0
#define PREWARM_SECONDS_PER_SCALE 2.0
/* A guest's filesystem may write a few blocks of its journal at any time. */
#define MOST_CACHED_BYTES MIB

static bool evict_on_controller(const Trial *trial, GPtrArray *proof, GError **error)
{
    Target *target = trial->context->target;
    int64_t cached_bytes;
    if (!target->ops->evict_data)
        return true;
    if (!target->ops->evict_data(target, trial->instance, &cached_bytes, error))
        return false;
    g_autofree char *most = g_strconcat("at most ", format_size(MOST_CACHED_BYTES).text, NULL);
    proof_add(proof, "data in the controller's cache", most, format_size(cached_bytes).text,
              cached_bytes <= MOST_CACHED_BYTES);
    return true;
}

bool cache_state_evict(Trial *trial, GError **error)
{
    GPtrArray *proof = trial->start->proof;
    const RemoteCommand evict = {.argv =
                                     SCRIPT("runner/trial/evict.sh", trial->system.paths.datadir)};
    g_autofree char *source =
        shell_read(trial->shell, "evicting the data from the cache", &evict, EVICT_SECONDS, error);
    if (!source)
        return false;
    proof_compare(proof, "cold data comes from", "the disk", g_strchomp(source));
    /* The controller evicts second, since the target's own eviction refills its cache. */
    if (!evict_on_controller(trial, proof, error))
        return false;
    if (proof_holds(proof, "the cache is not cold", error))
        return true;
    /* The filesystem keeps the data in memory, unless another campaign has just read it. */
    trial->will_repeat = !has_other_campaign(trial);
    return error_append(error,
                        HINT "tmpfs and ZFS keep files in memory regardless; put the data "
                             "on another filesystem, with XDG_CACHE_HOME or a host's `datadir`");
}

bool cache_state_prewarm(Trial *trial, int scale, GError **error)
{
    enter_phase(trial, "prewarming");
    GPtrArray *proof = trial->start->proof;
    g_autoptr(PGconn) connection = server_connect(trial->server, error);
    g_autoptr(PGresult) row =
        connection ? connection_query(connection, asset_text("runner/trial/prewarm.sql"),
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
