#include "probe/io_counters.h"

#include <math.h>

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/server_counters.h"

#define STAT_IO_VERSION 160000

bool io_counters_add_columns(PGconn *connection, const char *asset, GPtrArray *counters,
                             GError **error)
{
    g_autoptr(PGresult) row = connection_query_asset(connection, asset, error);
    for (int column = 0; PQntuples(row) > 0 && column < PQnfields(row); column++)
        pairs_set(counters, PQfname(row, column), PQgetvalue(row, 0, column));
    return row != NULL;
}

bool io_counters_add_output(Shell *shell, const RemoteCommand *command, GPtrArray *counters,
                            GError **error)
{
    g_autofree char *text =
        shell_read(shell, "reading the server's I/O", command, QUERY_SECONDS, error);
    g_auto(GStrv) words = g_strsplit_set(text ?: "", " \n", -1);
    for (char **word = words; word[0] && word[1]; word += 2)
        pairs_set(counters, word[0], word[1]);
    return text != NULL;
}

GPtrArray *io_counters_read(const Server *server, const char *application, GError **error)
{
    g_autoptr(GPtrArray) counters = pairs_new();
    const RemoteCommand read = {.argv = SCRIPT("runner/probe/disk-io.sh", server->paths->datadir)};
    g_autoptr(PGconn) connection = server_connect(server, error);
    if (!connection || !server_counters_await(connection, application, error) ||
        !io_counters_add_columns(connection, "runner/probe/query-io.sql", counters, error) ||
        (PQserverVersion(connection) >= STAT_IO_VERSION &&
         !io_counters_add_columns(connection, "runner/probe/stat-io.sql", counters, error)) ||
        !io_counters_add_output(server->shell, &read, counters, error))
        return NULL;
    return g_steal_pointer(&counters);
}

double io_counter_growth(const GPtrArray *before, const GPtrArray *after, const char *name)
{
    double first, second;
    const bool were_read = parse_number(pairs_get(before, name) ?: "", &first) &&
                           parse_number(pairs_get(after, name) ?: "", &second);
    return were_read && second >= first ? second - first : NAN;
}
