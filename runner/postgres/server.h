/* A private PostgreSQL server on the target, and a connection to it. */
#pragma once

#include "plan/variant.h"
#include "postgres/connection.h"
#include "shell/shell.h"

typedef struct {
    Shell *shell;
    const PgPaths *paths;
    char *log;
    char *socket_folder; /* on the controller */
    Process *process;
    PGconn *connection;
    double buffer_gigabytes; /* for deadlines */
    bool was_asked_to_stop;
} Server;

/* Runs initdb in the site's datadir. */
bool cluster_create(Shell *shell, const PgPaths *paths, const GPtrArray *options, GError **error);

/* Uses the server's settings of `applied`, and its preload settings. `log` is on the controller. */
Server *server_start(Shell *shell, const PgPaths *paths, const Applied *applied, const char *log,
                     GError **error);

/* Another connection, which the caller closes. */
PGconn *server_connect(const Server *server, GError **error);

typedef enum {
    STOP_KEEPING_DATA,
    STOP_DISCARDING_DATA, /* with no checkpoint */
} StopMode;

bool server_stop(Server *server, StopMode mode, GError **error);
/* Lets go of the server. One that was not stopped ends with its target's boot, or its data. */
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

/* After a failure that a crash would explain. */
bool server_has_crashed(Server *server);
/* Adds the errors in the server's log, if there are any, to `error`. Returns false. */
bool server_quote_errors(const Server *server, GError **error);
