#include "trial/route.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/machine_facts.h"
#include "probe/pooler_proof.h"
#include "shell/transfer.h"
#include "trial/trial_phases.h"
#include "workload/telemetry.h"

#define ROUTE_SCRIPT "runner/trial/route.sh"
#define COMMAND_SECONDS 120
#define PASSWORD_BYTES 24
#define PASSWORD_FILE "password"
#define EXIT_KILLED (128 + SIGKILL)
/* The page tables are looked at twice in a timed run, and this often in any other. */
#define PAUSE_SHARE 0.45
#define PAUSE_SECONDS 2

struct Route {
    Trial *trial;
    const DriverRun *run;
    const ClientMachine *machine; /* NULL if the client runs beside the server */
    Client direct;                /* the server's Client before and after the run */
    char *password;
    char *password_file;
    Pooler *pooler;
    PoolerReport pooler_report;
    double began;
    double seconds;
    /* With the client elsewhere, observe.sh runs on the server's machine around a mere wait. */
    Process *observer;
    char *observer_pipe;
    Facts *observed;
};

bool route_open_machine(Trial *trial, GError **error)
{
    if (!trial->system.client_place)
        return true;
    enter_phase(trial, "starting the client's machine");
    g_autofree char *name = log_name(trial, "client-console", trial->record->boots->len);
    g_autofree char *console = log_path(trial, name);
    Target *target = trial->context->target;
    trial->client_machine = target->ops->open_client(target, trial->instance, console, error);
    if (!trial->client_machine) {
        g_prefix_error(error, "the client's machine is not ready: ");
        trial->has_lost_client = true;
        return false;
    }
    /* Behind a pooler, the server itself needs no port. */
    PgPaths *paths = &trial->system.paths;
    *(trial->variant->asked->pooler ? &paths->pooler_address : &paths->server_address) =
        trial->client_machine->server_address;
    return true;
}

/* The server gets only the password's hash, since it may log the statement. */
static bool let_into_server(const Route *route, GError **error)
{
    const Trial *trial = route->trial;
    const RemoteCommand admit = {.argv = SCRIPT(ROUTE_SCRIPT, "admit", trial->system.paths.datadir,
                                                SERVER_ROLE, route->machine->address)};
    g_autoptr(PGconn) connection =
        shell_run(trial->shell, "letting the client in", &admit, COMMAND_SECONDS, error)
            ? server_connect(trial->server, error)
            : NULL;
    if (!connection)
        return false;
    char *hash = PQencryptPasswordConn(connection, route->password, SERVER_ROLE, "scram-sha-256");
    g_autofree char *sql = g_strdup_printf("BEGIN READ WRITE; ALTER ROLE " SERVER_ROLE
                                           " PASSWORD '%s'; COMMIT; SELECT pg_reload_conf()",
                                           hash ?: "");
    PQfreemem(hash);
    g_autoptr(PGresult) result = connection_query(connection, sql, QUERY_SECONDS, error);
    return result != NULL;
}

/* Other users of the client's machine share its address, so the client needs a password too. */
static bool admit_client(Route *route, GError **error)
{
    unsigned char secret[PASSWORD_BYTES];
    if (getentropy(secret, sizeof secret) != 0)
        return fail_errno(error, "make a password from", "the kernel's randomness");
    route->password = g_base64_encode(secret, sizeof secret);
    route->password_file = path_join(route->machine->paths.rundir, PASSWORD_FILE);
    g_autofree char *line = g_strdup_printf("*:*:*:" SERVER_ROLE ":%s\n", route->password);
    g_autoptr(GBytes) contents = g_bytes_new(line, strlen(line));
    return (route->trial->variant->asked->pooler || let_into_server(route, error)) &&
           transfer_put(route->machine->shell, contents, route->password_file, error);
}

Route *route_new(Trial *trial, const DriverRun *run, GError **error)
{
    g_autoptr(Route) route = g_new(Route, 1);
    *route = (Route){.trial = trial,
                     .run = run,
                     .machine = workload_has_client(run->workload) ? trial->client_machine : NULL};
    return !route->machine || admit_client(route, error) ? g_steal_pointer(&route) : NULL;
}

