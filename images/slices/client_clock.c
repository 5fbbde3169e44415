/*
 * Preloaded into pgbench under slices, so that its clock stands still while the slicer has it
 * paused. No pause then counts in a latency, in a throughput or towards --time.
 *
 * LABRUN_SLICE_CLOCK names the clock's file. pgbench waits for its first turn before main(), and
 * for the other variants after it, so that nothing around it runs during another variant's turn.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "slice_clock.h"

#define POLL_MICROSECONDS 1000
/* A client whose slicer has died must not wait for ever. */
#define MOST_POLLS 300000

typedef int ClockReader(clockid_t id, struct timespec *time);

static SliceClock *own_clock;
static pid_t own_id;

static int read_real_clock(clockid_t id, struct timespec *time)
{
    static ClockReader *_Atomic reader;
    if (!reader)
        reader = (ClockReader *)dlsym(RTLD_NEXT, "clock_gettime");
    return reader(id, time);
}

/* A pause can come between any two instructions, so the state is read on both sides of the time. */
static int64_t own_time_ns(void)
{
    for (;;) {
        const int64_t state_ns = own_clock->state_ns;
        struct timespec real;
        read_real_clock(CLOCK_MONOTONIC, &real);
        if (state_ns == own_clock->state_ns)
            return slice_clock_time(state_ns, real.tv_sec * NS_PER_SECOND + real.tv_nsec);
    }
}

__attribute__((constructor)) static void await_first_turn(void)
{
    /* A shell script or taskset may stand before pgbench, and passes the library on. */
    const char *path = getenv("LABRUN_SLICE_CLOCK");
    if (!path || strcmp(program_invocation_short_name, "pgbench") != 0)
        return;
    own_clock = slice_clock_open(path);
    if (!own_clock) {
        dprintf(STDERR_FILENO, "fatal: cannot open %s: %s\n", path, strerror(errno));
        _exit(1);
    }
    /* The commands of \shell must not take pgbench's place. */
    unsetenv("LABRUN_SLICE_CLOCK");
    unsetenv("LD_PRELOAD");
    own_clock->client = own_id = getpid();
    for (int polls = 0; own_clock->state_ns <= 0; polls++) {
        if (polls == MOST_POLLS)
            _exit(1);
        usleep(POLL_MICROSECONDS);
    }
}

__attribute__((destructor)) static void await_other_clients(void)
{
    if (!own_clock || getpid() != own_id)
        return;
    own_clock->has_finished = true;
    for (int polls = 0; !own_clock->is_released && polls < MOST_POLLS; polls++)
        usleep(POLL_MICROSECONDS);
}

/* libc's parameter names are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int clock_gettime(clockid_t id, struct timespec *time)
{
    if (!own_clock || id != CLOCK_MONOTONIC)
        return read_real_clock(id, time);
    const int64_t ns = own_time_ns();
    *time = (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    return 0;
}

/* pgbench ends a timed run by an alarm, which the slicer sends when this clock gets there. */
unsigned alarm(unsigned seconds)
{
    if (!own_clock)
        return ((unsigned (*)(unsigned))dlsym(RTLD_NEXT, "alarm"))(seconds);
    own_clock->alarm_ns = seconds ? own_time_ns() + seconds * NS_PER_SECOND : 0;
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
