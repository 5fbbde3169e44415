#include "trial/cycles.h"

#include <math.h>

#include "base/metrics.h"
#include "base/units.h"
#include "workload/telemetry.h"

/* A timed checkpoint begins within one timeout and is due within another. A disk may be slower. */
#define PATIENCE_TIMEOUTS 3
#define SLACK_SECONDS 120
/* An idle server writes WAL now and then, so the workload must be seen to write several times. */
#define FEWEST_WRITES 5
#define MOST_IDLE_SECONDS 60
/* A run overshoots its last checkpoint by up to one pause between looks. */
#define PAUSE_SHARE 0.005
#define SHORTEST_PAUSE_SECONDS 0.02
#define LONGEST_PAUSE_SECONDS 0.25
/* The time between the warm-up and the measurement is missing from a timed cycle. */
#define MOST_GAP_SHARE 0.1

/* What one look at the server shows. */
typedef struct {
    double checkpoint_lsn; /* the position of the latest finished checkpoint */
    double insert_lsn;
    double timeout_seconds;
} Look;

struct Cycles {
    const Server *server;
    PGconn *session;
    Look last;
    int warm_up_count;    /* the checkpoints that finished during the warm-up */
    int writes_seen;      /* the looks at which the WAL had grown */
    double cycle_seconds; /* the length of the latest cycle, or of the part of it that was seen */

    /* The run that is under way. The times are those of now(). */
    int wanted; /* 0 for a run whose length is not in checkpoints */
    int count;
    bool is_complete;
    double began;
    double checkpoint_at; /* when a checkpoint last finished, or else when the run began */
};

static bool look_at_server(PGconn *session, Look *look, GError **error)
{
    g_autoptr(PGresult) row =
        connection_query_asset(session, "runner/probe/checkpoint-progress.sql", error);
    if (!row) {
        g_prefix_error(error, "watching the server's checkpoints: ");
        return false;
    }
    *look = (Look){g_ascii_strtod(PQgetvalue(row, 0, 0), NULL),
                   g_ascii_strtod(PQgetvalue(row, 0, 1), NULL),
                   g_ascii_strtod(PQgetvalue(row, 0, 2), NULL)};
    return true;
}

/* Older servers read the control file without a lock, and so now and then find it half written. */
static bool look(const Cycles *cycles, Look *found, GError **error)
{
    return look_at_server(cycles->session, found, NULL) ||
           look_at_server(cycles->session, found, error);
}

Cycles *cycles_open(const Server *server, GError **error)
{
    PGconn *session = server_connect(server, error);
    if (!session)
        return NULL;
    Cycles *cycles = g_new0(Cycles, 1);
    cycles->server = server;
    cycles->session = session;
    return cycles;
}

void cycles_free(Cycles *cycles)
{
    PQfinish(cycles->session);
    g_free(cycles);
}

static double patience_seconds(const Cycles *cycles)
{
    return PATIENCE_TIMEOUTS * cycles->last.timeout_seconds + SLACK_SECONDS;
}

/* Only a command `before` can put much between the warm-up's checkpoint and the measurement. */
static bool check_gap(const Cycles *cycles, const Look *found, GError **error)
{
    const char *hint = "a measurement in checkpoints must begin as the warm-up's last one ends, so "
                       "move that work into `setup`";
    const double gap_seconds = now() - cycles->checkpoint_at;
    if (found->checkpoint_lsn != cycles->last.checkpoint_lsn)
        return fail(error, ERROR_FAILED,
                    "a checkpoint finished during the command `before`" HINT "%s", hint);
    return gap_seconds <= MOST_GAP_SHARE * found->timeout_seconds ||
           fail(error, ERROR_FAILED,
                "with the command `before`, the load paused for %s, which is over a tenth of "
                "checkpoint_timeout" HINT "%s",
                format_duration(gap_seconds).text, hint);
}

