#include "dataset/dataset.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/text.h"
#include "plan/estimate.h"
#include "postgres/pgbench.h"

#define SETTLE_SQL "runner/dataset/settle.sql"
#define FILESYSTEM "ext4"

DataSet dataset_for(Target *target, const Variant *variant, int scale)
{
    return (DataSet){target->ops->system_of(target, variant), variant->asked->initdb, scale};
}

/* A build is the same wherever it is installed. */
static void digest_add_system(Digest *digest, const System *system)
{
    digest_add(digest, system->id);
    digest_add(digest, system->build ? NULL : system->site.bindir);
}

char *dataset_key(const DataSet *set)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add_system(digest, set->system);
    if (set->system->client)
        digest_add_system(digest, set->system->client);
    digest_add(digest, asset_text("runner/postgres/initdb.sh"));
    digest_add_strings(digest, set->initdb);
    digest_add(digest, asset_text(SETTLE_SQL));
    digest_add(digest, FILESYSTEM);
    g_autofree char *label = g_strdup_printf("scale%d", set->scale);
    return digest_key(digest, label);
}

static bool fill_cluster(const Server *server, int scale, GError **error)
{
    if (!pgbench_initialize(server, scale, error))
        return false;
    g_autoptr(PGresult) settled =
        connection_query(server->connection, asset_text(SETTLE_SQL), 600 + 30.0 * scale, error);
    return settled != NULL;
}

bool dataset_load(const DataSet *set, Target *target, Shell *shell, const char *log, GError **error)
{
    const Site *site = &set->system->site;
    g_autofree char *key = dataset_key(set);
    if (!target->ops->blank_data(target, key, estimate_data_bytes(set->scale), error) ||
        !cluster_create(shell, site, set->initdb, error))
        return false;

    /* A load that fails is thrown away, so it need not survive a crash. */
    g_autoptr(GPtrArray) settings = pairs_new();
    pairs_set(settings, "fsync", "off");
    pairs_set(settings, "full_page_writes", "off");
    pairs_set(settings, "autovacuum", "off");
    pairs_set(settings, "huge_pages", "off");
    g_autoptr(Server) server =
        server_start(shell, site, &(Applied){.postgres = settings}, log, error);
    if (!server)
        return false;
    if (!fill_cluster(server, set->scale, error))
        return server_quote_errors(server, error);
    return server_stop(server, STOP_KEEPING_DATA, error) &&
           target->ops->keep_data(target, key, error);
}

bool dataset_renew(const DataSet *set, Target *target, GError **error)
{
    g_autofree char *key = dataset_key(set);
    return target->ops->fresh_data(target, key, error);
}
