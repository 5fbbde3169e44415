#include "base/wait.h"

#include <poll.h>
#include <signal.h>

#include "base/units.h"

#define FIRST_PAUSE_SECONDS 0.001
#define LONGEST_PAUSE_SECONDS 0.04
/* A signal that another thread takes does not end the pause. */
#define PAUSE_SECONDS_WITH_ALARM 0.25

static volatile sig_atomic_t caught_signal;
static volatile sig_atomic_t signal_is_pending;

static void remember_signal(int number)
{
    const bool first = !caught_signal;
    if (first)
        caught_signal = number;
    /* A closing terminal sends SIGHUP more than once, and nobody is there to mean it. */
    if (number != SIGHUP || first)
        signal_is_pending = true;
}

void interrupt_catch_signals(void)
{
    const struct sigaction remember = {.sa_handler = remember_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &remember, NULL);
    sigaction(SIGTERM, &remember, NULL);

    /* Under nohup, a closed terminal must not end the campaign. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &remember, NULL);
    /* Nor may a reader of our messages that has gone away strand a VM. */
    signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal(void)
{
    return caught_signal;
}

bool interrupt_check(GError **error)
{
    return !signal_is_pending || fail(error, ERROR_INTERRUPTED, "interrupted");
}

void interrupt_acknowledge(void)
{
    signal_is_pending = false;
}

double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

Wait wait_for(double seconds)
{
    return (Wait){seconds, now() + seconds, FIRST_PAUSE_SECONDS, -1};
}

bool wait_more_regardless(Wait *wait)
{
    if (now() > wait->deadline)
        return false;
    poll(&(struct pollfd){.fd = wait->alarm_fd, .events = POLLIN}, 1,
         (int)(wait->pause_seconds * 1000));
    wait->pause_seconds = wait->alarm_fd < 0
                              ? MIN(wait->pause_seconds * 1.25, LONGEST_PAUSE_SECONDS)
                              : PAUSE_SECONDS_WITH_ALARM;
    return true;
}

bool wait_more(Wait *wait, const char *what, GError **error)
{
    if (!interrupt_check(error))
        return false;
    if (wait_more_regardless(wait))
        return true;
    return fail(error, ERROR_FAILED, GAVE_UP "%s after %s", what,
                format_duration(wait->limit_seconds).text);
}
