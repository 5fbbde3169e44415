/* libpq, with a deadline on every call. */
#pragma once

#include <libpq-fe.h>

#include "base/lab.h"

/* The server listens only on a socket in a private folder, so one port serves every run. */
#define SERVER_PORT "5432"
#define SERVER_ROLE "postgres"
#define SERVER_DATABASE "postgres"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* Unsets PGOPTIONS, PGHOSTADDR and their like, which libpq would obey. Call before any thread. */
void connection_ignore_environment(void);

PGconn *connection_open(const char *socket_folder, double seconds, GError **error);
PGresult *connection_query(PGconn *connection, const char *sql, double seconds, GError **error);
/* One statement, with `values`, up to a NULL, for its $1, $2 and so on. */
PGresult *connection_query_with(PGconn *connection, const char *sql, const char *const *values,
                                double seconds, GError **error);
