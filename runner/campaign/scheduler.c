#include "campaign/scheduler.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/message.h"
#include "base/wait.h"
#include "store/store.h"

#define LOCK_SECONDS 3600
#define LOOK_EVERY_SECONDS 2.0

static Fd open_lock(const Crew *crew, const char *name, GError **error)
{
    g_autofree char *path = path_join(crew->locks, name);
    const Fd fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        fail_errno(error, "create", path);
    return fd;
}

Fd crew_lock(const Crew *crew, const char *name, GError **error)
{
    Fd fd = open_lock(crew, name, error);
    for (Wait wait = wait_for(LOCK_SECONDS); fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0;)
        if (!wait_more(&wait, "another host's turn at the results", error))
            fd_close(&fd);
    return fd;
}

void hand_clear(Hand *hand)
{
    fd_close(&hand->lock);
    g_clear_pointer(&hand->trials, g_array_unref);
}

/* Unfinished batches, as RoundRange: first what this machine began, last what another did. */
static GArray *batches_for(const Crew *crew, const Plan *plan, const Standing *standing,
                           const char *machine)
{
    const RoundRange whole = plan_rounds(plan);
    const int count = CLAMP(crew->size, count_round_pairs(whole), range_length(whole));
    GArray *batches = g_array_new(false, false, sizeof(RoundRange));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(RoundRange));
    for (int number = 1; number <= count; number++) {
        const RoundRange rounds = shard_rounds((Shard){number, count}, whole);
        const char *begun_on = standing_begun_on(standing, rounds);
        if (streq(begun_on, machine))
            g_array_prepend_val(batches, rounds);
        else if (standing_count_unfinished(standing, rounds) > 0)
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

static bool lock_any(const Crew *crew, const GArray *batches, RoundRange *taken, Fd *lock,
                     GError **error)
{
    for (bool is_first_look = true;; is_first_look = false) {
        FOR_EACH_VALUE (const RoundRange, rounds, batches) {
            g_autofree char *name = g_strdup_printf("round-%d", rounds->first);
            *taken = *rounds;
            *lock = open_lock(crew, name, error);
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

bool deal(const Crew *crew, const Plan *plan, const char *results, const char *machine, Hand *hand,
          GError **error)
{
    /* What a batch lacks is certain only once it is locked, so the results are read again then. */
    for (RoundRange rounds = {0};;) {
        g_autoptr(CampaignRecord) so_far = store_read(results, error);
        if (!so_far)
            return false;
        g_autoptr(Standing) standing = standing_new(plan, results, so_far);
        const unsigned own = hand->lock >= 0 ? standing_count_unfinished(standing, rounds) : 0;
        if (own > 0) {
            const double all = standing_count_unfinished(standing, plan_rounds(plan));
            hand->trials = standing_remaining(standing, rounds, machine);
            hand->trials_beyond = MAX(all / crew->size - own, 0);
            return true;
        }

        fd_close(&hand->lock);
        g_autoptr(GArray) batches = batches_for(crew, plan, standing, machine);
        if (batches->len == 0)
            return true;
        if (!lock_any(crew, batches, &rounds, &hand->lock, error))
            return false;
    }
}
