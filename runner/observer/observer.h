/*
 * An observer samples something beside a profiled measurement, and adds it to that measurement's
 * profile. Judged measurements have no observers.
 *
 * The trial calls `open` before the load, `begin` once the load is started, `stop` as it has ended,
 * and `record` when the measurement is proven. What a target does not let an observer see is no
 * error: the observer writes the reason into the profile, and the other observers go on.
 */
#pragma once

#include "postgres/server.h"
#include "store/record.h"

/* The observers leave out the sessions that have this application_name. */
#define UNOBSERVED_APPLICATION "labrun-during"

typedef struct {
    Shell *shell;
    const PgPaths *paths;
    const Server *server;    /* NULL if the measurement is the start of the server */
    const GPtrArray *varied; /* the names of the server settings that the factors vary */
    double cpu_seconds;      /* a guess at the CPU time that the server will use */
    bool is_emulated;
    bool times_statements;     /* whether the measured time leaves out a session's start and end */
    bool has_spare_connection; /* whether the clients leave a connection slot free */
} ObserverRequest;

/* An observer's own state begins with this struct. */
typedef struct {
    /* The words that must come before the command of the server that starts next, or NULL. */
    GPtrArray *launcher;
} Observation;

/* `begin` and `stop` may be NULL. The request's shell and paths outlive the Observation. */
typedef struct {
    Observation *(*open)(const ObserverRequest *request, GError **error);
    void (*begin)(Observation *observation);
    bool (*stop)(Observation *observation, GError **error);
    /* By now the server runs, and the workload's sessions have handed in their counts. */
    bool (*record)(Observation *observation, const Server *server, ProfileRecord *profile,
                   GError **error);
    /* Ends whatever still runs. It may come after any other operation. */
    void (*close)(Observation *observation);
} Observer;

extern const Observer cpu_observer;
extern const Observer wait_observer;
extern const Observer io_observer;

/* Warns if cpu_observer will not be able to sample on the controller itself. */
void cpu_observer_warn_if_unable(void);
