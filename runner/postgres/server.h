/* A private PostgreSQL server on the target: its cluster, its start and stop, and its log. */
#pragma once

#include "plan/variant.h"
#include "postgres/connection.h"
#include "shell/shell.h"

/* These words only run the program after them, whose path `env` might take for NAME=VALUE. */
#define END_OF_VARIABLES "nice", "-n0"

/*
 * Where a workload's client runs, and how it reaches the server. By default it runs beside the
 * server and uses its socket. A trial may put a pooler in between, or name another machine.
 */
typedef struct {
    Shell *shell;
    /* The programs, rundir and CPUs there. On another machine than the server's, datadir is "". */
    const PgPaths *paths;
    const char *host; /* an address, or the folder of a socket */
    const char *port;
    const char *password_file; /* a file on the client's machine, or NULL */
} Client;

typedef struct {
    Shell *shell;
    const PgPaths *paths;
    Client client;
    char *sockets;       /* the folder of the server's socket, on the target */
    char *log;           /* the server's log, a file on the controller */
    char *socket_folder; /* the folder of the forwarded socket, on the controller */
    Process *process;
    PGconn *connection;
    GArray *own_sessions;    /* int: the id of each process that has served server_connect() */
    double buffer_gigabytes; /* the size of shared_buffers, with which deadlines grow */
    bool was_asked_to_stop;
} Server;

/* Runs initdb in the datadir. Fails with ERROR_INITDB_FAILED if initdb itself refuses. */
bool cluster_create(Shell *shell, const PgPaths *paths, const GPtrArray *options, GError **error);

/* A start may take this long, once the server has begun to recover from a crash. */
#define RECOVERY_SECONDS (24 * 3600.0)

/* Starts a server with the server and preload settings of `applied`, and connects to it. */
Server *server_start(Shell *shell, const PgPaths *paths, const Applied *applied, const char *log,
                     GError **error);

/* After server_start has failed, tells from the file `log` whether the server refused a setting. */
bool server_refused_setting(const char *log, const char *setting);

/* Opens another connection, which the caller closes. */
PGconn *server_connect(const Server *server, GError **error);

typedef enum {
    STOP_KEEPING_DATA,
    STOP_DISCARDING_DATA, /* an immediate stop, with no checkpoint */
} StopMode;

bool server_stop(Server *server, StopMode mode, GError **error);
/* Frees the server's handle. A server that was not stopped ends with its target's boot or data. */
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

/* Tells whether the server has crashed. This takes a moment, so call it only after a failure. */
bool server_has_crashed(Server *server);
/* Adds the errors in the server's log, if there are any, to `error`. Returns false. */
bool server_quote_errors(const Server *server, GError **error);

/* Returns the start of an argv. A command added to it runs with PATH, PGHOST and the rest set. */
GPtrArray *environment_argv(const PgPaths *paths);
/* Returns the start of an argv for `client->shell`, which sets libpq's variables and the CPUs. */
GPtrArray *client_argv(const Client *client);
/* Returns the socket's folder on the target, the one part of the rundir that the server owns. */
char *socket_folder_at(const PgPaths *paths);
/* Returns a path for temporary files of any size, which last until the data is replaced. */
char *path_beside_data(const PgPaths *paths, const char *name);
