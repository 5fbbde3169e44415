/* Reads how much a server has read and written, by its own account and by the kernel's. */
#pragma once

#include "postgres/server.h"

/*
 * Returns Pairs of a metric's name and its count so far, once the sessions of `application` have
 * handed in theirs. What this server or this kernel does not count is left out.
 */
GPtrArray *io_counters_read(const Server *server, const char *application, GError **error);
/* These two add Pairs: from the columns of a query's one row, and from lines "NAME VALUE". */
bool io_counters_add_columns(PGconn *connection, const char *asset, GPtrArray *counters,
                             GError **error);
bool io_counters_add_output(Shell *shell, const RemoteCommand *command, GPtrArray *counters,
                            GError **error);
/* Returns NAN unless the counter was read both times, and did not go back. */
double io_counter_growth(const GPtrArray *before, const GPtrArray *after, const char *name);