static char *ask(const Route *route, const char *what, const char *const *argv, GError **error)
{
    char *answer = shell_read(route->trial->shell, what, &(RemoteCommand){.argv = argv},
                              COMMAND_SECONDS, error);
    return answer ? g_strstrip(answer) : NULL;
}

static bool start_pooler(Route *route, GError **error)
{
    Trial *trial = route->trial;
    g_autofree char *name = log_name(
        trial, route->run->is_warm_up ? "warmup-pgbouncer" : "pgbouncer", trial->measurement_count);
    g_autofree char *log = log_path(trial, name);
    g_clear_pointer(&route->pooler, pooler_free);
    pooler_report_clear(&route->pooler_report);
    route->pooler =
        pooler_start(trial->server, trial->variant->asked->pooler, route->password, log, error);
    /* Only its settings keep a pooler from starting. */
    trial->will_repeat = !route->pooler && !error_is(*error, ERROR_TIMED_OUT);
    return route->pooler != NULL;
}

static bool start_observer(Route *route, GError **error)
{
    const PgPaths *paths = &route->trial->system.paths;
    const DriverRun *run = route->run;
    g_autofree char *token = random_token(8);
    g_autofree char *folder = g_strdup_printf("%s/observer-%s", paths->rundir, token);
    route->observer_pipe = path_join(folder, "pipe");
    const TelemetryRequest request = {
        .folder = folder,
        .datadir = paths->datadir,
        .pause_seconds =
            run->seconds && !run->is_open_ended ? PAUSE_SHARE * run->seconds : PAUSE_SECONDS,
        .log_bytes = MIB,
        .log_reducer = "",
        .run = run,
    };
    g_autoptr(GPtrArray) argv =
        telemetry_command(&request, SCRIPT(ROUTE_SCRIPT, "hold", route->observer_pipe));
    route->observer =
        shell_start(route->trial->shell, &(RemoteCommand){.argv = argv_of(argv)}, error);
    g_autofree char *started = route->observer
                                   ? ask(route, "observing the server's machine",
                                         SCRIPT(ROUTE_SCRIPT, "await", route->observer_pipe), error)
                                   : NULL;
    return started != NULL;
}

static bool stop_observer(Route *route, GError **error)
{
    const char *what = "observing the server's machine";
    g_autofree char *ended =
        ask(route, what, SCRIPT(ROUTE_SCRIPT, "end", route->observer_pipe), error);
    g_auto(Output) output = {0};
    if (!ended ||
        !shell_finish(route->trial->shell, route->observer, what, COMMAND_SECONDS, &output, error))
        return false;
    route->observed = telemetry_take_observed(&output);
    return output_check(&output, what, error);
}

static const char *port_of(const Route *route)
{
    return route->pooler ? POOLER_PORT : SERVER_PORT;
}

bool route_enter(Route *route, GError **error)
{
    Trial *trial = route->trial;
    const ClientMachine *machine = route->machine;
    if ((trial->variant->asked->pooler && !start_pooler(route, error)) ||
        (machine && !route->run->is_warm_up && !start_observer(route, error)))
        return false;
    route->began = now();
    if (!machine && !route->pooler)
        return true;

    Client *client = &trial->server->client;
    route->direct = *client;
    if (machine)
        *client = (Client){machine->shell, &machine->paths, machine->server_address,
                           .password_file = route->password_file};
    client->port = port_of(route);
    return true;
}

void route_leave(Route *route, const DriverResult *result)
{
    Trial *trial = route->trial;
    route->seconds = result->seconds > 0 ? result->seconds : now() - route->began;
    if (route->machine || route->pooler)
        trial->server->client = route->direct;
    /* On a machine of its own, nothing that the variant sets can have had the client killed. */
    trial->has_lost_client = route->machine && result->output.exit_code == EXIT_KILLED;
}

bool route_explain(const Route *route, GError **error)
{
    if (route->pooler)
        pooler_explain(route->pooler, error);
    return false;
}

