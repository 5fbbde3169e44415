#include "probe/server_counters.h"

#include <math.h>

#include "base/asset.h"
#include "base/process.h"
#include "base/units.h"
#include "base/wait.h"

#define WAL_VIEW_VERSION 140000
#define SHARED_STATISTICS_VERSION 150000
#define CHECKPOINTER_VIEW_VERSION 170000
/* Before statistics were in shared memory, a reader got a file up to half a second old. */
#define COLLECTOR_DELAY_MICROSECONDS 600000

static double number_in(const PGresult *result, int column)
{
    double number;
    return parse_number(PQgetvalue(result, 0, column), &number) ? number : NAN;
}

static PGresult *find_sessions(PGconn *connection, const char *application, GError **error)
{
    return connection_query_with(connection, asset_text("runner/probe/sessions.sql"),
                                 ARGV(application), QUERY_SECONDS, error);
}

/* A session hands in its last counts as it exits, which is some time after its client has. */
bool server_counters_await(PGconn *connection, const char *application, GError **error)
{
    for (Wait wait = wait_for(QUERY_SECONDS);;) {
        g_autoptr(PGresult) sessions = find_sessions(connection, application, error);
        if (!sessions)
            return false;
        if (PQntuples(sessions) == 0)
            break;
        if (!wait_more(&wait, "the end of the workload's sessions", error))
            return false;
    }
    if (PQserverVersion(connection) < SHARED_STATISTICS_VERSION)
        g_usleep(COLLECTOR_DELAY_MICROSECONDS);
    return true;
}

static bool query_full_page_images(PGconn *connection, double *count, GError **error)
{
    *count = NAN;
    if (PQserverVersion(connection) < WAL_VIEW_VERSION)
        return true;
    g_autoptr(PGresult) row =
        connection_query(connection, "SELECT wal_fpi FROM pg_stat_get_wal()", QUERY_SECONDS, error);
    if (row)
        *count = number_in(row, 0);
    return row != NULL;
}

static bool query_counters(PGconn *connection, ServerCounters *counters, GError **error)
{
    const char *checkpoints_sql = PQserverVersion(connection) < CHECKPOINTER_VIEW_VERSION
                                      ? "runner/probe/checkpoints-until-16.sql"
                                      : "runner/probe/checkpoints.sql";
    g_autoptr(PGresult) row =
        connection_query_asset(connection, "runner/probe/counters.sql", error);
    g_autoptr(PGresult) checkpoints =
        row ? connection_query_asset(connection, checkpoints_sql, error) : NULL;
    if (!checkpoints)
        return false;
    *counters = (ServerCounters){
        .blocks_fetched = number_in(row, 0),
        .blocks_hit = number_in(row, 1),
        .rows_written = number_in(row, 2),
        .wal_bytes = number_in(row, 3),
        .checkpoints = number_in(checkpoints, 0),
        .last_checkpoint_lsn = number_in(row, 4),
        .is_checkpointing = number_in(row, 5) > 0,
    };
    return query_full_page_images(connection, &counters->full_page_images, error);
}

bool server_counters_read(PGconn *connection, const char *application, ServerCounters *counters,
                          GError **error)
{
    return server_counters_await(connection, application, error) &&
           query_counters(connection, counters, error);
}

bool server_counters_rehearse(PGconn *connection, GError **error)
{
    ServerCounters unused;
    g_autoptr(PGresult) sessions = find_sessions(connection, "", error);
    return sessions && query_counters(connection, &unused, error);
}

static double growth(double before, double after)
{
    return after >= before ? after - before : NAN;
}

/* The server's count misses a checkpoint that began earlier, and lags behind a busy one. */
static double checkpoints_between(const ServerCounters *before, const ServerCounters *after)
{
    if (after->checkpoints < before->checkpoints)
        return NAN;
    if (after->last_checkpoint_lsn == before->last_checkpoint_lsn)
        return after->is_checkpointing;
    return fmax(before->is_checkpointing + after->checkpoints - before->checkpoints,
                1 + after->is_checkpointing);
}

ServerCounters server_counters_growth(const ServerCounters *before, const ServerCounters *after)
{
    return (ServerCounters){
        .blocks_fetched = growth(before->blocks_fetched, after->blocks_fetched),
        .blocks_hit = growth(before->blocks_hit, after->blocks_hit),
        .rows_written = growth(before->rows_written, after->rows_written),
        .wal_bytes = growth(before->wal_bytes, after->wal_bytes),
        .checkpoints = checkpoints_between(before, after),
        .full_page_images = growth(before->full_page_images, after->full_page_images),
    };
}
