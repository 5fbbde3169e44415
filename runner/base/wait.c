#include "base/wait.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/units.h"

#define FIRST_PAUSE_SECONDS 0.001
#define LONGEST_PAUSE_SECONDS 0.04
/* A wait outlasts what it waits for by a twentieth at most. */
#define PAUSE_GROWTH 1.05
/* A signal that another thread takes does not end the pause. */
#define PAUSE_SECONDS_WITH_ALARM 0.25

static volatile sig_atomic_t caught_signal;
static volatile sig_atomic_t signal_is_pending;

static void remember_signal(int number)
{
    const bool first = !caught_signal;
    if (first)
        caught_signal = number;
    /*
     * A closing terminal sends SIGHUP more than once, and the repeats must not cut clean-up short.
     */
    if (number != SIGHUP || first)
        signal_is_pending = true;
}

static void handle_signals(void (*handler)(int number))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    /* Under nohup, a closed terminal must not end the campaign. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void interrupt_catch_signals(void)
{
    handle_signals(remember_signal);
    /* labrun must survive a closed pipe on its output, or it would leave a VM running. */
    signal(SIGPIPE, SIG_IGN);
}

static const char *volatile exit_message;

static void exit_on_signal(int number)
{
    G_GNUC_UNUSED const ssize_t written = write(STDERR_FILENO, exit_message, strlen(exit_message));
    _exit(128 + number);
}

void interrupt_exit_at_once(const char *message)
{
    exit_message = g_intern_string(message ?: "");
    handle_signals(exit_on_signal);
    if (caught_signal)
        exit_on_signal(caught_signal);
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
                              ? MIN(wait->pause_seconds * PAUSE_GROWTH, LONGEST_PAUSE_SECONDS)
                              : PAUSE_SECONDS_WITH_ALARM;
    return true;
}

bool wait_more(Wait *wait, const char *what, GError **error)
{
    if (!interrupt_check(error))
        return false;
    if (wait_more_regardless(wait))
        return true;
    return fail(error, ERROR_TIMED_OUT, "gave up on %s after %s", what,
                format_duration(wait->limit_seconds).text);
}
