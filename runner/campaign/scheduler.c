#include "campaign/scheduler.h"

#include <math.h>

#include "base/message.h"
#include "base/wait.h"
#include "campaign/stopping_rule.h"

#define LOCK_SECONDS 3600
#define POLL_SECONDS 2.0

struct Scheduler {
    const Plan *plan;
    const char *results;
    Store *store;
    const char *machine;
    const HostGroup *group;
    const Supervisor *supervisor;
    bool is_profiling; /* whether the rounds below are profiled ones */

    /* The results as they stood when they were last read. */
    const CampaignRecord *so_far;
    CampaignProgress *state;
    RoundRange known; /* the rounds of the plan, or those of the stage that a host may have taken */

    RoundRange batch;     /* the rounds that this machine has taken */
    int round;            /* the last of them that was handed out */
    Fd batch_lock;        /* -1 unless the batch was taken from a group */
    double trials_beyond; /* this host's likely share of the trials in other batches */

    Decision decision;    /* the latest look at a sequential campaign */
    double looked_at;     /* the time of that look, by now() */
    unsigned trials_seen; /* the number of trials that it saw */
};

typedef enum {
    TURN_TAKEN, /* the scheduler has a batch */
    TURN_FINISHED,
    TURN_AGAIN, /* the results have changed meanwhile */
    TURN_WAIT,  /* other hosts have all the rounds that there are to run */
    TURN_FAILED,
} Turn;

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

void scheduler_supervise(Scheduler *scheduler, const Supervisor *supervisor)
{
    scheduler->supervisor = supervisor;
}

void scheduler_begin_profile(Scheduler *scheduler)
{
    scheduler->is_profiling = true;
    scheduler->batch = (RoundRange){0};
    scheduler->round = 0;
}

void scheduler_free(Scheduler *scheduler)
{
    fd_close(&scheduler->batch_lock);
    g_clear_pointer(&scheduler->state, campaign_progress_free);
    decision_clear(&scheduler->decision);
    g_free(scheduler);
}

static int count_hosts(const Scheduler *scheduler)
{
    return scheduler->group ? scheduler->group->size : 1;
}

static int last_begun_round(const CampaignRecord *campaign, const StageRecord *stage)
{
    int last = stage->first_round - 1;
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        last = MAX(last, trial->round);
    return last;
}

static bool read_results(Scheduler *scheduler, GError **error)
{
    scheduler->so_far = store_follow(scheduler->store, error);
    if (!scheduler->so_far)
        return false;
    const StageRecord *stage = campaign_open_stage(scheduler->so_far);
    if (scheduler->is_profiling) {
        scheduler->known = campaign_profile_rounds(scheduler->so_far);
    } else if (stage) {
        /* Each host may have taken a pair of rounds of which it has stored nothing yet. */
        const int last = scheduler->so_far->rounds + 2 * count_hosts(scheduler);
        scheduler->known = (RoundRange){stage->first_round, stage->last_round ?: last};
    } else {
        scheduler->known = plan_rounds(scheduler->plan);
    }
    g_clear_pointer(&scheduler->state, campaign_progress_free);
    scheduler->state =
        campaign_progress_new(scheduler->plan, scheduler->known.last, scheduler->is_profiling,
                              scheduler->results, scheduler->so_far);
    return true;
}

/* An odd round stays with the next, which reverses it and so cancels the machine's drift. */
static GArray *split_into_pairs(RoundRange rounds)
{
    GArray *pairs = g_array_new(false, false, sizeof(RoundRange));
    for (int first = rounds.first; first <= rounds.last; first += 1 + first % 2) {
        const RoundRange pair = {first, MIN(first + first % 2, rounds.last)};
        g_array_append_val(pairs, pair);
    }
    return pairs;
}

static GArray *split_among_hosts(const Scheduler *scheduler)
{
    const RoundRange whole = scheduler->known;
    const int count = scheduler->group ? CLAMP(scheduler->group->size, count_round_pairs(whole),
                                               range_length(whole))
                                       : 1;
    GArray *batches = g_array_new(false, false, sizeof(RoundRange));
    for (int number = 1; number <= count; number++) {
        const RoundRange rounds = shard_rounds((Shard){number, count}, whole);
        g_array_append_val(batches, rounds);
    }
    return batches;
}

