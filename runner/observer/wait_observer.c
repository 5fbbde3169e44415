/*
 * Samples the wait events of the workload's sessions, from a thread with a session of its own. Each
 * sample stands for the time since the one before it, so a late sample biases nothing.
 */
#include "observer/observer.h"

#include <math.h>

#include "base/asset.h"
#include "base/text.h"

/* The pause grows with the run, so that a short run has enough samples and a long one few. */
#define SHORTEST_PAUSE_SECONDS 0.004
#define LONGEST_PAUSE_SECONDS 0.1
#define PAUSE_SHARE 0.0005
/* On a slow target, the pause is at least this many times as long as a sample. */
#define PAUSE_IN_SAMPLES 5
/* The first sample is slow, since it makes the plan. The others show how long a sample takes. */
#define REHEARSED_SAMPLES 5

/* The variant's settings must neither slow the sampling nor fill the log with it. */
#define SESSION_SETTINGS                                                                           \
    "SET jit = off; SET plan_cache_mode = force_generic_plan; SET statement_timeout = 0; "         \
    "SET log_statement = none; SET log_min_duration_statement = -1; SET log_duration = off; "

typedef struct {
    Observation observation;
    PGconn *session;
    GThread *thread;
    GAsyncQueue *stop_requests;

    /* The thread owns these fields while it runs. */
    GPtrArray *waits;       /* Metric: the microseconds on each event */
    GHashTable *unobserved; /* the set of the process ids of sessions that are left out */
    double seconds;
    double fastest_sample_seconds;
    char *lack; /* why there are no wait events, or NULL */
    int samples;
} WaitSampler;

static bool take_sample(WaitSampler *sampler, double seconds, GError **error)
{
    const double began = now();
    g_autoptr(PGresult) rows = connection_query(
        sampler->session, "EXECUTE sample('" UNOBSERVED_APPLICATION "')", QUERY_SECONDS, error);
    if (!rows)
        return false;
    for (int row = 0; row < PQntuples(rows); row++) {
        if (PQgetisnull(rows, row, 2))
            metrics_add(sampler->waits, PQgetvalue(rows, row, 0),
                        1e6 * seconds * g_ascii_strtod(PQgetvalue(rows, row, 1), NULL));
        else
            g_hash_table_add(sampler->unobserved,
                             GINT_TO_POINTER(g_ascii_strtoll(PQgetvalue(rows, row, 2), NULL, 10)));
    }
    sampler->fastest_sample_seconds = fmin(sampler->fastest_sample_seconds, now() - began);
    sampler->seconds += seconds;
    sampler->samples++;
    return true;
}

/* The pauses are random, so that the samples cannot fall into step with the workload. */
static double next_pause_seconds(const WaitSampler *sampler)
{
    const double usual =
        CLAMP(PAUSE_SHARE * sampler->seconds, SHORTEST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS);
    const double least = PAUSE_IN_SAMPLES * sampler->fastest_sample_seconds;
    return fmax(usual, least) * g_random_double_range(0.5, 1.5);
}

static void give_up(WaitSampler *sampler, const GError *failure)
{
    g_autofree char *cause = relevant_lines(failure->message, ARGV("ERROR:", "FATAL:"), 1);
    sampler->lack = g_strconcat("the session that samples them failed: ", g_strstrip(cause), NULL);
}

static void *sample_until_stopped(void *data)
{
    WaitSampler *sampler = data;
    g_autoptr(GError) failure = NULL;
    for (double last = now(); !g_async_queue_timeout_pop(
             sampler->stop_requests, (guint64)(1e6 * next_pause_seconds(sampler)));) {
        const double began = now();
        if (!take_sample(sampler, began - last, &failure)) {
            give_up(sampler, failure);
            break;
        }
        last = began;
    }
    return NULL;
}

static void open_session(WaitSampler *sampler, const Server *server)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *sql = g_strconcat(SESSION_SETTINGS "PREPARE sample(text) AS\n",
                                       asset_text("runner/observer/wait-events.sql"), NULL);
    sampler->session = server_connect(server, &failure);
    g_autoptr(PGresult) prepared =
        sampler->session ? connection_query(sampler->session, sql, QUERY_SECONDS, &failure) : NULL;
    for (int i = 0; prepared && !failure && i < REHEARSED_SAMPLES; i++)
        take_sample(sampler, 0, &failure);
    if (failure)
        give_up(sampler, failure);
    sampler->samples = 0;
}

static Observation *open_sampler(const ObserverRequest *request, GError **error G_GNUC_UNUSED)
{
    WaitSampler *sampler = g_new(WaitSampler, 1);
    *sampler = (WaitSampler){.stop_requests = g_async_queue_new(),
                             .waits = metrics_new(),
                             .unobserved = g_hash_table_new(NULL, NULL),
                             .fastest_sample_seconds = INFINITY};
    if (!request->server)
        sampler->lack = g_strdup("a server that is starting admits no session to sample them");
    else if (!request->has_spare_connection)
        sampler->lack = g_strdup("the clients leave no connection free to sample them; raise "
                                 "max_connections");
    else
        open_session(sampler, request->server);
    return &sampler->observation;
}

static void begin(Observation *observation)
{
    WaitSampler *sampler = (WaitSampler *)observation;
    if (!sampler->lack)
        sampler->thread = g_thread_new("wait events", sample_until_stopped, sampler);
}

static bool stop(Observation *observation, GError **error G_GNUC_UNUSED)
{
    WaitSampler *sampler = (WaitSampler *)observation;
    g_async_queue_push(sampler->stop_requests, sampler);
    g_clear_pointer(&sampler->thread, g_thread_join);
    g_clear_pointer(&sampler->session, PQfinish);
    return true;
}

static bool record(Observation *observation, const Server *server, ProfileRecord *profile,
                   GError **error G_GNUC_UNUSED)
{
    const WaitSampler *sampler = (const WaitSampler *)observation;
    /* The stacks, which are recorded later, must leave out the same sessions. */
    g_autoptr(GList) unobserved = g_hash_table_get_keys(sampler->unobserved);
    for (const GList *id = unobserved; id; id = id->next)
        g_array_append_vals(server->own_sessions, &(int){GPOINTER_TO_INT(id->data)}, 1);
    if (sampler->lack || sampler->samples == 0) {
        profile->no_waits = g_strdup(sampler->lack ?: "the load ended before the first sample");
        return true;
    }
    profile->wait_sample_us = 1e6 * sampler->seconds / sampler->samples;
    FOR_EACH (const Metric, wait, sampler->waits)
        if (wait->value > 0)
            metrics_add(profile->waits, wait->name, wait->value);
    return true;
}

static void close_sampler(Observation *observation)
{
    WaitSampler *sampler = (WaitSampler *)observation;
    stop(observation, NULL);
    g_async_queue_unref(sampler->stop_requests);
    g_ptr_array_unref(sampler->waits);
    g_hash_table_unref(sampler->unobserved);
    g_free(sampler->lack);
    g_free(sampler);
}

const Observer wait_observer = {
    .open = open_sampler,
    .begin = begin,
    .stop = stop,
    .record = record,
    .close = close_sampler,
};