bool cycles_begin(Cycles *cycles, DriverRun *run, GError **error)
{
    const Workload *workload = run->workload;
    cycles->wanted =
        run->is_warm_up ? workload->warmup_checkpoints : workload->duration_checkpoints;
    if (!run->is_warm_up)
        cycles->warm_up_count = cycles->count;
    if (cycles->wanted == 0) {
        g_clear_pointer(&cycles->session, PQfinish);
        return true;
    }
    Look found;
    if (!look(cycles, &found, error) ||
        (!run->is_warm_up && workload->hooks[HOOK_BEFORE] && !check_gap(cycles, &found, error)))
        return false;
    cycles->last = found;
    cycles->count = 0;
    cycles->is_complete = false;
    cycles->began = cycles->checkpoint_at = now();

    run->is_open_ended = true;
    run->expected_seconds = MAX(cycles->wanted * cycles->cycle_seconds, 1);
    /* The run has this limit only so that it ends even if labrun does not live to stop it. */
    run->seconds += (int)((cycles->wanted + 1) * patience_seconds(cycles));
    return true;
}

static bool check_deadlines(const Cycles *cycles, const Workload *workload, bool *will_repeat,
                            GError **error)
{
    const double idle_seconds =
        MIN(cycles->last.timeout_seconds / 2, MOST_IDLE_SECONDS) +
        (workload->rate > 0 ? 2 * LONGEST_PAUSE_INTERVALS / workload->rate : 0);
    if (cycles->writes_seen < FEWEST_WRITES && now() - cycles->began > idle_seconds) {
        *will_repeat = true;
        return fail(
            error, ERROR_FAILED,
            "the workload wrote next to no WAL in %s, and an idle server skips checkpoints" HINT
            "give `warmup` and `duration` as times, or write to tables that are logged",
            format_duration(idle_seconds).text);
    }
    return now() - cycles->checkpoint_at <= patience_seconds(cycles) ||
           fail(error, ERROR_TIMED_OUT,
                "no checkpoint finished in %s, though checkpoint_timeout is %s" HINT
                "set `log_checkpoints: on`, and the server's log will show where they stall",
                format_duration(patience_seconds(cycles)).text,
                format_duration(cycles->last.timeout_seconds).text);
}

bool cycles_follow(Cycles *cycles, const DriverRun *run, DriverResult *result, bool *will_repeat,
                   GError **error)
{
    if (cycles->wanted == 0 || cycles->is_complete)
        return true;
    Look found;
    if (!look(cycles, &found, error))
        return false;
    if (found.insert_lsn != cycles->last.insert_lsn)
        cycles->writes_seen++;
    if (found.checkpoint_lsn != cycles->last.checkpoint_lsn) {
        cycles->count++;
        cycles->cycle_seconds = now() - cycles->checkpoint_at;
        cycles->checkpoint_at = now();
        const int least_seconds = run->is_warm_up ? run->workload->warmup_seconds : 0;
        cycles->is_complete =
            cycles->count >= cycles->wanted && now() - cycles->began >= least_seconds;
    }
    cycles->last = found;
    if (cycles->is_complete)
        return driver_for(run->workload->kind)->stop(cycles->server, run, result, error);
    return check_deadlines(cycles, run->workload, will_repeat, error);
}

double cycles_pause_seconds(const Cycles *cycles)
{
    if (cycles->wanted == 0 || cycles->is_complete)
        return LONGEST_PAUSE_SECONDS;
    return CLAMP(PAUSE_SHARE * (now() - cycles->began), SHORTEST_PAUSE_SECONDS,
                 LONGEST_PAUSE_SECONDS);
}

bool cycles_prove(const Cycles *cycles, const Workload *workload, GPtrArray *proof, GError **error)
{
    g_autofree char *least = g_strdup_printf("at least %d", workload->warmup_checkpoints);
    proof_add(proof, "checkpoints in the warm-up", least,
              format_integer(cycles->warm_up_count).text,
              cycles->warm_up_count >= workload->warmup_checkpoints);
    if (workload->duration_checkpoints)
        proof_compare(proof, "checkpoint cycles",
                      format_integer(workload->duration_checkpoints).text,
                      format_integer(cycles->count).text);
    return proof_holds(proof, "the run did not cover its checkpoints", error);
}

void cycles_record(const Cycles *cycles, const DriverResult *result, MeasurementRecord *measurement)
{
    if (cycles->wanted == 0)
        return;
    telemetry_add(measurement, METRIC_CHECKPOINTS, cycles->count);
    telemetry_add(measurement, METRIC_CYCLE, result->seconds / cycles->count);
}
