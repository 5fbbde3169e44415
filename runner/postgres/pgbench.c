#include "postgres/pgbench.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

/* Deadlines allow for emulation on a busy machine; a dead target is noticed long before. */
#define SLACK_SECONDS 120.0
#define LOAD_SECONDS_PER_SCALE 60.0
#define SECONDS_PER_CONNECTION 1.0
#define SECONDS_PER_TRANSACTION 1.0

static GPtrArray *command_for(const Site *site)
{
    GPtrArray *argv = list_new(g_free);
    g_ptr_array_add(argv, g_strdup(site->pgbench) ?: path_join(site->bindir, "pgbench"));
    strings_add(argv, "--host=%s", site->rundir);
    strings_add_all(argv, "--port=" SERVER_PORT, "--username=" SERVER_ROLE, NULL);
    return argv;
}

bool pgbench_initialize(const Server *server, int scale, GError **error)
{
    g_autoptr(GPtrArray) argv = command_for(server->site);
    strings_add(argv, "--scale=%d", scale);
    strings_add_all(argv, "--initialize", "--quiet", SERVER_DATABASE, NULL);
    return shell_run(server->shell, "pgbench --initialize", &(RemoteCommand){.argv = argv_of(argv)},
                     SLACK_SECONDS + LOAD_SECONDS_PER_SCALE * scale, error);
}

static void add_run_options(GPtrArray *argv, const PgbenchRun *run)
{
    if (run->workload->builtin) {
        strings_add(argv, "--builtin=%s", run->workload->builtin);
    } else {
        /* Only for its own scripts does pgbench look the scale up. */
        strings_add(argv, "--file=-");
        strings_add(argv, "--scale=%d", run->scale);
    }
    strings_add(argv, "--client=%d", run->clients);
    strings_add(argv, "--jobs=%d", run->threads);
    strings_add(argv, "--protocol=%s", run->workload->protocol);
    strings_add(argv, "--random-seed=%s", format_integer(run->random_seed).text);
    if (run->seconds)
        strings_add(argv, "--time=%d", run->seconds);
    else
        strings_add(argv, "--transactions=%d", run->transactions);
    strings_add_all(argv, "--no-vacuum", SERVER_DATABASE, NULL);
}

static double deadline_seconds(const PgbenchRun *run)
{
    const double work = run->seconds ? 1.25 * run->seconds
                                     : SECONDS_PER_TRANSACTION * run->transactions * run->clients;
    return SLACK_SECONDS + SECONDS_PER_CONNECTION * run->clients + work;
}

bool pgbench_run(const Server *server, const PgbenchRun *run, const char *log, Output *output,
                 GError **error)
{
    g_autoptr(GPtrArray) argv = command_for(server->site);
    add_run_options(argv, run);
    const char *script = run->workload->script;
    g_autoptr(GBytes) input = script ? g_bytes_new_static(script, strlen(script)) : NULL;
    const RemoteCommand command = {.argv = argv_of(argv), .input = input};
    g_autoptr(Process) process = shell_start(server->shell, &command, error);
    if (!process)
        return false;

    const bool finished =
        shell_finish(server->shell, process, "pgbench", deadline_seconds(run), output, error);
    g_autofree char *line = strings_join(argv, " ");
    g_autofree char *text = g_strconcat("$ ", line, "\n", output->err, output->out, NULL);
    return file_write(log, text, finished ? error : NULL) && finished;
}
