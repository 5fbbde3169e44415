#include "probe/server_counters.h"

#include <math.h>

#include "base/asset.h"
#include "base/process.h"
#include "base/units.h"
#include "base/wait.h"

/* A reader of the collector's statistics gets a file that is up to half a second old. */
#define COLLECTOR_DELAY_MICROSECONDS 600000

static double number_in(const PGresult *result, int column)
{
    double number;
    return parse_number(PQgetvalue(result, 0, column), &number) ? number : NAN;
}

bool statistics_views_read(PGconn *connection, StatisticsViews *views, GError **error)
{
    g_autoptr(PGresult) row =
        connection_query_asset(connection, "runner/probe/statistics-views.sql", error);
    if (!row)
        return false;
    *views = (StatisticsViews){
        .has_collector = streq(PQgetvalue(row, 0, 0), "t"),
        .has_stat_io = streq(PQgetvalue(row, 0, 1), "t"),
        .has_stat_wal = streq(PQgetvalue(row, 0, 2), "t"),
        .has_stat_checkpointer = streq(PQgetvalue(row, 0, 3), "t"),
        .has_io_in_stat_wal = streq(PQgetvalue(row, 0, 4), "t"),
    };
    return true;
}

static PGresult *find_sessions(PGconn *connection, const char *application, GError **error)
{
    return connection_query_with(connection, asset_text("runner/probe/sessions.sql"),
                                 ARGV(application), QUERY_SECONDS, error);
}

/* A session hands in its last counts as it exits, which is some time after its client has. */
bool server_counters_await(PGconn *connection, const StatisticsViews *views,
                           const char *application, GError **error)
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
    if (views->has_collector)
        g_usleep(COLLECTOR_DELAY_MICROSECONDS);
    return true;
}

static bool query_full_page_images(PGconn *connection, double *count, GError **error)
{
    g_autoptr(PGresult) row =
        connection_query(connection, "SELECT wal_fpi FROM pg_stat_get_wal()", QUERY_SECONDS, error);
    if (row)
        *count = number_in(row, 0);
    return row != NULL;
}

static bool query_counters(PGconn *connection, const StatisticsViews *views,
                           ServerCounters *counters, GError **error)
{
    const char *checkpoints_sql = views->has_stat_checkpointer
                                      ? "runner/probe/checkpoints.sql"
                                      : "runner/probe/checkpoints-of-bgwriter.sql";
    g_autoptr(PGresult) row =
        connection_query_asset(connection, "runner/probe/counters.sql", error);
    g_autoptr(PGresult) checkpoints =
        row ? connection_query_asset(connection, checkpoints_sql, error) : NULL;
    g_autoptr(PGresult) buffers =
        checkpoints ? connection_query_asset(connection, BUFFERS_SQL, error) : NULL;
    if (!buffers)
        return false;
    *counters = (ServerCounters){
        .blocks_fetched = number_in(buffers, 0) + number_in(buffers, 1),
        .blocks_hit = number_in(buffers, 1),
        .rows_written = number_in(row, 0),
        .wal_bytes = number_in(row, 1),
        .checkpoints = number_in(checkpoints, 0),
        .last_checkpoint_lsn = number_in(row, 2),
        .is_checkpointing = number_in(row, 3) > 0,
        .full_page_images = NAN,
    };
    return !views->has_stat_wal ||
           query_full_page_images(connection, &counters->full_page_images, error);
}

bool server_counters_read(PGconn *connection, const char *application, ServerCounters *counters,
                          GError **error)
{
    StatisticsViews views;
    return statistics_views_read(connection, &views, error) &&
           server_counters_await(connection, &views, application, error) &&
           query_counters(connection, &views, counters, error);
}

bool server_counters_rehearse(PGconn *connection, GError **error)
{
    StatisticsViews views;
    ServerCounters unused;
    g_autoptr(PGresult) sessions = find_sessions(connection, "", error);
    return sessions && statistics_views_read(connection, &views, error) &&
           query_counters(connection, &views, &unused, error);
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
