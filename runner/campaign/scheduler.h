/*
 * Hands out the rounds of one campaign to the processes of a crew, each with a host of its own.
 * They share its database, and a file lock for each batch of rounds, which ends with its holder.
 */
#pragma once

#include "base/file.h"
#include "results/campaign_progress.h"

typedef struct {
    const char *locks;  /* a folder */
    const char *inputs; /* the folder with the saved matrix */
    int size;
} HostGroup;

/* Takes a lock of the crew's, waiting for it. */
Fd host_group_lock(const HostGroup *group, const char *name, GError **error);

typedef struct {
    Fd lock;
    GArray *trials;       /* Remaining; NULL once the whole campaign is finished */
    double trials_beyond; /* this host's likely share of the others */
} Batch;

void batch_clear(Batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

/* Waits while others hold all the rounds that are unfinished, since they may yet drop them. */
bool scheduler_take_batch(const HostGroup *group, const Plan *plan, const char *results,
                          const char *machine, Batch *batch, GError **error);