static bool prove_port(const Route *route, GPtrArray *proof, GError **error)
{
    const char *what = "examining the client's port";
    const char *address = route->machine->server_address;
    g_autofree char *listeners =
        ask(route, what, SCRIPT(ROUTE_SCRIPT, "listeners", port_of(route)), error);
    if (!listeners)
        return false;
    g_auto(GStrv) addresses = g_strsplit(listeners, " ", -1);
    bool is_private = g_strv_contains((const char *const *)addresses, address);
    /* Someone else's server may listen on the same port of the loopback address. */
    for (char **other = addresses; *other; other++)
        is_private &= g_strv_contains(ARGV(address, "127.0.0.1", "::1"), *other);
    proof_add(proof, "addresses of the client's port", address, listeners, is_private);
    if (!route->machine->is_behind_firewall)
        return true;
    g_autofree char *answer =
        ask(route, what, SCRIPT(ROUTE_SCRIPT, "knock", address, port_of(route)), error);
    if (answer)
        proof_compare(proof, "connection from another address", "refused", answer);
    return answer != NULL;
}

bool route_close(Route *route, GPtrArray *proof, GError **error)
{
    if ((route->observer && !stop_observer(route, error)) ||
        (route->machine && !route->run->is_warm_up && !prove_port(route, proof, error)))
        return false;
    if (route->pooler && !pooler_stop(route->pooler, &route->pooler_report, error))
        return route_explain(route, error);
    return proof_holds(proof, "others than the client could reach the server's port", error);
}

/* A script of the user's may skip its SQL, and a command counts transactions as it likes. */
static int64_t least_transactions(const Workload *workload, const MeasurementRecord *measurement)
{
    FOR_EACH (const Script, script, workload->scripts)
        if (!script->builtin)
            return 1;
    return workload->scripts->len > 0
               ? llround(fmax(metrics_get(measurement->metrics, METRIC_TRANSACTIONS), 1))
               : 1;
}

static void describe(const Route *route)
{
    const Trial *trial = route->trial;
    const PoolerReport *report = &route->pooler_report;
    g_autofree char *pooler = route->pooler ? g_strdup_printf(" to pgbouncer %s in %s mode",
                                                              report->version, report->modes)
                                            : NULL;
    g_autofree char *text =
        route->machine ? g_strdup_printf("%s, over TCP%s", trial->system.client_place, pooler ?: "")
                       : g_strconcat(CLIENT_BESIDE_SERVER, pooler, NULL);
    pairs_set(trial->boot->machine, MACHINE_CLIENT, text);
}

void route_record(const Route *route, const DriverResult *result, MeasurementRecord *measurement)
{
    const DriverRun *run = route->run;
    const double transactions = metrics_get(measurement->metrics, METRIC_TRANSACTIONS);
    if (route->machine) {
        telemetry_record_split_usage(measurement, route->observed, result->observed, transactions);
        g_free(measurement->client_cpus);
        measurement->client_cpus = g_strdup(route->machine->paths.client_cpus);
    } else {
        telemetry_record_usage(measurement, result->observed, run->clock_file ? run->turns : 1,
                               transactions);
    }
    if (route->machine || route->pooler)
        describe(route);
    if (route->pooler)
        telemetry_add(measurement, METRIC_CPU_POOLER,
                      MIN(100, 100 * route->pooler_report.cpu_seconds / route->seconds));
}

bool route_prove(const Route *route, MeasurementRecord *measurement, GError **error)
{
    if (!route->pooler)
        return true;
    prove_pooler(&route->pooler_report, route->trial->variant->asked->pooler,
                 least_transactions(route->run->workload, measurement), measurement->proof);
    route->trial->will_repeat = proof_count_failures(measurement->proof) > 0;
    return proof_holds(measurement->proof,
                       "the clients did not go through the pooler that was asked for", error);
}

void route_free(Route *route)
{
    g_clear_pointer(&route->pooler, pooler_free);
    pooler_report_clear(&route->pooler_report);
    g_clear_pointer(&route->observer, process_free);
    g_clear_pointer(&route->observed, facts_free);
    g_free(route->observer_pipe);
    g_free(route->password);
    g_free(route->password_file);
    g_free(route);
}
