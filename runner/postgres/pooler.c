#include "postgres/pooler.h"

#include <math.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#define POOLER_SCRIPT "runner/postgres/pooler.sh"
#define COMMAND_SECONDS 120
/* A pooler's clients learn of its death a moment before labrun does. */
#define EXIT_SECONDS 1
#define READY_MESSAGE "process up"
/* pgbouncer answers questions about itself in a database of this name. */
#define CONSOLE "pgbouncer"
#define COMPLAINT_MARKS ARGV(" FATAL ", " ERROR ", " WARNING ")
#define COMPLAINT_LINES 4
/* In /proc/PID/stat, the user's and the system's time are these words after the name. */
#define USER_TICKS_PLACE 11
#define SYSTEM_TICKS_PLACE 12
#define TICKS_PER_SECOND 100.0

struct Pooler {
    Shell *shell;
    const PgPaths *paths;
    Process *process;
    char *log;
    char *password;
    char *socket_folder; /* the folder of the forwarded socket, on the controller */
};

char *pooler_version(Shell *shell, GError **error)
{
    const char *const *argv = SCRIPT(POOLER_SCRIPT, "version");
    char *version = shell ? shell_read(shell, "asking pgbouncer for its version",
                                       &(RemoteCommand){.argv = argv}, COMMAND_SECONDS, error)
                          : process_read(&(Command){.argv = argv}, COMMAND_SECONDS, error);
    return version ? g_strstrip(version) : NULL;
}

/* Returns the input of the script: the line of the one user, and then pgbouncer.ini. */
static GBytes *configuration(const Server *server, const GPtrArray *settings, const char *password)
{
    const PgPaths *paths = server->paths;
    g_autoptr(GPtrArray) lines = list_new(g_free);
    strings_add(lines, "\"" SERVER_ROLE "\" \"%s\"", password ?: "");
    g_auto(GStrv) pieces = g_strsplit(server->sockets, "'", -1);
    g_autofree char *quoted_sockets = g_strjoinv("''", pieces);
    strings_add(lines, "[databases]\n* = host='%s' port=" SERVER_PORT, quoted_sockets);
    strings_add_all(lines, "[pgbouncer]", "listen_port = " POOLER_PORT,
                    "admin_users = " SERVER_ROLE, "pidfile = pgbouncer.pid", NULL);
    strings_add(lines, "unix_socket_dir = %s", server->sockets);
    strings_add(lines, "listen_addr = %s", paths->pooler_address ?: "");
    strings_add(lines, "auth_type = %s", password ? "scram-sha-256" : "trust");
    strings_add(lines, "auth_file = %s/pgbouncer.users", paths->rundir);
    FOR_EACH (const Pair, setting, settings)
        strings_add(lines, "%s = %s", setting->name, setting->value);
    strings_add_all(lines, "", NULL);
    char *text = strings_join(lines, "\n");
    return g_bytes_new_take(text, strlen(text));
}

static bool quote_complaints(const Pooler *pooler, GError **error)
{
    g_autofree char *log = file_read_tail(pooler->log);
    g_autofree char *lines = relevant_lines(log, COMPLAINT_MARKS, COMPLAINT_LINES);
    return error_quote(error, lines);
}

static bool await_start(Pooler *pooler, GError **error)
{
    for (Wait wait = wait_for(COMMAND_SECONDS); wait_more(&wait, "pgbouncer's start", error);) {
        if (process_has_ended(pooler->process)) {
            error_set(error, ERROR_FAILED, "pgbouncer did not start");
            return quote_complaints(pooler, error);
        }
        g_autofree char *log = file_read_tail(pooler->log);
        if (strstr(log, READY_MESSAGE))
            return true;
    }
    return false;
}

Pooler *pooler_start(const Server *server, const GPtrArray *settings, const char *password,
                     const char *log, GError **error)
{
    const PgPaths *paths = server->paths;
    g_autoptr(Pooler) pooler = g_new(Pooler, 1);
    *pooler = (Pooler){server->shell, paths, .log = g_strdup(log), .password = g_strdup(password)};
    g_autofree char *socket = path_join(server->sockets, ".s.PGSQL." POOLER_PORT);
    pooler->socket_folder = shell_forward_socket(server->shell, socket, error);
    if (!pooler->socket_folder || !tree_remove(log, error))
        return NULL;

    g_autoptr(GBytes) input = configuration(server, settings, password);
    const RemoteCommand run = {.argv = SCRIPT(POOLER_SCRIPT, "run", paths->datadir, paths->rundir,
                                              paths->server_cpus ?: ""),
                               .input = input,
                               .log = log,
                               .abridged = true};
    pooler->process = shell_start(server->shell, &run, error);
    return pooler->process && await_start(pooler, error) ? g_steal_pointer(&pooler) : NULL;
}