/*
 * Lists the unfinished ones among `all`, up to `last_round`, in the order in which this host should
 * try them. A batch that it began comes first. In a fixed design, one that another host began
 * comes last, since taking it over discards a half-done round.
 */
static GArray *list_unfinished(const Scheduler *scheduler, const GArray *all, int last_round)
{
    const bool is_fixed = scheduler->is_profiling || scheduler->so_far->design == DESIGN_FIXED;
    GArray *batches = g_array_new(false, false, sizeof(RoundRange));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(RoundRange));
    FOR_EACH_VALUE (const RoundRange, rounds, all) {
        const char *begun_on = campaign_progress_begun_on(scheduler->state, *rounds);
        if (streq(begun_on, scheduler->machine))
            g_array_prepend_vals(batches, rounds, 1);
        else if (rounds->first <= last_round &&
                 campaign_progress_count_unfinished(scheduler->state, *rounds) > 0)
            g_array_append_vals(begun_on && is_fixed ? others : batches, rounds, 1);
    }
    return g_array_append_vals(batches, others->data, others->len);
}

/* Returns TURN_WAIT if another host has the batch. */
static Turn try_lock(const Scheduler *scheduler, RoundRange batch, Fd *lock, GError **error)
{
    if (!scheduler->group)
        return TURN_TAKEN;
    g_autofree char *name =
        g_strdup_printf("%sround-%d", scheduler->is_profiling ? "profiled-" : "", batch.first);
    *lock = open_lock(scheduler->group, name, error);
    if (*lock < 0)
        return TURN_FAILED;
    if (file_try_lock(*lock, FILE_LOCK_EXCLUSIVE))
        return TURN_TAKEN;
    fd_close(lock);
    return TURN_WAIT;
}

static Turn begin_batch(Scheduler *scheduler, RoundRange batch, GError **error)
{
    /* What a batch lacks is certain only once it is locked, so the results are read again. */
    if (scheduler->group && !read_results(scheduler, error))
        return TURN_FAILED;
    const double own = campaign_progress_count_unfinished(scheduler->state, batch);
    const double all = campaign_progress_count_unfinished(scheduler->state, scheduler->known);
    scheduler->batch = batch;
    scheduler->round = batch.first - 1;
    scheduler->trials_beyond = MAX(all / count_hosts(scheduler) - own, 0);
    return TURN_TAKEN;
}

static Turn take_any(Scheduler *scheduler, const GArray *batches, GError **error)
{
    FOR_EACH_VALUE (const RoundRange, batch, batches) {
        const Turn turn = try_lock(scheduler, *batch, &scheduler->batch_lock, error);
        if (turn != TURN_WAIT)
            return turn == TURN_TAKEN ? begin_batch(scheduler, *batch, error) : turn;
    }
    return TURN_WAIT;
}

static Turn take_fixed_rounds(Scheduler *scheduler, GError **error)
{
    g_autoptr(GArray) all = split_among_hosts(scheduler);
    g_autoptr(GArray) batches = list_unfinished(scheduler, all, scheduler->known.last);
    return batches->len == 0 ? TURN_FINISHED : take_any(scheduler, batches, error);
}

static int count_finished_rounds(const Scheduler *scheduler)
{
    int count = scheduler->known.first - 1;
    for (int round = scheduler->known.first; round <= scheduler->known.last; round++)
        count +=
            campaign_progress_count_unfinished(scheduler->state, (RoundRange){round, round}) == 0;
    return count;
}

/* Returns a clause such as ", at most 52 min left", or "" if the stage has no budget. */
static ShortText time_left(const Scheduler *scheduler)
{
    const double seconds = scheduler->decision.seconds_left - (now() - scheduler->looked_at);
    ShortText words = {""};
    if (seconds < 1)
        g_strlcpy(words.text, ", the budget is spent", sizeof words.text);
    else if (isfinite(seconds))
        g_snprintf(words.text, sizeof words.text, ", at most %s left",
                   format_duration(seconds).text);
    return words;
}

