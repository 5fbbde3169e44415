/* Waiting. Every wait has a deadline and ends early when labrun is interrupted. */
#pragma once

#include "base/lab.h"

/* From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that callers can clean up. */
void interrupt_catch_signals(void);
/* Returns the signal that interrupted labrun, or 0. */
int interrupt_signal(void);
/* Fails with ERROR_INTERRUPTED once a signal has arrived. */
bool interrupt_check(GError **error);

/* Lets a clean-up wait in spite of an interruption: only another signal will end its waits. */
void interrupt_acknowledge(void);

/*
 * Makes a signal end labrun at once, for work that has nothing to clean up. A signal that has
 * already arrived counts too. `message`, unless it is NULL, is then written to stderr as it is.
 * interrupt_catch_signals() ends this mode.
 */
void interrupt_exit_at_once(const char *message);

/* Returns the seconds on a clock that never goes back. */
double now(void);

typedef struct {
    double limit_seconds;
    double deadline;
    double pause_seconds;
    int alarm_fd; /* -1, or a descriptor that ends a pause by turning readable */
} Wait;

Wait wait_for(double seconds);

/*
 * Pauses before the caller checks again, a little longer each time. Past the deadline it fails
 * with "gave up on WHAT after ...":
 *
 *     for (Wait wait = wait_for(60); !is_ready();)
 *         if (!wait_more(&wait, "the server's start", error))
 *             return false;
 */
bool wait_more(Wait *wait, const char *what, GError **error);
/* Pauses like wait_more(), but ignores signals, for clean-up. Returns false past the deadline. */
bool wait_more_regardless(Wait *wait);
