#include "base/presence.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/wait.h"

#define LOCK_NAME "labrun-campaigns.lock"
#define GATE_SECONDS 5
#define LONGEST_CAMPAIGN_SECONDS (60 * 86400.0)
/* Seldom, since the other campaign is measuring. */
#define LOOK_EVERY_MICROSECONDS (G_USEC_PER_SEC / 2)

struct Presence {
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

static Fd open_lock(GError **error)
{
    g_autofree char *path =
        path_join(access("/run/lock", W_OK) == 0 ? "/run/lock" : "/tmp", LOCK_NAME);
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    /* In a sticky folder, O_CREAT is refused for another user's file. */
    Fd fd = open(path, flags | O_CREAT | O_EXCL, 0644);
    if (fd >= 0)
        fchmod(fd, 0644);
    else if (errno == EEXIST)
        fd = open(path, flags);
    if (fd < 0)
        fail_errno(error, "open", path);
    return fd;
}

static bool find_other(const Presence *presence, pid_t *pid)
{
    struct flock probe = {.l_type = F_WRLCK};
    if (fcntl(presence->fd, F_GETLK, &probe) != 0 || probe.l_type == F_UNLCK)
        return false;
    *pid = probe.l_pid;
    return true;
}

bool presence_has_company(const Presence *presence)
{
    pid_t pid;
    return find_other(presence, &pid);
}

/* The flock is a gate, so that two which look at once do not both find the machine free. */
static bool try_to_enter(const Presence *presence, bool shares, pid_t *other)
{
    for (Wait wait = wait_for(GATE_SECONDS); flock(presence->fd, LOCK_EX | LOCK_NB) != 0;)
        if (!wait_more_regardless(&wait))
            break;
    const bool may_enter = shares || !find_other(presence, other);
    if (may_enter)
        fcntl(presence->fd, F_SETLK, &(struct flock){.l_type = F_RDLCK});
    flock(presence->fd, LOCK_UN);
    return may_enter;
}

#define SHARING_HINT "--if-busy share runs both at once, which spoils the timings of both"

Presence *presence_enter(IfBusy if_busy, GError **error)
{
    g_autoptr(Presence) presence = g_new(Presence, 1);
    presence->fd = open_lock(error);
    if (presence->fd < 0)
        return NULL;

    pid_t other = 0;
    pid_t announced = -1;
    Wait wait = wait_for(LONGEST_CAMPAIGN_SECONDS);
    while (!try_to_enter(presence, if_busy == IF_BUSY_SHARE, &other)) {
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
        g_usleep(LOOK_EVERY_MICROSECONDS);
        if (!wait_more(&wait, "the other campaign", error))
            return NULL;
    }
    return g_steal_pointer(&presence);
}

void presence_leave(Presence *presence)
{
    fd_close(&presence->fd);
    g_free(presence);
}