static void look_again(Scheduler *scheduler, const StageRecord *stage)
{
    if (scheduler->looked_at > 0 && scheduler->trials_seen == scheduler->so_far->trials->len)
        return;
    decision_clear(&scheduler->decision);
    scheduler->decision = stopping_rule_apply(scheduler->so_far, stage);
    const Supervisor *supervisor = scheduler->supervisor;
    const char *why = supervisor ? supervisor->has_enough(supervisor, scheduler->so_far) : NULL;
    if (why) {
        scheduler->decision.stops = true;
        scheduler->decision.reason = STOPPED_VERDICT;
        scheduler->decision.why = why;
    }
    scheduler->looked_at = now();
    scheduler->trials_seen = scheduler->so_far->trials->len;
}

static void announce_look(const Scheduler *scheduler, int rounds)
{
    const Decision *decision = &scheduler->decision;
    const bool goes_on = !decision->stops && rounds < scheduler->known.last;
    if (decision->figure)
        say("after %s: %s %s%s", format_count(rounds, "round").text, decision->comparison,
            decision->figure, goes_on ? time_left(scheduler).text : "");
}

/* A stage ends only when no host has a batch, so the last look has seen all that the report sees.
 */
static Turn end_stage(Scheduler *scheduler, const StageRecord *stage, const GArray *pairs,
                      GError **error)
{
    FOR_EACH_VALUE (const RoundRange, pair, pairs) {
        g_auto(Fd) lock = -1;
        const Turn turn = try_lock(scheduler, *pair, &lock, error);
        if (turn != TURN_TAKEN)
            return turn;
    }
    if (!store_follow(scheduler->store, error))
        return TURN_FAILED;
    if (scheduler->so_far->trials->len > scheduler->trials_seen)
        return TURN_AGAIN;

    const int rounds = last_begun_round(scheduler->so_far, stage);
    const bool ran_all = rounds == stage->last_round;
    const StopRecord stop = {rounds, ran_all ? STOPPED_NONE : scheduler->decision.reason};
    if (!store_add_stop(scheduler->store, &stop, error))
        return TURN_FAILED;
    if (!ran_all)
        say("stopping after %s: %s", format_count(rounds, "round").text, scheduler->decision.why);
    return TURN_FINISHED;
}

/* The rounds that have begun are finished whatever the look says, so that none is left out. */
static Turn take_pair(Scheduler *scheduler, const StageRecord *stage, bool has_run_batch,
                      GError **error)
{
    look_again(scheduler, stage);
    if (has_run_batch)
        announce_look(scheduler, count_finished_rounds(scheduler));
    const int last_round = scheduler->decision.stops ? last_begun_round(scheduler->so_far, stage)
                                                     : scheduler->known.last;
    g_autoptr(GArray) pairs = split_into_pairs(scheduler->known);
    g_autoptr(GArray) batches = list_unfinished(scheduler, pairs, last_round);
    return batches->len == 0 ? end_stage(scheduler, stage, pairs, error)
                             : take_any(scheduler, batches, error);
}

static Turn take_turn(Scheduler *scheduler, bool has_run_batch, GError **error)
{
    /* Hosts take turns, so that none begins a batch while another ends the campaign. */
    g_auto(Fd) lock = scheduler->group ? host_group_lock(scheduler->group, "turn", error) : -1;
    if ((scheduler->group && lock < 0) || !read_results(scheduler, error))
        return TURN_FAILED;
    if (scheduler->is_profiling && range_length(scheduler->known) == 0)
        return TURN_FINISHED;
    if (scheduler->is_profiling || scheduler->so_far->design == DESIGN_FIXED)
        return take_fixed_rounds(scheduler, error);
    const StageRecord *stage = campaign_open_stage(scheduler->so_far);
    return stage ? take_pair(scheduler, stage, has_run_batch, error) : TURN_FINISHED;
}

static bool pause_between_polls(GError **error)
{
    for (Wait pause = wait_for(POLL_SECONDS); wait_more_regardless(&pause);)
        if (!interrupt_check(error))
            return false;
    return true;
}

