#include "base/workers.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/wait.h"

#define PAUSE_MICROSECONDS 100000

static void detach_from_parent(pid_t parent)
{
    /* In the parent's group a worker would get Ctrl-C twice, which would cut its clean-up short. */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent || !freopen("/dev/null", "r", stdin))
        _exit(WORK_FAILED);

    /* Without a new seed, all workers would draw the same UUIDs. */
    GRand *fresh = g_rand_new();
    g_random_set_seed(g_rand_int(fresh));
    g_rand_free(fresh);
}

static WorkOutcome do_work(const char *name, unsigned index, Work *work, const void *context)
{
    message_set_log_prefix(g_strdup_printf("[%s] ", name));
    g_autoptr(GError) error = NULL;
    const bool done = work(index, context, &error);
    progress_clear();
    if (done)
        return WORK_DONE;
    if (!error_is(error, ERROR_INTERRUPTED))
        say("%s", error->message);
    return error_is(error, ERROR_INPUT) ? WORK_REFUSED : WORK_FAILED;
}

/* Sets the id of each worker that has ended to 0, and tells whether all have ended. */
static bool reap(pid_t *pids, GArray *outcomes)
{
    bool all_ended = true;
    for (unsigned i = 0; i < outcomes->len; i++) {
        int status;
        if (pids[i] > 0 && waitpid(pids[i], &status, WNOHANG) == pids[i]) {
            pids[i] = 0;
            if (WIFEXITED(status) && WEXITSTATUS(status) < WORK_FAILED)
                g_array_index(outcomes, WorkOutcome, i) = WEXITSTATUS(status);
        }
        all_ended = all_ended && pids[i] <= 0;
    }
    return all_ended;
}

static void pass_on_signal(const pid_t *pids, unsigned count)
{
    if (interrupt_check(NULL))
        return;
    interrupt_acknowledge();
    for (unsigned i = 0; i < count; i++)
        if (pids[i] > 0)
            kill(pids[i], SIGTERM);
}

GArray *workers_run(const GPtrArray *names, Work *work, const void *context)
{
    GArray *outcomes = g_array_new(false, false, sizeof(WorkOutcome));
    g_autofree pid_t *pids = g_new0(pid_t, names->len);
    const pid_t parent = getpid();
    progress_clear();
    fflush(NULL);
    for (unsigned i = 0; i < names->len; i++) {
        g_array_append_vals(outcomes, &(WorkOutcome){WORK_FAILED}, 1);
        pids[i] = fork();
        if (pids[i] < 0)
            say("cannot start a process for %s: %s", (char *)names->pdata[i], g_strerror(errno));
        if (pids[i] == 0) {
            detach_from_parent(parent);
            /* A worker must not return, or it would clean up what belongs to the parent. */
            _exit(do_work(names->pdata[i], i, work, context));
        }
    }
    /* This wait needs no deadline, because each of the workers' own waits has one. */
    for (; !reap(pids, outcomes); g_usleep(PAUSE_MICROSECONDS))
        pass_on_signal(pids, names->len);
    return outcomes;
}
