/*
 * The undo journal: what this process has changed outside its results, and how to undo it.
 *
 * A record is plain data, synced before the change is made, and harmless to undo twice. The
 * journal is locked while its process lives; once it is not, any labrun may replay it.
 */
#pragma once

#include "base/lab.h"

#define JOURNAL_SUFFIX ".jsonl"
/* Does the work of UNDO_CLUSTER, here and on hosts. */
#define UNDO_CLUSTER_SCRIPT "runner/base/undo-cluster.sh"

typedef enum {
    UNDO_FOLDER,  /* remove the folder at `path` */
    UNDO_PROCESS, /* end the process whose id is in the file at `path`, if its command has `mark` */
    UNDO_SERVER,  /* the same, but let it quit first, as it was told to when labrun ended */
    UNDO_CLUSTER, /* end what runs in the data directory at `path`, and remove its shared memory */
} UndoKind;

typedef struct Journal Journal;

Journal *journal_open(GError **error);
bool journal_record(Journal *journal, UndoKind kind, const char *path, const char *mark,
                    GError **error);
/* Undoes every record, last first and past failures, and removes the journal if all went well. */
void journal_close(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_close)

const char *journal_name(const Journal *journal);

/* Replays the journals of processes that died, and returns how many there were. */
unsigned journal_replay_abandoned(void);
/* Replays only the one of that name, and returns how many other abandoned ones it left. */
unsigned journal_replay_named(const char *name);

/* Each undoes one record of its kind now. */
bool undo_process(const char *pid_file, const char *mark, GError **error);
bool undo_server(const char *pid_file, const char *mark, GError **error);
bool undo_cluster(const char *datadir, GError **error);
