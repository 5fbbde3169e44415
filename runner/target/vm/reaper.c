#include "target/vm/reaper.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"

#define PAUSE_MICROSECONDS 5000

struct Reaper {
    char *pid_file;
    GThread *thread;
    atomic_bool adopting;
    atomic_bool done;
};

/* Only QEMUs are reaped here: any other child is waited for by the code that started it. */
static bool is_qemu_daemon(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", pid);
    g_autofree char *name = file_read_tail(path);
    return g_str_has_prefix(name, "qemu") && getsid(pid) != getsid(0);
}

static void reap_ended_daemons(void)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0 ||
            !is_qemu_daemon(ended.si_pid))
            return;
        waitpid(ended.si_pid, NULL, 0);
    }
}

static void await_end(const char *pid_file)
{
    g_autofree char *text = g_strstrip(file_read_tail(pid_file));
    int64_t pid;
    if (!parse_integer(text, &pid) || pid <= 1)
        return;
    while (waitpid((pid_t)pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static void *watch(void *data)
{
    Reaper *reaper = data;
    for (; reaper->adopting; g_usleep(PAUSE_MICROSECONDS))
        reap_ended_daemons();
    reap_ended_daemons();
    if (reaper->pid_file)
        await_end(reaper->pid_file);
    reaper->done = true;
    return NULL;
}

Reaper *reaper_new(const char *pid_file)
{
    Reaper *reaper = g_new0(Reaper, 1);
    reaper->pid_file = g_strdup(pid_file);
    reaper->adopting = true;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    reaper->thread = g_thread_new("reaper", watch, reaper);
    return reaper;
}

void reaper_stop_adopting(Reaper *reaper)
{
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    reaper->adopting = false;
}

bool reaper_is_done(const Reaper *reaper)
{
    return reaper->done;
}

void reaper_free(Reaper *reaper)
{
    g_thread_join(reaper->thread);
    g_free(reaper->pid_file);
    g_free(reaper);
}
