/*
 * Lets variants that share a kernel work in turns. Outside its turn, a variant's client and all its
 * server's processes are stopped, and so are any pooler and the client's clock.
 *
 * usage: slicer MILLISECONDS CLOCK DATADIR [CLOCK DATADIR]...
 *
 * For each finished client, this prints its CLOCK and the seconds for which it ran. However it
 * ends, short of SIGKILL, it leaves no process stopped.
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>

#include "slice_clock.h"

#define NS_PER_MS (NS_PER_SECOND / 1000)
#define LONGEST_START_NS (30 * NS_PER_SECOND)
/* A turn is watched this often, since its client may set an alarm or finish. */
#define LONGEST_SLEEP_NS (100 * NS_PER_MS)
/* A client that hangs must not make the finished ones look hung too. */
#define LONGEST_HOLD_NS (10 * NS_PER_SECOND)
#define MOST_VARIANTS 64
#define MOST_SERVER_PROCESSES 65536

typedef struct {
    const char *clock_path;
    SliceClock *clock;
    pid_t postmaster;
    pid_t pooler; /* 0 if there is none */
    int stopped_count;
    pid_t *stopped; /* the server's processes that are stopped */
    int64_t ran_ns;
    int64_t finished_at_ns; /* the real time at which its client was found finished, or 0 */
} Variant;

static Variant variants[MOST_VARIANTS];
static int variant_count;
static volatile sig_atomic_t is_interrupted;

static int64_t real_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void sleep_for(int64_t ns)
{
    nanosleep(&(struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND}, NULL);
}

/* Returns 0 at the end of the file. */
static pid_t read_process_id(FILE *file, int separator)
{
    static char *word;
    static size_t size;
    return getdelim(&word, &size, separator, file) > 0 ? (pid_t)strtol(word, NULL, 10) : 0;
}

/* The server's user writes the file, so it must not be able to name another user's process. */
static pid_t find_process(const char *datadir, const char *pid_file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", datadir, pid_file);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const pid_t id = read_process_id(file, '\n');
    fclose(file);
    snprintf(path, sizeof path, "/proc/%d", id);
    struct stat process, folder;
    const bool is_owners =
        stat(path, &process) == 0 && stat(datadir, &folder) == 0 && process.st_uid == folder.st_uid;
    return is_owners ? id : 0;
}

static void stop_server_process(Variant *variant, pid_t id)
{
    if (variant->stopped_count < MOST_SERVER_PROCESSES && kill(id, SIGSTOP) == 0)
        variant->stopped[variant->stopped_count++] = id;
}

/* The postmaster is stopped first, so that it neither starts nor reaps a child meanwhile. */
static void stop_server(Variant *variant)
{
    if (variant->postmaster == 0)
        return;
    stop_server_process(variant, variant->postmaster);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", variant->postmaster,
             variant->postmaster);
    FILE *children = fopen(path, "re");
    if (!children) {
        if (kill(variant->postmaster, 0) == 0)
            err(1, "cannot list the server's processes in %s", path);
        variant->postmaster = 0;
        return;
    }
    for (pid_t id; (id = read_process_id(children, ' ')) > 0;)
        stop_server_process(variant, id);
    fclose(children);
}

static void signal_client(Variant *variant, int number)
{
    SliceClock *clock = variant->clock;
    if (clock->client > 0 && kill(clock->client, number) != 0) {
        clock->client = 0;
        clock->has_finished = true;
    }
}

/*
 * The clock runs whenever any of the variant's processes can. A busy backend may take the slicer's
 * CPU for milliseconds between two of these steps, and that work must not be free.
 */
static void pause_variant(Variant *variant)
{
    stop_server(variant);
    if (variant->pooler)
        stop_server_process(variant, variant->pooler);
    signal_client(variant, SIGSTOP);
    variant->ran_ns = slice_clock_time(variant->clock->state_ns, real_ns());
    variant->clock->state_ns = -variant->ran_ns;
}

