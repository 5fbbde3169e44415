/*
 * The undo journal: what this process has changed outside its results, and how to undo it.
 *
 * A record is plain data that is synced before the change is made, and is harmless to undo twice. A
 * journal is locked while its process lives. After that, any labrun may replay it.
 */
#pragma once

#include "base/lab.h"

#define JOURNAL_SUFFIX ".jsonl"
/* The script that carries out UNDO_CLUSTER, on the controller and on hosts. */
#define UNDO_CLUSTER_SCRIPT "runner/base/undo-cluster.sh"

typedef enum {
    UNDO_FOLDER,  /* Remove the folder at `path`. */
    UNDO_PROCESS, /* Kill the process in the pid file `path`, if its command contains `mark`. */
    UNDO_SERVER,  /* Do as for UNDO_PROCESS, but first give the server time to quit. */
    UNDO_CLUSTER, /* End what runs in the data directory `path`, and free its shared memory. */
} UndoKind;

typedef struct Journal Journal;

Journal *journal_open(GError **error);
bool journal_record(Journal *journal, UndoKind kind, const char *path, const char *mark,
                    GError **error);
/* Undoes every record, last first, even past failures. Removes the journal if none failed. */
void journal_close(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_close)

const char *journal_name(const Journal *journal);

/* Replays the journals of processes that died, and returns how many there were. */
unsigned journal_replay_abandoned(void);
/* Replays only the named journal, and returns how many other abandoned journals there are. */
unsigned journal_replay_named(const char *name);

/* Each of these functions does at once what a record of its kind would do. */
bool undo_process(const char *pid_file, const char *mark, GError **error);
bool undo_server(const char *pid_file, const char *mark, GError **error);
bool undo_cluster(const char *datadir, GError **error);
