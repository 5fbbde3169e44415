/*
 * The scheduler says which round a machine runs next, and when the campaign is finished. A fixed
 * design is finished when all its trials are stored. A sequential one runs a pair of rounds at a
 * time, until the stopping rule ends its stage. Any profiled rounds follow, as a fixed design.
 *
 * In a group of hosts, each host has a process and a scheduler of its own, and takes one batch of
 * rounds at a time. The processes share the database, and each locks a file for its batch, so a
 * process that dies frees its batch.
 */
#pragma once

#include "base/file.h"
#include "campaign/campaign_progress.h"
#include "store/store.h"
#include "trial/forecast.h"

typedef struct {
    const char *locks;  /* the folder of the group's lock files */
    const char *inputs; /* the folder with the saved matrix */
    int size;           /* the number of hosts */
} HostGroup;

/* Takes the group's lock of that name, and waits while another host has it. */
Fd host_group_lock(const HostGroup *group, const char *name, GError **error);

/*
 * A larger task of which a campaign is one step, such as a bisection. It is the first field of its
 * own data. Like the stopping rule, it must judge by the stored results alone.
 */
typedef struct Supervisor {
    /* Returns a clause that says why a sequential campaign has told it enough, or NULL. */
    const char *(*has_enough)(const struct Supervisor *supervisor, const CampaignRecord *so_far);
} Supervisor;

typedef struct Scheduler Scheduler;

/* The scheduler borrows its arguments. `group` is NULL for a campaign that runs alone. */
Scheduler *scheduler_new(const Plan *plan, const char *results, Store *store, const char *machine,
                         const HostGroup *group);
/* Lets the supervisor, which may be NULL, stop the campaign before the stopping rule does. */
void scheduler_supervise(Scheduler *scheduler, const Supervisor *supervisor);
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

/*
 * Sets `pending` to the PendingTrials of the next round, which the caller frees, or to NULL when
 * the campaign is finished. The previous round must have been stored. With `whole`, a round that
 * is half done starts afresh. While other hosts have all the unfinished rounds, this waits,
 * because those hosts may yet drop out.
 */
bool scheduler_next_round(Scheduler *scheduler, bool whole, GArray **pending, GError **error);

/* Turns to the profiled rounds. Call it once scheduler_next_round has given no more judged ones. */
void scheduler_begin_profile(Scheduler *scheduler);

/* The next three functions may be called once a round has been handed out. */

/* Returns the number of the campaign's trials, for "trial 3 of 12", or 0 if it is not yet known. */
unsigned scheduler_trial_count(const Scheduler *scheduler);
/*
 * Says where a sequential campaign stands, as in "round 7, +3.1% (-0.4% to +6.7%), at most 52 min
 * left". Returns NULL in a fixed design.
 */
char *scheduler_describe(const Scheduler *scheduler);
/*
 * Estimates the time that this machine will spend on the rounds after the current one. The keys of
 * `skipped` are the names of the variants that no longer run.
 */
double scheduler_later_seconds(const Scheduler *scheduler, const Forecast *forecast,
                               GHashTable *skipped);

/* Counts the judged trials that the results are known to lack. `so_far` may be NULL for none. */
unsigned scheduler_count_unfinished(const Plan *plan, const char *results,
                                    const CampaignRecord *so_far);
/* Counts the profiled trials that they lack. */
unsigned scheduler_count_unprofiled(const Plan *plan, const char *results,
                                    const CampaignRecord *so_far);
bool scheduler_is_finished(const Plan *plan, const char *results, const CampaignRecord *so_far);
