/* The server's cumulative statistics, read alike from PostgreSQL 12 to 18. */
#pragma once

#include "postgres/connection.h"

/* NAN for what the server does not track. */
typedef struct {
    double blocks_fetched;
    double blocks_hit;
    double rows_written;
    double wal_bytes;
    double checkpoints;         /* those begun or skipped; in a growth, those that ran meanwhile */
    double last_checkpoint_lsn; /* of the latest that has ended; not in a growth */
    bool is_checkpointing;      /* likewise */
} ServerCounters;

/* Waits until the sessions of a pgbench that has ended have handed in their counts. */
bool server_counters_read(PGconn *connection, ServerCounters *counters, GError **error);
/* NAN for a counter that went back, as when a script drops a table or resets the statistics. */
ServerCounters server_counters_growth(const ServerCounters *before, const ServerCounters *after);
