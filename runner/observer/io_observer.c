/* Reads the server's and the disk's counts of I/O, before a measurement and after it. */
#include "observer/observer.h"

#include <math.h>

#include "base/asset.h"
#include "base/text.h"
#include "probe/io_counters.h"
#include "probe/server_counters.h"

#define UNSET_TIMING_SQL                                                                           \
    "SELECT name FROM pg_settings "                                                                \
    "WHERE name IN ('track_io_timing', 'track_wal_io_timing') AND source = 'default'"

typedef struct {
    Observation observation;
    Shell *shell;
    const char *datadir;
    GPtrArray *before; /* Pair: a figure's name and its count */
    GPtrArray *after;
    bool asks_server; /* a start resets some of the server's counts, and restores others */
} IoCounts;

/* A setting that the matrix sets or varies stays as it is. A refusal costs only the times. */
static bool switch_timing_on(PGconn *connection, const GPtrArray *varied, GError **error)
{
    g_autoptr(PGresult) unset =
        connection_query(connection, UNSET_TIMING_SQL, QUERY_SECONDS, error);
    for (int row = 0; row < PQntuples(unset); row++) {
        const char *name = PQgetvalue(unset, row, 0);
        g_autofree char *sql = g_strdup_printf("ALTER SYSTEM SET %s = on", name);
        /* This session reads the times next, perhaps before the reload has reached it. */
        g_autofree char *own = g_strdup_printf("SET %s = on", name);
        if (strings_contain(varied, name))
            continue;
        PQclear(connection_query(connection, sql, QUERY_SECONDS, NULL));
        PQclear(connection_query(connection, own, QUERY_SECONDS, NULL));
    }
    if (PQntuples(unset) > 0)
        PQclear(connection_query(connection, "SELECT pg_reload_conf()", QUERY_SECONDS, NULL));
    return unset != NULL;
}

static bool add_server_counts(PGconn *connection, GPtrArray *counts, GError **error)
{
    StatisticsViews views;
    if (!statistics_views_read(connection, &views, error))
        return false;
    const char *data_sql = views.has_stat_io ? "runner/observer/data-io.sql"
                                             : "runner/observer/data-io-of-databases.sql";
    const char *wal_sql = views.has_io_in_stat_wal ? "runner/observer/wal-io-of-stat-wal.sql"
                                                   : "runner/observer/wal-io.sql";
    const bool counts_wal = views.has_io_in_stat_wal || views.has_stat_io;
    return io_counters_add_columns(connection, data_sql, counts, error) &&
           (!counts_wal || io_counters_add_columns(connection, wal_sql, counts, error));
}

static bool add_disk_counts(const IoCounts *io, GPtrArray *counts, GError **error)
{
    const RemoteCommand read = {.argv = SCRIPT("runner/observer/device-io.sh", io->datadir)};
    return io_counters_add_output(io->shell, &read, counts, error);
}

static bool read_before(const IoCounts *io, const ObserverRequest *request, GError **error)
{
    g_autoptr(PGconn) connection = io->asks_server ? server_connect(request->server, error) : NULL;
    if (io->asks_server && !(connection && switch_timing_on(connection, request->varied, error) &&
                             add_server_counts(connection, io->before, error)))
        return false;
    return add_disk_counts(io, io->before, error);
}

static void close_counts(Observation *observation)
{
    IoCounts *io = (IoCounts *)observation;
    g_ptr_array_unref(io->before);
    g_ptr_array_unref(io->after);
    g_free(io);
}

static Observation *open_counts(const ObserverRequest *request, GError **error)
{
    IoCounts *io = g_new(IoCounts, 1);
    *io = (IoCounts){.shell = request->shell,
                     .datadir = request->paths->datadir,
                     .before = pairs_new(),
                     .after = pairs_new(),
                     .asks_server = request->server != NULL};
    if (read_before(io, request, error))
        return &io->observation;
    close_counts(&io->observation);
    return NULL;
}

static bool stop(Observation *observation, GError **error)
{
    const IoCounts *io = (const IoCounts *)observation;
    return add_disk_counts(io, io->after, error);
}

static bool record(Observation *observation, const Server *server, ProfileRecord *profile,
                   GError **error)
{
    const IoCounts *io = (const IoCounts *)observation;
    g_autoptr(PGconn) connection = io->asks_server ? server_connect(server, error) : NULL;
    if (io->asks_server && !(connection && add_server_counts(connection, io->after, error)))
        return false;
    FOR_EACH (const Pair, count, io->after) {
        const double growth = io_counter_growth(io->before, io->after, count->name);
        if (isfinite(growth))
            metrics_add(profile->io, count->name, growth);
    }
    return true;
}

const Observer io_observer = {
    .open = open_counts,
    .stop = stop,
    .record = record,
    .close = close_counts,
};
