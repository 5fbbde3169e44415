/* Connections and queries through libpq, with a deadline on every call. */
#pragma once

#include <libpq-fe.h>

#include "base/lab.h"

/* The server listens only on a socket in a private folder, so one port serves every run. */
#define SERVER_PORT "5432"
#define SERVER_ROLE "postgres"
#define SERVER_DATABASE "postgres"

/* A query that only reads the catalog or the statistics gets this long. */
#define QUERY_SECONDS 120

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* Unsets every PG* variable, which libpq would obey. Call this before any thread starts. */
void connection_ignore_environment(void);

typedef struct {
    const char *socket_folder;
    const char *port;
    const char *database;
    const char *password; /* may be NULL */
} Login;

PGconn *connection_open_as(const Login *login, double seconds, GError **error);
/* Connects to the server's own port and database. */
PGconn *connection_open(const char *socket_folder, double seconds, GError **error);
PGresult *connection_query(PGconn *connection, const char *sql, double seconds, GError **error);
/* Runs an embedded SQL file that should answer within QUERY_SECONDS. */
PGresult *connection_query_asset(PGconn *connection, const char *asset, GError **error);
/* Runs one statement. `values`, which ends with NULL, gives its $1, $2 and so on. */
PGresult *connection_query_with(PGconn *connection, const char *sql, const char *const *values,
                                double seconds, GError **error);
