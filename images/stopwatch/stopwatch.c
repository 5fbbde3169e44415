/*
 * Becomes a PostgreSQL server, and writes to standard error how long it took to accept connections.
 *
 * usage: stopwatch DATADIR POSTGRES [ARGUMENT...]
 *
 * The postmaster writes "ready" into postmaster.pid at the moment when it begins to admit clients,
 * whatever its settings for the log. A watcher sleeps until that file changes, so it takes no CPU
 * from the start and has no interval of polling.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The watcher looks this often whether the server has given up. */
#define LOOK_EVERY_MS 1000

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static bool is_ready(const char *pid_file, pid_t server)
{
    char text[2 * PATH_MAX + 256] = {0};
    const int file = open(pid_file, O_RDONLY);
    if (file < 0)
        return false;
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    return length > 0 && strtol(text, NULL, 10) == server && strstr(text, "\nready ");
}

/* The server's own process sends the time of its exec through `pipe`. */
static void watch(int changes, int pipe, const char *datadir, pid_t server)
{
    char *pid_file;
    double began;
    if (asprintf(&pid_file, "%s/postmaster.pid", datadir) < 0 ||
        read(pipe, &began, sizeof began) != sizeof began)
        _exit(EXIT_FAILURE);
    while (!is_ready(pid_file, server)) {
        char events[sizeof(struct inotify_event) + NAME_MAX + 1];
        const bool changed = poll(&(struct pollfd){changes, POLLIN, 0}, 1, LOOK_EVERY_MS) > 0;
        if (changed ? read(changes, events, sizeof events) < 0 : kill(server, 0) != 0)
            _exit(EXIT_FAILURE);
    }
    dprintf(STDERR_FILENO, "labrun: ready after %.3f ms\n", now_ms() - began);
    _exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: stopwatch DATADIR POSTGRES [ARGUMENT...]");
    const char *datadir = argv[1];
    const int changes = inotify_init1(IN_CLOEXEC);
    int ends[2];
    if (changes < 0 || inotify_add_watch(changes, datadir, IN_MODIFY) < 0 ||
        pipe2(ends, O_CLOEXEC) != 0)
        err(EXIT_FAILURE, "could not watch %s", datadir);

    /* The watcher is a grandchild, since the postmaster takes every child for one of its own. */
    const pid_t server = getpid();
    const pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        const pid_t watcher = fork();
        if (watcher == 0)
            watch(changes, ends[0], datadir, server);
        _exit(watcher < 0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        errx(EXIT_FAILURE, "could not start the watcher");

    const double began = now_ms();
    if (write(ends[1], &began, sizeof began) == sizeof began)
        execv(argv[2], argv + 2);
    err(EXIT_FAILURE, "could not run %s", argv[2]);
}
