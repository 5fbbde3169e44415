/*
 * A private pgbouncer in front of a server. One lives for a single run of a workload, so that its
 * counters are that run's, and so that the server's sessions end with the run and report theirs.
 */
#pragma once

#include "postgres/server.h"

#define POOLER_PORT "6432"

typedef struct Pooler Pooler;

/* Returns the version of the pgbouncer behind `shell`, or "" if there is none. NULL is the
 * controller. */
char *pooler_version(Shell *shell, GError **error);

/*
 * Starts a pooler with those Pairs of settings, on the server's CPUs and beside its socket. Where
 * the paths have a `pooler_address`, it listens there too, and asks for the `password`.
 */
Pooler *pooler_start(const Server *server, const GPtrArray *settings, const char *password,
                     const char *log, GError **error);

/* What a pooler says of itself after a run. */
typedef struct {
    char *version;
    GPtrArray *settings; /* Pairs of all its settings */
    char *modes;         /* the modes of the pools that clients have used, or "" */
    int64_t transactions;
    double cpu_seconds;
} PoolerReport;

void pooler_report_clear(PoolerReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PoolerReport, pooler_report_clear)

/* Fills in the report, and then stops the pooler. */
bool pooler_stop(Pooler *pooler, PoolerReport *report, GError **error);
/* After a failed run, adds what the pooler complained of to `error`, and says if it has died. */
void pooler_explain(Pooler *pooler, GError **error);

/* Frees the handle. A pooler that was not stopped ends as a server does: with its boot or data. */
void pooler_free(Pooler *pooler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pooler, pooler_free)
