#include "power/serial_console.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/wait.h"
#include "power/power_backend.h"

#define LOGOUT_SECONDS 3
#define FIRST_PAUSE_SECONDS 1
#define LONGEST_PAUSE_SECONDS 30

struct Console {
    GPtrArray *command;
    char **environment;
    char *log;
    GThread *thread;
    int closing; /* an atomic flag, which the thread reads */
};

static bool is_open(Console *console)
{
    return !g_atomic_int_get(&console->closing);
}

static Process *start_session(const Console *console, Fd input, GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/power/follow-console.sh"), "console",
                    NULL);
    strings_add(argv, "/proc/%d/fd/%d", getpid(), input);
    FOR_EACH (const char, word, console->command)
        strings_add(argv, "%s", word);
    return process_start(&(Command){.argv = argv_of(argv),
                                    .environment = (const char *const *)console->environment,
                                    .log = console->log},
                         error);
}

static void run_session(Console *console)
{
    Fd ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    g_auto(Fd) input = ends[0];
    g_auto(Fd) write_end = ends[1];
    g_autoptr(Process) process = start_session(console, input, NULL);
    if (!process)
        return;
    while (is_open(console) && !process_has_ended(process))
        g_usleep(G_USEC_PER_SEC / 10);

    /* A BMC has one console, and keeps it for a while for a client that did not log out. */
    fd_close(&write_end);
    for (Wait wait = wait_for(LOGOUT_SECONDS); !process_has_ended(process);)
        if (!wait_more_regardless(&wait))
            break;
}

/* Reconnects until closed: sessions drop when a host resets, just when its console matters. */
static void *follow(void *data)
{
    Console *console = data;
    double pause = FIRST_PAUSE_SECONDS;
    while (is_open(console)) {
        const double start = now();
        run_session(console);
        if (now() - start > LONGEST_PAUSE_SECONDS)
            pause = FIRST_PAUSE_SECONDS;
        for (Wait wait = wait_for(pause); is_open(console);)
            if (!wait_more_regardless(&wait))
                break;
        pause = MIN(2 * pause, LONGEST_PAUSE_SECONDS);
    }
    return NULL;
}

static GPtrArray *command_of(const ConsoleSettings *settings, const PowerSettings *power)
{
    if (settings->kind == CONSOLE_IPMI) {
        GPtrArray *command = ipmi_arguments(power);
        strings_add_all(command, "sol", "activate", NULL);
        return command;
    }
    GPtrArray *command = list_new(g_free);
    for (const char *const *word = SHELL_LINE_ARGV(&settings->command); *word; word++)
        strings_add(command, "%s", *word);
    return command;
}

Console *console_open(const ConsoleSettings *settings, const PowerSettings *power, const char *log,
                      GError **error)
{
    g_auto(Fd) writable = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (writable < 0) {
        fail_errno(error, "write", log);
        return NULL;
    }
    char **environment =
        settings->kind == CONSOLE_IPMI ? ipmi_environment(power, error) : g_get_environ();
    if (!environment)
        return NULL;

    Console *console = g_new(Console, 1);
    *console = (Console){
        .command = command_of(settings, power), .environment = environment, .log = g_strdup(log)};
    console->thread = g_thread_new("console", follow, console);
    return console;
}

void console_close(Console *console)
{
    if (!console)
        return;
    g_atomic_int_set(&console->closing, true);
    g_thread_join(console->thread);
    g_ptr_array_unref(console->command);
    g_strfreev(console->environment);
    g_free(console->log);
    g_free(console);
}