/* The columns differ between versions, so they are found by name. */
static const char *value_at(const PGresult *result, int row, const char *column)
{
    const int place = PQfnumber(result, column);
    return place < 0 ? "" : PQgetvalue(result, row, place);
}

static void read_use(const PGresult *pools, const PGresult *statistics, PoolerReport *report)
{
    g_autoptr(GPtrArray) modes = list_new(g_free);
    for (int row = 0; row < PQntuples(pools); row++)
        if (!streq(value_at(pools, row, "database"), CONSOLE))
            strings_add_once(modes, value_at(pools, row, "pool_mode"));
    report->modes = strings_join(modes, ", ");
    for (int row = 0; row < PQntuples(statistics); row++)
        if (!streq(value_at(statistics, row, "database"), CONSOLE))
            report->transactions +=
                g_ascii_strtoll(value_at(statistics, row, "total_xact_count"), NULL, 10);
}

static bool read_console(const Pooler *pooler, PoolerReport *report, GError **error)
{
    const Login login = {pooler->socket_folder, POOLER_PORT, CONSOLE, pooler->password};
    g_autoptr(PGconn) console = connection_open_as(&login, COMMAND_SECONDS, error);
    g_autoptr(PGresult) settings =
        console ? connection_query(console, "SHOW CONFIG", QUERY_SECONDS, error) : NULL;
    g_autoptr(PGresult) pools =
        settings ? connection_query(console, "SHOW POOLS", QUERY_SECONDS, error) : NULL;
    g_autoptr(PGresult) statistics =
        pools ? connection_query(console, "SHOW STATS", QUERY_SECONDS, error) : NULL;
    if (!statistics) {
        g_prefix_error(error, "asking pgbouncer what it has done: ");
        return false;
    }
    /* The console gives its version as 1.18.0/bouncer. */
    const char *version = PQparameterStatus(console, "server_version") ?: "";
    report->version = g_strndup(version, strcspn(version, "/"));
    report->settings = pairs_new();
    for (int row = 0; row < PQntuples(settings); row++)
        pairs_set(report->settings, value_at(settings, row, "key"),
                  value_at(settings, row, "value"));
    read_use(pools, statistics, report);
    return true;
}

static double cpu_seconds_in(const char *stat)
{
    const char *name_end = g_strrstr(stat, ") ");
    g_auto(GStrv) words = g_strsplit(name_end ? name_end + strlen(") ") : "", " ", -1);
    if (g_strv_length(words) <= SYSTEM_TICKS_PLACE)
        return NAN;
    return (g_ascii_strtod(words[USER_TICKS_PLACE], NULL) +
            g_ascii_strtod(words[SYSTEM_TICKS_PLACE], NULL)) /
           TICKS_PER_SECOND;
}

bool pooler_stop(Pooler *pooler, PoolerReport *report, GError **error)
{
    if (!read_console(pooler, report, error))
        return false;
    const char *what = "stopping pgbouncer";
    const RemoteCommand stop = {.argv = SCRIPT(POOLER_SCRIPT, "stop", pooler->paths->datadir)};
    g_autofree char *stat = shell_read(pooler->shell, what, &stop, COMMAND_SECONDS, error);
    if (!stat)
        return false;
    report->cpu_seconds = cpu_seconds_in(stat);
    g_auto(Output) output = {0};
    return process_finish(pooler->process, what, COMMAND_SECONDS, &output, error);
}

void pooler_explain(Pooler *pooler, GError **error)
{
    if (!error || !error_is(*error, ERROR_FAILED))
        return;
    process_pause(pooler->process, EXIT_SECONDS);
    if (process_has_ended(pooler->process))
        g_prefix_error(error, "pgbouncer died; ");
    g_autofree char *log = file_read_tail(pooler->log);
    if (text_holds_any(log, COMPLAINT_MARKS))
        quote_complaints(pooler, error);
}

void pooler_report_clear(PoolerReport *report)
{
    g_clear_pointer(&report->version, g_free);
    g_clear_pointer(&report->settings, g_ptr_array_unref);
    g_clear_pointer(&report->modes, g_free);
    report->transactions = 0;
}

void pooler_free(Pooler *pooler)
{
    g_clear_pointer(&pooler->process, process_free);
    g_free(pooler->log);
    g_free(pooler->password);
    g_free(pooler->socket_folder);
    g_free(pooler);
}
