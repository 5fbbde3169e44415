#include "probe/io_counters.h"

#include <math.h>

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/server_counters.h"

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

static bool add_buffers_read(PGconn *connection, GPtrArray *counters, GError **error)
{
    g_autoptr(PGresult) row = connection_query_asset(connection, BUFFERS_SQL, error);
    if (row)
        pairs_set(counters, PQfname(row, 0), PQgetvalue(row, 0, 0));
    return row != NULL;
}

GPtrArray *io_counters_read(const Server *server, const char *application, GError **error)
{
    g_autoptr(GPtrArray) counters = pairs_new();
    const RemoteCommand read = {.argv = SCRIPT("runner/probe/disk-io.sh", server->paths->datadir)};
    g_autoptr(PGconn) connection = server_connect(server, error);
    StatisticsViews views;
    if (!connection || !statistics_views_read(connection, &views, error) ||
        !server_counters_await(connection, &views, application, error) ||
        !add_buffers_read(connection, counters, error) ||
        !io_counters_add_columns(connection, "runner/probe/temp-files.sql", counters, error) ||
        (views.has_stat_io &&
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
