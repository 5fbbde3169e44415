#include "postgres/connection.h"

#include <poll.h>

#include "base/asset.h"
#include "base/process.h"
#include "base/wait.h"

#define POLL_MILLISECONDS 100

void connection_ignore_environment(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "PG"))
            g_unsetenv(*name);
}

static bool await_socket(const PGconn *connection, short events, Wait *wait, GError **error)
{
    struct pollfd socket = {.fd = PQsocket(connection), .events = events};
    while (poll(&socket, 1, POLL_MILLISECONDS) <= 0)
        if (!wait_more(wait, "the server's answer", error))
            return false;
    return true;
}

static void report_failure(const PGconn *connection, const char *cause, GError **error)
{
    error_set(error, ERROR_FAILED, "%s", cause);
    error_quote(error, PQerrorMessage(connection));
}

PGconn *connection_open_as(const Login *login, double seconds, GError **error)
{
    g_autoptr(PGconn) connection = PQconnectStartParams(
        ARGV("host", "port", "user", "dbname", "password"),
        ARGV(login->socket_folder, login->port, SERVER_ROLE, login->database, login->password),
        false);

    Wait wait = wait_for(seconds);
    for (PostgresPollingStatusType state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK;
         state = PQconnectPoll(connection)) {
        if (PQstatus(connection) == CONNECTION_BAD) {
            report_failure(connection, "cannot connect to the server", error);
            return NULL;
        }
        if (!await_socket(connection, state == PGRES_POLLING_READING ? POLLIN : POLLOUT, &wait,
                          error))
            return NULL;
    }
    g_debug("%.3f s: connecting", seconds - (wait.deadline - now()));
    return g_steal_pointer(&connection);
}

PGconn *connection_open(const char *socket_folder, double seconds, GError **error)
{
    return connection_open_as(&(Login){socket_folder, SERVER_PORT, SERVER_DATABASE, NULL}, seconds,
                              error);
}

/* `connected` says whether the query was sent. */
static PGresult *await_result(PGconn *connection, bool connected, double seconds, GError **error)
{
    g_autoptr(PGresult) last = NULL;
    Wait wait = wait_for(seconds);
    while (connected) {
        if (PQisBusy(connection)) {
            if (!await_socket(connection, POLLIN, &wait, error))
                return NULL;
            connected = PQconsumeInput(connection);
            continue;
        }
        PGresult *result = PQgetResult(connection);
        if (!result)
            break;
        PQclear(last);
        last = result;
    }

    g_debug("%.3f s: a query", seconds - (wait.deadline - now()));

    const ExecStatusType status = PQresultStatus(last);
    if (!connected || (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK)) {
        report_failure(connection, "a query failed", error);
        return NULL;
    }
    return g_steal_pointer(&last);
}

PGresult *connection_query(PGconn *connection, const char *sql, double seconds, GError **error)
{
    return await_result(connection, PQsendQuery(connection, sql), seconds, error);
}

PGresult *connection_query_asset(PGconn *connection, const char *asset, GError **error)
{
    return connection_query(connection, asset_text(asset), QUERY_SECONDS, error);
}

PGresult *connection_query_with(PGconn *connection, const char *sql, const char *const *values,
                                double seconds, GError **error)
{
    const int count = (int)g_strv_length((char **)values);
    const bool sent = PQsendQueryParams(connection, sql, count, NULL, values, NULL, NULL, 0);
    return await_result(connection, sent, seconds, error);
}