/* Returns TURN_TAKEN, TURN_FINISHED or TURN_FAILED. */
static Turn take_batch(Scheduler *scheduler, GError **error)
{
    fd_close(&scheduler->batch_lock);
    bool has_waited = false;
    for (bool has_run_batch = scheduler->round > 0;; has_run_batch = false) {
        const Turn turn = take_turn(scheduler, has_run_batch, error);
        if (turn == TURN_AGAIN)
            continue;
        if (turn != TURN_WAIT)
            return turn;
        if (!has_waited)
            say("standing by while the other hosts finish");
        has_waited = true;
        if (!pause_between_polls(error))
            return TURN_FAILED;
    }
}

bool scheduler_next_round(Scheduler *scheduler, bool whole, GArray **pending, GError **error)
{
    for (*pending = NULL; !*pending;) {
        const Turn turn =
            scheduler->round < scheduler->batch.last ? TURN_TAKEN : take_batch(scheduler, error);
        if (turn != TURN_TAKEN)
            return turn == TURN_FINISHED;
        const int round = ++scheduler->round;
        *pending = campaign_progress_pending(scheduler->state, (RoundRange){round, round},
                                             scheduler->machine, whole);
        if ((*pending)->len == 0)
            g_clear_pointer(pending, g_array_unref);
    }
    return true;
}

unsigned scheduler_trial_count(const Scheduler *scheduler)
{
    if (scheduler->is_profiling)
        return scheduler->known.last * scheduler->plan->variants->len;
    const StageRecord *stage = campaign_open_stage(scheduler->so_far);
    return (stage ? stage->last_round : scheduler->so_far->rounds) * scheduler->plan->variants->len;
}

char *scheduler_describe(const Scheduler *scheduler)
{
    const StageRecord *stage = campaign_open_stage(scheduler->so_far);
    if (!stage)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "round %d", scheduler->round);
    if (stage->last_round)
        g_string_append_printf(text, " of %d", stage->last_round);
    if (scheduler->decision.figure)
        g_string_append_printf(text, ", %s", scheduler->decision.figure);
    return g_string_free(g_string_append(text, time_left(scheduler).text), false);
}

double scheduler_later_seconds(const Scheduler *scheduler, const Forecast *forecast,
                               GHashTable *skipped)
{
    const Variant *baseline = scheduler->plan->variants->pdata[0];
    const unsigned unprofiled =
        scheduler->is_profiling
            ? 0
            : scheduler_count_unprofiled(scheduler->plan, scheduler->results, scheduler->so_far);
    double seconds = (scheduler->trials_beyond + (double)unprofiled / count_hosts(scheduler)) *
                     forecast_seconds(forecast, baseline->name, NULL);
    const RoundRange rest = {scheduler->round + 1, scheduler->batch.last};
    g_autoptr(GArray) later =
        campaign_progress_pending(scheduler->state, rest, scheduler->machine, false);
    FOR_EACH_VALUE (const PendingTrial, trial, later) {
        const char *name = trial->scheduled.variant->name;
        if (!g_hash_table_contains(skipped, name))
            seconds += forecast_seconds(forecast, name, NULL);
    }
    return seconds;
}

unsigned scheduler_count_unfinished(const Plan *plan, const char *results,
                                    const CampaignRecord *so_far)
{
    const bool is_sequential = so_far && so_far->design == DESIGN_SEQUENTIAL;
    const RoundRange rounds = is_sequential ? campaign_rounds(so_far) : plan_rounds(plan);
    g_autoptr(CampaignProgress) state =
        campaign_progress_new(plan, rounds.last, false, results, so_far);
    return campaign_progress_count_unfinished(state, rounds);
}

unsigned scheduler_count_unprofiled(const Plan *plan, const char *results,
                                    const CampaignRecord *so_far)
{
    const RoundRange rounds = campaign_profile_rounds(so_far);
    g_autoptr(CampaignProgress) state =
        campaign_progress_new(plan, rounds.last, true, results, so_far);
    return campaign_progress_count_unfinished(state, rounds);
}

bool scheduler_is_finished(const Plan *plan, const char *results, const CampaignRecord *so_far)
{
    if (so_far && scheduler_count_unprofiled(plan, results, so_far) > 0)
        return false;
    if (so_far && so_far->design == DESIGN_SEQUENTIAL)
        return !campaign_open_stage(so_far);
    return scheduler_count_unfinished(plan, results, so_far) == 0;
}
