#include "campaign/scheduler.h"

#include "base/message.h"
#include "base/wait.h"

#define LOCK_SECONDS 3600
#define POLL_SECONDS 2.0

struct Scheduler {
    const Plan *plan;
    const char *results;
    Store *store;
    const char *machine;
    const HostGroup *group;

    GArray *batch;        /* PendingTrial: the unfinished trials of the rounds that were taken */
    unsigned given_out;   /* how many of the batch's trials have been handed out */
    Fd batch_lock;        /* -1 unless the batch was taken from a group */
    double trials_beyond; /* this host's likely share of the trials in other batches */
};

static Fd open_lock(const HostGroup *group, const char *name, GError **error)
{
    g_autofree char *path = path_join(group->locks, name);
    return file_open_for_lock(path, 0600, error);
}

Fd host_group_lock(const HostGroup *group, const char *name, GError **error)
{
    Fd fd = open_lock(group, name, error);
    if (fd >= 0 && !file_lock(fd, "another host's lock on the results", LOCK_SECONDS, error))
        fd_close(&fd);
    return fd;
}

Scheduler *scheduler_new(const Plan *plan, const char *results, Store *store, const char *machine,
                         const HostGroup *group)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){.plan = plan,
                             .results = results,
                             .store = store,
                             .machine = machine,
                             .group = group,
                             .batch_lock = -1};
    return scheduler;
}

static void release_batch(Scheduler *scheduler)
{
    fd_close(&scheduler->batch_lock);
    g_clear_pointer(&scheduler->batch, g_array_unref);
    scheduler->given_out = 0;
}

void scheduler_free(Scheduler *scheduler)
{
    release_batch(scheduler);
    g_free(scheduler);
}

/*
 * Lists the unfinished batches, as RoundRange, in the order in which this host should try them. A
 * batch that it began comes first. One that another host began comes last, since taking it over
 * discards a half-done round.
 */
static GArray *list_unfinished_batches(const Scheduler *scheduler, const CampaignProgress *state)
{
    const RoundRange whole = plan_rounds(scheduler->plan);
    const int count = CLAMP(scheduler->group->size, count_round_pairs(whole), range_length(whole));
    GArray *batches = g_array_new(false, false, sizeof(RoundRange));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(RoundRange));
    for (int number = 1; number <= count; number++) {
        const RoundRange rounds = shard_rounds((Shard){number, count}, whole);
        const char *begun_on = campaign_progress_begun_on(state, rounds);
        if (streq(begun_on, scheduler->machine))
            g_array_prepend_val(batches, rounds);
        else if (campaign_progress_count_unfinished(state, rounds) > 0)
            g_array_append_val(begun_on ? others : batches, rounds);
    }
    return g_array_append_vals(batches, others->data, others->len);
}

static bool pause_between_polls(GError **error)
{
    for (Wait pause = wait_for(POLL_SECONDS); wait_more_regardless(&pause);)
        if (!interrupt_check(error))
            return false;
    return true;
}

static bool lock_any_batch(Scheduler *scheduler, const GArray *batches, RoundRange *locked,
                           GError **error)
{
    Fd *lock = &scheduler->batch_lock;
    for (bool is_first_poll = true;; is_first_poll = false) {
        FOR_EACH_VALUE (const RoundRange, rounds, batches) {
            g_autofree char *name = g_strdup_printf("round-%d", rounds->first);
            *locked = *rounds;
            *lock = open_lock(scheduler->group, name, error);
            if (*lock < 0 || file_try_lock(*lock, FILE_LOCK_EXCLUSIVE))
                return *lock >= 0;
            fd_close(lock);
        }
        if (is_first_poll)
            say("standing by while the other hosts finish");
        if (!pause_between_polls(error))
            return false;
    }
}

/* Leaves the scheduler without a batch if the group has finished every round. */
static bool take_batch_from_group(Scheduler *scheduler, bool whole, GError **error)
{
    const Plan *plan = scheduler->plan;
    release_batch(scheduler);
    /* What a batch lacks is certain only once it is locked, so the results are read again then. */
    for (RoundRange rounds = {0};;) {
        g_autoptr(CampaignRecord) so_far = store_read(scheduler->results, error);
        if (!so_far)
            return false;
        g_autoptr(CampaignProgress) state = campaign_progress_new(plan, scheduler->results, so_far);
        const unsigned own =
            scheduler->batch_lock >= 0 ? campaign_progress_count_unfinished(state, rounds) : 0;
        if (own > 0) {
            const double all = campaign_progress_count_unfinished(state, plan_rounds(plan));
            scheduler->batch = campaign_progress_pending(state, rounds, scheduler->machine, whole);
            scheduler->trials_beyond = MAX(all / scheduler->group->size - own, 0);
            return true;
        }

        fd_close(&scheduler->batch_lock);
        g_autoptr(GArray) batches = list_unfinished_batches(scheduler, state);
        if (batches->len == 0)
            return true;
        if (!lock_any_batch(scheduler, batches, &rounds, error))
            return false;
    }
}

static bool take_all_rounds(Scheduler *scheduler, bool whole, GError **error)
{
    g_autoptr(CampaignRecord) so_far = store_read(scheduler->results, error);
    if (!so_far)
        return false;
    g_autoptr(CampaignProgress) state =
        campaign_progress_new(scheduler->plan, scheduler->results, so_far);
    scheduler->batch =
        campaign_progress_pending(state, plan_rounds(scheduler->plan), scheduler->machine, whole);
    return true;
}

static bool batch_has_more(const Scheduler *scheduler)
{
    return scheduler->batch && scheduler->given_out < scheduler->batch->len;
}

static GArray *hand_out_round(Scheduler *scheduler)
{
    const PendingTrial *first =
        &g_array_index(scheduler->batch, PendingTrial, scheduler->given_out);
    GArray *round = g_array_new(false, false, sizeof(PendingTrial));
    for (const PendingTrial *trial = first;
         batch_has_more(scheduler) && trial->scheduled.round == first->scheduled.round;
         trial++, scheduler->given_out++)
        g_array_append_vals(round, trial, 1);
    return round;
}

bool scheduler_next_round(Scheduler *scheduler, bool whole, GArray **pending, GError **error)
{
    if (scheduler->group && !batch_has_more(scheduler) &&
        !take_batch_from_group(scheduler, whole, error))
        return false;
    if (!scheduler->group && !scheduler->batch && !take_all_rounds(scheduler, whole, error))
        return false;
    *pending = batch_has_more(scheduler) ? hand_out_round(scheduler) : NULL;
    return true;
}

unsigned scheduler_trial_count(const Scheduler *scheduler)
{
    return scheduler->plan->schedule->len;
}

double scheduler_later_seconds(const Scheduler *scheduler, const Forecast *forecast,
                               GHashTable *skipped)
{
    const Variant *baseline = scheduler->plan->variants->pdata[0];
    double seconds = scheduler->trials_beyond * forecast_seconds(forecast, baseline->name, NULL);
    for (unsigned i = scheduler->given_out; i < scheduler->batch->len; i++) {
        const char *name = g_array_index(scheduler->batch, PendingTrial, i).scheduled.variant->name;
        if (!g_hash_table_contains(skipped, name))
            seconds += forecast_seconds(forecast, name, NULL);
    }
    return seconds;
}

unsigned scheduler_count_unfinished(const Plan *plan, const char *results,
                                    const CampaignRecord *so_far)
{
    g_autoptr(CampaignProgress) state = campaign_progress_new(plan, results, so_far);
    return campaign_progress_count_unfinished(state, plan_rounds(plan));
}
