/* Waiting. Every wait has a deadline and ends early when labrun is interrupted. */
#pragma once

#include "base/lab.h"

/* From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that callers can clean up. */
void interrupt_catch_signals(void);
/* The signal that interrupted labrun, or 0. */
int interrupt_signal(void);
/* False, with ERROR_INTERRUPTED, once a signal has arrived. */
bool interrupt_check(GError **error);

/* For a clean-up that must wait: from now on, only another signal ends a wait. */
void interrupt_acknowledge(void);

/*
 * For work that has nothing to clean up: until interrupt_catch_signals(), a signal ends labrun at
 * once, as does one that has already come. `last_words`, unless NULL, go to stderr as they are.
 */
void interrupt_exit_at_once(const char *last_words);

/* Seconds on a clock that never goes back. */
double now(void);

typedef struct {
    double limit_seconds;
    double deadline;
    double pause_seconds;
    int alarm_fd; /* -1, or a descriptor that ends a pause by turning readable */
} Wait;

Wait wait_for(double seconds);

/*
 * Pauses before the caller's next look, a little longer each time. Past the deadline it fails
 * with "gave up on WHAT after ...":
 *
 *     for (Wait wait = wait_for(60); !is_ready();)
 *         if (!wait_more(&wait, "the server's start", error))
 *             return false;
 */
bool wait_more(Wait *wait, const char *what, GError **error);
/* The same for clean-up, which a signal must not cut short. False past the deadline. */
bool wait_more_regardless(Wait *wait);
