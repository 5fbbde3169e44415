#include "postgres/server.h"

#include "base/asset.h"
#include "base/carried.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"

#define COMMAND_SECONDS 120
#define INITDB_SECONDS 600
/* A larger segment takes longer to start, and more dirty buffers take longer to stop. */
#define START_SECONDS 300
#define START_SECONDS_PER_GB 10
#define CHECKPOINT_SECONDS 3600
#define CHECKPOINT_SECONDS_PER_GB 100
/* A server's clients learn of a crash a moment before the postmaster has ended. */
#define CRASH_SECONDS 1
#define START_FAILURE_LINES 6
#define READY_MESSAGE "ready to accept connections"
#define RECOVERY_MESSAGE "automatic recovery in progress"
#define CONNECT_EVERY_SECONDS 3.0
/* A failed start's cause may be a LOG line before the FATAL one, and a long hint may follow. */
#define START_FAILURE_MARKS                                                                        \
    ARGV("FATAL:", "PANIC:", "DETAIL:", "HINT:", "invalid", "unrecognized", "could not", "signal")

char *socket_folder_at(const PgPaths *paths)
{
    return path_join(paths->rundir, "socket");
}

GPtrArray *environment_argv(const PgPaths *paths)
{
    g_autofree char *sockets = socket_folder_at(paths);
    GPtrArray *argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/postgres/in-environment.sh"), "sh",
                    paths->bindir, paths->datadir, sockets, SERVER_PORT, SERVER_ROLE,
                    SERVER_DATABASE, NULL);
    return argv;
}

GPtrArray *client_argv(const Client *client)
{
    GPtrArray *argv = list_new(g_free);
    strings_add_all(argv, "env", "PGUSER=" SERVER_ROLE, "PGDATABASE=" SERVER_DATABASE, NULL);
    strings_add(argv, "PGHOST=%s", client->host);
    strings_add(argv, "PGPORT=%s", client->port);
    if (client->password_file)
        strings_add(argv, "PGPASSFILE=%s", client->password_file);
    if (client->paths->client_cpus)
        strings_add_all(argv, "taskset", "--cpu-list", client->paths->client_cpus, NULL);
    else if (strchr(client->paths->pgbench ?: client->paths->bindir, '='))
        strings_add_all(argv, END_OF_VARIABLES, NULL);
    return argv;
}

char *path_beside_data(const PgPaths *paths, const char *name)
{
    g_autofree char *parent = g_path_get_dirname(paths->datadir);
    return path_join(parent, name);
}

bool cluster_create(Shell *shell, const PgPaths *paths, const GPtrArray *options, GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/postgres/initdb.sh"), "sh", paths->user,
                    paths->bindir, paths->datadir, NULL);
    FOR_EACH (const char, option, options)
        strings_add(argv, "%s", option);
    g_autoptr(Process) process = shell_start(shell, &(RemoteCommand){.argv = argv_of(argv)}, error);
    g_auto(Output) output = {0};
    if (!process || !shell_finish(shell, process, "initdb", INITDB_SECONDS, &output, error))
        return false;
    if (output_check(&output, "initdb", error))
        return true;
    if (!output_reports_full_disk(output.err))
        error_reclassify(error, ERROR_INITDB_FAILED);
    return false;
}

static Process *launch(const Server *server, const Applied *applied, GError **error)
{
    const PgPaths *paths = server->paths;
    g_autofree char *sockets = socket_folder_at(paths);
    g_autoptr(GPtrArray) argv = list_new(g_free);
    if (applied->launcher)
        FOR_EACH (const char, word, applied->launcher)
            strings_add(argv, "%s", word);
    strings_add_all(argv, "sh", "-c", asset_text("runner/postgres/serve.sh"), "sh", paths->user,
                    paths->rundir, paths->server_cpus ?: "",
                    format_integer(applied->sysv_page_shift).text, applied->sysv_lock ? "1" : "0",
                    numa_name(applied->numa).text, segment_pages_name(applied->segment_pages),
                    format_integer(applied->layout).text, NULL);
    if (applied->stopwatch)
        strings_add_all(argv, applied->stopwatch, paths->datadir, NULL);
    strings_add(argv, "%s/postgres", paths->bindir);
    strings_add_all(argv, "-D", paths->datadir, "-k", sockets, "-p", SERVER_PORT,
                    "--restart_after_crash=off", NULL);
    /* A package's sample file may send the log elsewhere, where a crash would go unseen. */
    strings_add_all(argv, "--logging_collector=off", "--log_destination=stderr", NULL);
    strings_add(argv, "--listen_addresses=%s", paths->server_address ?: "");
    /* As arguments, settings outrank every file and need none of postgresql.conf's quoting. */
    FOR_EACH (const Pair, setting, applied->postgres)
        strings_add(argv, "--%s=%s", setting->name, setting->value);

    g_autoptr(GBytes) library = applied_preloads(applied)
                                    ? carried_bytes(CARRIED_PRELOAD_LIBRARY, applied->platform)
                                    : NULL;
    const RemoteCommand command = {
        .argv = argv_of(argv), .input = library, .log = server->log, .abridged = true};
    return shell_start(server->shell, &command, error);
}

