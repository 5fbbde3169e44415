#include "target/reaper.h"

#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/units.h"

#define PAUSE_MICROSECONDS 2000

struct Reaper {
    char *pid_file;
    GThread *thread;
    atomic_bool adopting;
    atomic_bool reaped;
};

/* Blocks while the process runs. False if it is not our child, or not yet. */
static bool try_to_reap(const char *pid_file)
{
    g_autofree char *text = g_strstrip(file_read_tail(pid_file));
    int64_t pid;
    return parse_integer(text, &pid) && pid > 1 && waitpid((pid_t)pid, NULL, 0) == pid;
}

static void *watch(void *data)
{
    Reaper *reaper = data;
    for (bool last_look = false; !last_look && !reaper->reaped; g_usleep(PAUSE_MICROSECONDS)) {
        last_look = !reaper->adopting;
        reaper->reaped = try_to_reap(reaper->pid_file);
    }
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

bool reaper_has_reaped(const Reaper *reaper)
{
    return reaper->reaped;
}

void reaper_free(Reaper *reaper)
{
    g_thread_join(reaper->thread);
    g_free(reaper->pid_file);
    g_free(reaper);
}