/* The backends are the newest processes, so the load runs again before the idle ones are woken. */
static void resume_variant(Variant *variant)
{
    if (variant->clock->state_ns <= 0)
        variant->clock->state_ns = real_ns() - variant->ran_ns;
    signal_client(variant, SIGCONT);
    while (variant->stopped_count > 0)
        kill(variant->stopped[--variant->stopped_count], SIGCONT);
}

static void release(Variant *variant)
{
    if (variant->clock->is_released)
        return;
    resume_variant(variant);
    variant->clock->is_released = true;
    dprintf(STDOUT_FILENO, "%s %.6f\n", variant->clock_path,
            (double)variant->ran_ns / NS_PER_SECOND);
}

static void release_all(void)
{
    for (int i = 0; i < variant_count; i++)
        release(&variants[i]);
}

static void run_turn(Variant *variant, int64_t slice_ns)
{
    SliceClock *clock = variant->clock;
    const int64_t end_ns = variant->ran_ns + slice_ns;
    resume_variant(variant);
    while (!is_interrupted && !clock->has_finished) {
        const int64_t time_ns = slice_clock_time(clock->state_ns, real_ns());
        const int64_t alarm_ns = clock->alarm_ns;
        if (alarm_ns && alarm_ns <= time_ns) {
            clock->alarm_ns = 0;
            signal_client(variant, SIGALRM);
        } else if (time_ns < end_ns) {
            const int64_t wake_ns = alarm_ns ? MIN(alarm_ns, end_ns) : end_ns;
            sleep_for(MIN(wake_ns - time_ns, LONGEST_SLEEP_NS));
        } else {
            break;
        }
    }
    pause_variant(variant);
}

/* A client that never comes is left out, and is reported as not having run. */
static void await_clients(void)
{
    const int64_t deadline_ns = real_ns() + LONGEST_START_NS;
    for (int i = 0; i < variant_count; i++) {
        while (!variants[i].clock->client && !is_interrupted && real_ns() < deadline_ns)
            sleep_for(NS_PER_MS);
        if (!variants[i].clock->client)
            release(&variants[i]);
    }
}

/* Returns false if every client has finished. */
static bool run_cycle(int64_t slice_ns)
{
    bool any_ran = false;
    for (Variant *variant = variants; variant < variants + variant_count; variant++) {
        if (variant->clock->is_released)
            continue;
        if (!variant->clock->has_finished) {
            run_turn(variant, slice_ns);
            any_ran = true;
        } else if (!variant->finished_at_ns) {
            variant->finished_at_ns = real_ns();
        } else if (real_ns() - variant->finished_at_ns > LONGEST_HOLD_NS) {
            release(variant);
        }
    }
    return any_ran;
}

static void note_interruption(int number __attribute__((unused)))
{
    is_interrupted = true;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = note_interruption}, NULL);
}

static void add_variant(const char *clock_path, const char *datadir)
{
    const Variant variant = {.clock_path = clock_path,
                             .clock = slice_clock_open(clock_path),
                             .postmaster = find_process(datadir, "postmaster.pid"),
                             .pooler = find_process(datadir, "pgbouncer.pid"),
                             .stopped = calloc(MOST_SERVER_PROCESSES, sizeof(pid_t))};
    if (!variant.clock || !variant.stopped)
        err(1, "cannot open the clock %s", clock_path);
    variants[variant_count++] = variant;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc % 2 != 0 || argc > 2 + 2 * MOST_VARIANTS)
        errx(2, "usage: slicer MILLISECONDS CLOCK DATADIR [CLOCK DATADIR]...");
    const int64_t slice_ns = strtol(argv[1], NULL, 10) * NS_PER_MS;
    catch_signals();
    atexit(release_all);
    for (int i = 2; i < argc; i += 2)
        add_variant(argv[i], argv[i + 1]);

    await_clients();
    for (int i = 0; i < variant_count; i++)
        if (!variants[i].clock->is_released)
            pause_variant(&variants[i]);
    while (!is_interrupted && run_cycle(slice_ns))
        continue;
    return is_interrupted;
}
