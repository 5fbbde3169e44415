/*
 * The clock of one client under slices. It is a small file that the slicer and the client both map,
 * and it runs only while that client has its turn. A file of zeros is a clock that has not started.
 */
#pragma once

#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define NS_PER_SECOND INT64_C(1000000000)

typedef struct {
    /*
     * While the clock runs, this is how far it is behind the real one, and above 0. While it is
     * paused, this is its time, negated. One word holds both so that a reader needs no lock.
     */
    _Atomic int64_t state_ns;
    _Atomic int64_t alarm_ns; /* the time at which the client wants SIGALRM, or 0 */
    _Atomic pid_t client;     /* 0 until the client is ready for its first turn */
    _Atomic bool has_finished;
    _Atomic bool is_released; /* the slicer will never pause this client again */
} SliceClock;

static inline int64_t slice_clock_time(int64_t state_ns, int64_t real_ns)
{
    return state_ns > 0 ? real_ns - state_ns : -state_ns;
}

/* Whichever side comes first creates the file. Returns NULL on failure, with errno set. */
static inline SliceClock *slice_clock_open(const char *path)
{
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return NULL;
    void *clock = ftruncate(fd, sizeof(SliceClock)) == 0
                      ? mmap(NULL, sizeof(SliceClock), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                      : MAP_FAILED;
    close(fd);
    return clock == MAP_FAILED ? NULL : clock;
}
