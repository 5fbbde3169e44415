#include "campaign/scheduler.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/message.h"
#include "base/wait.h"
#include "store/store.h"

#define LOCK_SECONDS 3600
#define LOOK_EVERY_SECONDS 2.0

static Fd open_lock(const HostGroup *group, const char *name, GError **error)
{
    g_autofree char *path = path_join(group->locks, name);
    const Fd fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        fail_errno(error, "create", path);
    return fd;
}

Fd host_group_lock(const HostGroup *group, const char *name, GError **error)
{
    Fd fd = open_lock(group, name, error);
    for (Wait wait = wait_for(LOCK_SECONDS); fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0;)
        if (!wait_more(&wait, "another host's turn at the results", error))
            fd_close(&fd);
    return fd;
}

void batch_clear(Batch *batch)
{
    fd_close(&batch->lock);
    g_clear_pointer(&batch->trials, g_array_unref);
}

/* Unfinished batches, as RoundRange: first what this machine began, last what another did. */
static GArray *batches_for(const HostGroup *group, const Plan *plan,
                           const CampaignProgress *campaign_progress, const char *machine)
{
    const RoundRange whole = plan_rounds(plan);
    const int count = CLAMP(group->size, count_round_pairs(whole), range_length(whole));
    GArray *batches = g_array_new(false, false, sizeof(RoundRange));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(RoundRange));
    for (int number = 1; number <= count; number++) {
        const RoundRange rounds = shard_rounds((Shard){number, count}, whole);
        const char *begun_on = campaign_progress_begun_on(campaign_progress, rounds);
        if (streq(begun_on, machine))
            g_array_prepend_val(batches, rounds);
        else if (campaign_progress_count_unfinished(campaign_progress, rounds) > 0)
            g_array_append_val(begun_on ? others : batches, rounds);
    }
    return g_array_append_vals(batches, others->data, others->len);
}

static bool pause_between_looks(GError **error)
{
    for (Wait pause = wait_for(LOOK_EVERY_SECONDS); wait_more_regardless(&pause);)
        if (!interrupt_check(error))
            return false;
    return true;
}

static bool lock_any(const HostGroup *group, const GArray *batches, RoundRange *taken, Fd *lock,
                     GError **error)
{
    for (bool is_first_look = true;; is_first_look = false) {
        FOR_EACH_VALUE (const RoundRange, rounds, batches) {
            g_autofree char *name = g_strdup_printf("round-%d", rounds->first);
            *taken = *rounds;
            *lock = open_lock(group, name, error);
            if (*lock < 0 || flock(*lock, LOCK_EX | LOCK_NB) == 0)
                return *lock >= 0;
            fd_close(lock);
        }
        if (is_first_look)
            say("standing by while the other hosts finish");
        if (!pause_between_looks(error))
            return false;
    }
}

bool scheduler_take_batch(const HostGroup *group, const Plan *plan, const char *results,
                          const char *machine, Batch *batch, GError **error)
{
    /* What a batch lacks is certain only once it is locked, so the results are read again then. */
    for (RoundRange rounds = {0};;) {
        g_autoptr(CampaignRecord) so_far = store_read(results, error);
        if (!so_far)
            return false;
        g_autoptr(CampaignProgress) campaign_progress =
            campaign_progress_new(plan, results, so_far);
        const unsigned own =
            batch->lock >= 0 ? campaign_progress_count_unfinished(campaign_progress, rounds) : 0;
        if (own > 0) {
            const double all =
                campaign_progress_count_unfinished(campaign_progress, plan_rounds(plan));
            batch->trials = campaign_progress_pending(campaign_progress, rounds, machine);
            batch->trials_beyond = MAX(all / group->size - own, 0);
            return true;
        }

        fd_close(&batch->lock);
        g_autoptr(GArray) batches = batches_for(group, plan, campaign_progress, machine);
        if (batches->len == 0)
            return true;
        if (!lock_any(group, batches, &rounds, &batch->lock, error))
            return false;
    }
}