bool server_quote_errors(const Server *server, GError **error)
{
    const char *const *marks = ARGV("FATAL:", "PANIC:", "ERROR:", "terminated by signal");
    g_autofree char *log = file_read_tail(server->log);
    if (!text_holds_any(log, marks))
        return false;
    g_autofree char *lines = relevant_lines(log, marks, 4);
    return error_quote(error, lines);
}

bool server_has_crashed(Server *server)
{
    for (Wait wait = wait_for(CRASH_SECONDS); !process_has_ended(server->process);)
        if (!wait_more_regardless(&wait))
            break;
    g_autofree char *log = file_read_tail(server->log);
    return (process_has_ended(server->process) && !server->was_asked_to_stop) ||
           text_holds_any(log, ARGV("PANIC:", "was terminated by signal"));
}

PGconn *server_connect(const Server *server, GError **error)
{
    PGconn *connection = connection_open(server->socket_folder, COMMAND_SECONDS, error);
    if (connection)
        g_array_append_vals(server->own_sessions, &(int){PQbackendPID(connection)}, 1);
    return connection;
}

static double start_seconds(const Server *server)
{
    return START_SECONDS + START_SECONDS_PER_GB * server->buffer_gigabytes;
}

/*
 * Connecting early would fill the log with refusals, so this waits for the log to say "ready". It
 * also tries every few seconds, since some settings silence the log.
 */
static bool await_connection(Server *server, GError **error)
{
    double next_attempt = now() + CONNECT_EVERY_SECONDS;
    Wait wait = wait_for(start_seconds(server));
    while (wait_more(&wait, "the server's start", error)) {
        const bool ended = process_has_ended(server->process);
        g_autofree char *log = file_read_tail(server->log);
        if (ended) {
            g_autofree char *lines = relevant_lines(log, START_FAILURE_MARKS, START_FAILURE_LINES);
            error_set(error, ERROR_FAILED, "PostgreSQL did not start");
            return error_quote(error, lines);
        }
        if (strstr(log, READY_MESSAGE)) {
            server->connection = server_connect(server, error);
            return server->connection != NULL;
        }
        if (wait.limit_seconds < RECOVERY_SECONDS && strstr(log, RECOVERY_MESSAGE))
            wait = wait_for(RECOVERY_SECONDS);
        if (now() >= next_attempt) {
            server->connection = server_connect(server, NULL);
            if (server->connection)
                return true;
            next_attempt = now() + CONNECT_EVERY_SECONDS;
        }
    }
    return false;
}

Server *server_start(Shell *shell, const PgPaths *paths, const Applied *applied, const char *log,
                     GError **error)
{
    g_autofree char *sockets = socket_folder_at(paths);
    g_autofree char *socket = path_join(sockets, ".s.PGSQL." SERVER_PORT);
    g_autofree char *socket_folder = shell_forward_socket(shell, socket, error);
    /* An older start's "ready" must not be taken for this one's. */
    if (!socket_folder || !tree_remove(log, error))
        return NULL;

    g_autoptr(Server) server = g_new(Server, 1);
    *server = (Server){.shell = shell, .paths = paths, .log = g_strdup(log)};
    server->own_sessions = g_array_new(false, false, sizeof(int));
    server->sockets = g_steal_pointer(&sockets);
    server->client =
        (Client){.shell = shell, .paths = paths, .host = server->sockets, .port = SERVER_PORT};
    int64_t buffer_bytes;
    if (parse_size(pairs_get(applied->postgres, "shared_buffers") ?: "", &buffer_bytes))
        server->buffer_gigabytes = (double)buffer_bytes / GIB;
    server->socket_folder = g_steal_pointer(&socket_folder);
    server->process = launch(server, applied, error);
    if (!server->process || !await_connection(server, error))
        return NULL;
    return g_steal_pointer(&server);
}

bool server_refused_setting(const char *log, const char *setting)
{
    g_autofree char *tail = file_read_tail(log);
    g_autofree char *lines = relevant_lines(tail, START_FAILURE_MARKS, START_FAILURE_LINES);
    g_autofree char *named = g_strdup_printf("parameter \"%s\"", setting);
    return strcasestr(lines, named) != NULL;
}

bool server_stop(Server *server, StopMode mode, GError **error)
{
    g_clear_pointer(&server->connection, PQfinish);
    const RemoteCommand stop = {.argv = SCRIPT("runner/postgres/signal.sh", server->paths->datadir,
                                               mode == STOP_KEEPING_DATA ? "INT" : "QUIT")};
    const double seconds =
        mode == STOP_KEEPING_DATA
            ? CHECKPOINT_SECONDS + CHECKPOINT_SECONDS_PER_GB * server->buffer_gigabytes
            : start_seconds(server);
    g_auto(Output) output = {0};
    server->was_asked_to_stop = true;
    return shell_run(server->shell, "stopping the server", &stop, COMMAND_SECONDS, error) &&
           shell_finish(server->shell, server->process, "the server's stop", seconds, &output,
                        error) &&
           output_check(&output, "the server's stop", error);
}

void server_free(Server *server)
{
    g_clear_pointer(&server->connection, PQfinish);
    g_clear_pointer(&server->process, process_free);
    g_array_unref(server->own_sessions);
    g_free(server->sockets);
    g_free(server->log);
    g_free(server->socket_folder);
    g_free(server);
}
