/* Reads the server's cumulative statistics, from whichever views it has. */
#pragma once

#include "postgres/connection.h"

#define BUFFERS_SQL "runner/probe/buffers.sql"

/* Where a server keeps its statistics, by its own account. */
typedef struct {
    bool has_collector; /* a process of its own gathers them, and passes them on in a file */
    bool has_stat_io;
    bool has_stat_wal;
    bool has_stat_checkpointer;
    bool has_io_in_stat_wal; /* whether pg_stat_wal counts the log's writes, and not pg_stat_io */
} StatisticsViews;

bool statistics_views_read(PGconn *connection, StatisticsViews *views, GError **error);

/* A counter that the server does not track is NAN. A growth has no checkpoint's state. */
typedef struct {
    double blocks_fetched;
    double blocks_hit;
    double rows_written;
    double wal_bytes;
    double checkpoints;         /* checkpoints begun or skipped; in a growth, all that overlap it */
    double last_checkpoint_lsn; /* the position of the latest finished checkpoint */
    bool is_checkpointing;
    double full_page_images;
} ServerCounters;

/* Waits until the sessions of `application` have ended and handed in their counts. */
bool server_counters_await(PGconn *connection, const StatisticsViews *views,
                           const char *application, GError **error);
/* Reads the counters, after that wait. */
bool server_counters_read(PGconn *connection, const char *application, ServerCounters *counters,
                          GError **error);
/* Runs the same queries at once and for nothing, so that they are fast when it matters. */
bool server_counters_rehearse(PGconn *connection, GError **error);
/* A counter that went back, as when a script drops a table or resets statistics, grows by NAN. */
ServerCounters server_counters_growth(const ServerCounters *before, const ServerCounters *after);
