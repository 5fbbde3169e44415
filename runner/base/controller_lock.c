#include "base/controller_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/wait.h"

#define LOCK_FOLDER "/run"
#define GATE_SECONDS 5
#define LONGEST_CAMPAIGN_SECONDS (60 * 86400.0)
/* A waiting campaign checks seldom, so as not to disturb the campaign that is measuring. */
#define CHECK_EVERY_MICROSECONDS (G_USEC_PER_SEC / 2)
#define GATE_PAUSE_MICROSECONDS 20000

/* An fcntl() lock covers a range of bytes, even on a folder, so each byte is a separate lock. */
typedef enum {
    BYTE_MEASURING,
    BYTE_GATE, /* locked during the check, so that two campaigns cannot both start */
} LockByte;

struct ControllerLock {
    Fd fd;
};

bool if_busy_parse(const char *text, IfBusy *if_busy, GError **error)
{
    static const char *const names[] = {
        [IF_BUSY_WAIT] = "wait", [IF_BUSY_REFUSE] = "refuse", [IF_BUSY_SHARE] = "share"};
    for (*if_busy = 0; *if_busy < G_N_ELEMENTS(names); (*if_busy)++)
        if (streq(text, names[*if_busy]))
            return true;
    return fail(error, ERROR_INPUT, "--if-busy %s is not valid" HINT "give wait, refuse or share",
                text);
}

static bool set_lock(const ControllerLock *controller_lock, LockByte byte, short type)
{
    const struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};
    return fcntl(controller_lock->fd, F_SETLK, &lock) == 0;
}

static bool find_other(const ControllerLock *controller_lock, LockByte byte, pid_t *pid)
{
    struct flock probe = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    if (fcntl(controller_lock->fd, F_GETLK, &probe) != 0 || probe.l_type == F_UNLCK)
        return false;
    *pid = probe.l_pid;
    return true;
}

bool controller_has_other_campaign(const ControllerLock *controller_lock)
{
    pid_t pid;
    return find_other(controller_lock, BYTE_MEASURING, &pid);
}

/*
 * A folder takes no write lock, so each process takes a read lock and then looks for another. Two
 * that see each other step back for a random time. A process that keeps the gate past the deadline
 * must be suspended, and is not waited for.
 */
static bool pass_gate(const ControllerLock *controller_lock)
{
    const double deadline = now() + GATE_SECONDS;
    for (pid_t other; set_lock(controller_lock, BYTE_GATE, F_RDLCK);) {
        if (!find_other(controller_lock, BYTE_GATE, &other) || now() > deadline)
            return true;
        set_lock(controller_lock, BYTE_GATE, F_UNLCK);
        g_usleep(g_random_int_range(0, GATE_PAUSE_MICROSECONDS));
    }
    return false;
}

typedef enum {
    ENTRY_MADE,
    ENTRY_BUSY,
    ENTRY_FAILED
} Entry;

static Entry try_to_enter(const ControllerLock *controller_lock, bool shares, pid_t *other,
                          GError **error)
{
    Entry entry = ENTRY_FAILED;
    if (pass_gate(controller_lock)) {
        if (!shares && find_other(controller_lock, BYTE_MEASURING, other))
            entry = ENTRY_BUSY;
        else if (set_lock(controller_lock, BYTE_MEASURING, F_RDLCK))
            entry = ENTRY_MADE;
    }
    if (entry == ENTRY_FAILED)
        fail_errno(error, "lock", LOCK_FOLDER);
    set_lock(controller_lock, BYTE_GATE, F_UNLCK);
    return entry;
}

#define SHARING_HINT "--if-busy share runs both at once, which spoils the timings of both"

ControllerLock *controller_lock_take(IfBusy if_busy, GError **error)
{
    g_autoptr(ControllerLock) controller_lock = g_new(ControllerLock, 1);
    controller_lock->fd = open(LOCK_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (controller_lock->fd < 0) {
        fail_errno(error, "open", LOCK_FOLDER);
        return NULL;
    }

    pid_t other = 0;
    pid_t announced = -1;
    Wait wait = wait_for(LONGEST_CAMPAIGN_SECONDS);
    Entry entry;
    while ((entry = try_to_enter(controller_lock, if_busy == IF_BUSY_SHARE, &other, error)) ==
           ENTRY_BUSY) {
        if (if_busy == IF_BUSY_REFUSE) {
            error_set(error, ERROR_NOT_READY,
                      "another campaign is measuring on this machine (process %d)" HINT
                      "--if-busy wait starts when it ends; " SHARING_HINT,
                      other);
            return NULL;
        }
        if (other != announced)
            say("waiting for another campaign on this machine (process %d)" HINT SHARING_HINT,
                other);
        announced = other;
        g_usleep(CHECK_EVERY_MICROSECONDS);
        if (!wait_more(&wait, "the other campaign", error))
            return NULL;
    }
    return entry == ENTRY_MADE ? g_steal_pointer(&controller_lock) : NULL;
}

void controller_lock_release(ControllerLock *controller_lock)
{
    fd_close(&controller_lock->fd);
    g_free(controller_lock);
}
