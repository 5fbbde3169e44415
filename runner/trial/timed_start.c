/* The measurement of a workload `server`: the time from the server's exec until it is ready. */
#include "trial/trial_phases.h"

#include "base/asset.h"
#include "base/carried.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "workload/telemetry.h"

#define SYNC_SECONDS 3600
#define STOPWATCH_SECONDS 60
/* images/stopwatch writes this line into the server's log. */
#define STOPWATCH_LINE "labrun: ready after ([0-9.]+) ms\\n"

static bool get_ready(Trial *trial, const Workload *workload, const char *stopwatch, GError **error)
{
    enter_phase(trial, "preparing");
    const PgPaths *paths = &trial->system.paths;
    g_autoptr(GBytes) program = carried_bytes(CARRIED_STOPWATCH, trial->variant->platform);
    const RemoteCommand command = {.argv = SCRIPT("runner/trial/before-start.sh", stopwatch,
                                                  paths->user, paths->datadir,
                                                  cache_state_name(workload->cache)),
                                   .input = program};
    return shell_run(trial->shell, "getting ready for the start", &command, SYNC_SECONDS, error);
}

/* The stopwatch may write its line a moment after the server has let labrun in. */
static bool read_stopwatch(const Server *server, double *milliseconds, GError **error)
{
    g_autoptr(GRegex) line = g_regex_new(STOPWATCH_LINE, G_REGEX_RAW, 0, NULL);
    for (Wait wait = wait_for(STOPWATCH_SECONDS);;) {
        g_autofree char *log = file_read_tail(server->log);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(line, log, 0, &match)) {
            g_autofree char *number = g_match_info_fetch(match, 1);
            *milliseconds = g_ascii_strtod(number, NULL);
            return true;
        }
        if (!wait_more(&wait, "the time of the server's start", error))
            return false;
    }
}

static bool prove_replay(PGconn *connection, MeasurementRecord *record, GError **error)
{
    g_autoptr(PGresult) row =
        connection_query_asset(connection, "runner/trial/replayed.sql", error);
    if (!row) {
        g_prefix_error(error, "the last commit before the crash was not recovered: ");
        return false;
    }
    const double written = g_ascii_strtod(PQgetvalue(row, 0, 0), NULL);
    const double replayed = g_ascii_strtod(PQgetvalue(row, 0, 1), NULL);
    g_autofree char *expected = g_strdup_printf("at least %.0f bytes", written);
    g_autofree char *observed = g_strdup_printf("%.0f bytes", replayed);
    proof_add(record->proof, "WAL replayed", expected, observed, replayed >= written);
    telemetry_add(record, METRIC_WAL_REPLAYED, replayed);
    return true;
}

/* A server has a position of replay only if its start was a recovery. */
static bool prove_kind_of_start(const Workload *workload, PGconn *connection,
                                MeasurementRecord *record, GError **error)
{
    g_autoptr(PGresult) row =
        connection_query(connection, "SELECT pg_last_wal_replay_lsn()", QUERY_SECONDS, error);
    if (!row)
        return false;
    proof_compare(record->proof, "crash recovery ran", workload->writes ? "yes" : "no",
                  PQgetisnull(row, 0, 0) ? "no" : "yes");
    return (!workload->writes || prove_replay(connection, record, error)) &&
           proof_holds(record->proof, "the start was not the one that was asked for", error);
}

static bool record_start(Trial *trial, const Workload *workload, double milliseconds,
                         GError **error)
{
    MeasurementRecord *record = measuring_add_record(trial);
    g_free(record->log);
    record->log = g_strdup(trial->start->log);
    telemetry_add(record, METRIC_TIME, milliseconds);

    g_autoptr(Process) asked = ask_server_facts(trial, error);
    g_autoptr(PGconn) connection = asked ? server_connect(trial->server, error) : NULL;
    return connection && prove_kind_of_start(workload, connection, record, error) &&
           check_again(trial, workload, asked, connection, record, error);
}

bool measuring_time_start(Trial *trial, const Step *step, GError **error)
{
    const Workload *workload = step->workload;
    Hooks *hooks = &measuring_begin(trial, step)->hooks;
    g_autofree char *stopwatch = path_join(trial->system.paths.rundir, "stopwatch");
    double milliseconds;
    if (!hooks_run(hooks, HOOK_BEFORE, error) ||
        !trial_stop_server(trial, STOP_KEEPING_DATA, error) ||
        !get_ready(trial, workload, stopwatch, error) || !profiling_open(trial, error) ||
        !hooks_start_during(hooks, error) ||
        !trial_launch_server(trial, workload->cache, stopwatch, error) ||
        !read_stopwatch(trial->server, &milliseconds, error) || !profiling_stop(trial, error) ||
        !hooks_stop_during(hooks, error))
        return false;
    if (!check_server(trial, workload, error) ||
        !record_start(trial, workload, milliseconds, error) || !profiling_record(trial, error) ||
        !hooks_run(hooks, HOOK_AFTER, error) || !hooks_finish(hooks, error))
        return false;
    g_clear_pointer(&trial->measuring, measuring_free);
    return true;
}
