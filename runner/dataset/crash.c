#include "dataset/crash.h"

#include <math.h>

#include "base/asset.h"
#include "base/text.h"
#include "workload/driver.h"

#define MARK_SQL "runner/dataset/mark-crash.sql"
#define FOLLOW_SECONDS 0.25

/* The variant's settings that decide what goes into the WAL apply to the writes too. */
static GPtrArray *settings_for_writes(const DataSet *set)
{
    GPtrArray *settings = pairs_new();
    for (const char *const *name =
             ARGV("full_page_writes", "wal_compression", "wal_level", "max_wal_senders",
                  "wal_log_hints", "wal_consistency_checking", "track_commit_timestamp");
         *name; name++)
        if (pairs_get(set->settings, *name))
            pairs_set(settings, *name, pairs_get(set->settings, *name));
    pairs_set(settings, "fsync", "off");
    pairs_set(settings, "huge_pages", "off");
    /* Only the writes may fill the WAL, and no checkpoint may shorten it. */
    pairs_set(settings, "autovacuum", "off");
    pairs_set(settings, "checkpoint_timeout", "1d");
    pairs_set(settings, "max_wal_size", "16TB");
    return settings;
}

void digest_add_crash(Digest *digest, const DataSet *set)
{
    g_autoptr(GPtrArray) settings = settings_for_writes(set);
    digest_add_pairs(digest, settings);
    digest_add_workload(digest, set->writes);
    digest_add(digest, asset_text(MARK_SQL));
}

/* The writes run as a warm-up would, since nothing of them is measured. */
static bool run_writes(const Server *server, const DataSet *set, GError **error)
{
    const Driver *driver = driver_for(set->writes->kind);
    const DriverRun run = {.workload = set->writes,
                           .scale = set->scale,
                           .clients = 1,
                           .threads = 1,
                           .random_seed = 1,
                           .is_warm_up = true,
                           .turns = 1};
    g_auto(DriverResult) result = {.seconds = NAN};
    if (!driver->start(server, &run, &result, error))
        return false;
    while (!process_has_ended(result.process)) {
        if (!interrupt_check(error))
            return false;
        process_pause(result.process, FOLLOW_SECONDS);
    }
    g_autofree char *log = g_strconcat(server->log, ".writes", NULL);
    g_autoptr(GPtrArray) proof = proof_new();
    if (!driver->finish(server, &run, log, &result, error))
        return false;
    if (driver->prove(&run, &result, proof, error))
        return true;
    g_prefix_error(error, "the `writes` before the crash failed: ");
    return error_reclassify(error, ERROR_INPUT);
}

bool crash_after_writes(const DataSet *set, Shell *shell, const char *log, GError **error)
{
    g_autoptr(GPtrArray) settings = settings_for_writes(set);
    g_autoptr(Server) server =
        server_start(shell, &set->system->paths, &(Applied){.postgres = settings}, log, error);
    if (!server || !run_writes(server, set, error))
        return false;
    g_autoptr(PGresult) marked = connection_query_asset(server->connection, MARK_SQL, error);
    return marked && server_stop(server, STOP_DISCARDING_DATA, error);
}
