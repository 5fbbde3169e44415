/* Runs the real slicer on a server that is always busy. */
#include "suite.h"

#include <glib/gstdio.h>
#include <sched.h>
#include <sys/wait.h>

#include "../../images/slices/slice_clock.h"
#include "base/carried.h"
#include "base/file.h"
#include "base/process.h"

#define TURNS 20

/* Exits with 1 if it ever runs while the clock stands, once its first turn has begun. */
static void serve_busily(SliceClock *clock)
{
    while (clock->state_ns <= 0)
        g_usleep(100);
    bool ran_for_free = false;
    int64_t last_ns = 0;
    for (int turns = 0; turns < TURNS;) {
        const int64_t state_ns = clock->state_ns;
        ran_for_free |= state_ns <= 0;
        turns += state_ns > 0 && state_ns != last_ns;
        last_ns = state_ns;
    }
    clock->has_finished = true;
    _exit(ran_for_free);
}

/* On one CPU, a process that was sent SIGSTOP runs no further instruction. */
static void pin_to(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    g_assert_no_errno(sched_setaffinity(0, sizeof cpus, &cpus));
}

TEST(slices, let_no_server_work_while_its_clock_stands)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *program = path_join(folder, "slicer");
    g_autofree char *clock_path = path_join(folder, "clock");
    g_autofree char *id_path = path_join(folder, "postmaster.pid");
    g_autoptr(GBytes) bytes = carried_bytes(CARRIED_SLICER, controller_platform());
    g_assert_true(g_file_set_contents_full(program, g_bytes_get_data(bytes, NULL),
                                           (gssize)g_bytes_get_size(bytes), 0, 0700, NULL));
    SliceClock *clock = slice_clock_open(clock_path);
    g_assert_nonnull(clock);
    const int cpu = sched_getcpu();

    const pid_t client = fork();
    g_assert_no_errno(client);
    if (client == 0) {
        while (!clock->is_released)
            g_usleep(1000);
        _exit(0);
    }
    clock->client = client;
    const pid_t server = fork();
    g_assert_no_errno(server);
    if (server == 0) {
        pin_to(cpu);
        serve_busily(clock);
    }
    g_autofree char *id = g_strdup_printf("%d\n", server);
    g_assert_true(file_write(id_path, id, NULL));
    const pid_t slicer = fork();
    g_assert_no_errno(slicer);
    if (slicer == 0) {
        pin_to(cpu);
        close(STDOUT_FILENO);
        execl(program, program, "10", clock_path, folder, NULL);
        _exit(1);
    }

    const pid_t children[] = {slicer, server, client};
    for (size_t i = 0; i < G_N_ELEMENTS(children); i++) {
        int status;
        g_assert_cmpint(waitpid(children[i], &status, 0), ==, children[i]);
        g_assert_cmpint(status, ==, 0);
    }
    munmap(clock, sizeof *clock);
    for (const char *const *path = ARGV(program, clock_path, id_path, folder); *path; path++)
        g_assert_no_errno(g_remove(*path));
}
