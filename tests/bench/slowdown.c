/*
 * Preloaded into a server, to lower its throughput by SLOWDOWN_PCT percent.
 *
 * A backend and its client that share one CPU take turns, so their throughput is the inverse of the
 * CPU time that the two spend on a transaction. The backend reads both CPU clocks, and spins until
 * its spinning is that share of their sum. The size therefore holds at any speed, and neither a
 * pause nor a neighbour counts in it. At 0 percent, the clocks are read just as often.
 */
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REPLIES_PER_READING 64

static double share;

__attribute__((constructor)) static void read_share(void)
{
    share = strtod(getenv("SLOWDOWN_PCT") ?: "0", NULL) / 100;
}

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    if (clock_gettime(clock, &time) != 0)
        abort();
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static clockid_t clock_of_client(int socket)
{
    struct ucred client;
    socklen_t size = sizeof client;
    clockid_t clock;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &client, &size) != 0 ||
        clock_getcpuclockid(client.pid, &clock) != 0)
        abort();
    return clock;
}

static void spin(int socket)
{
    static double began;
    static double spun;
    static clockid_t client_clock;
    if (began == 0)
        client_clock = clock_of_client(socket);
    const double client = seconds_on(client_clock);
    const double own = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    if (began == 0)
        began = client + own;

    const double worked = client + own - began - spun;
    const double owed = worked * share / (1 - share) - spun;
    double now = own;
    while (now - own < owed)
        now = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    spun += now - own;
}

/* libc's parameter names are reserved. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t send(int socket, const void *bytes, size_t size, int flags)
{
    static unsigned replies;
    if (++replies % REPLIES_PER_READING == 0)
        spin(socket);
    return syscall(SYS_sendto, socket, bytes, size, flags, NULL, 0);
}
