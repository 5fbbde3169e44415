#include "host/host_connection.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "host/host_login.h"
#include "kernel/host_parameters.h"
#include "power/power.h"

#define COMMAND_SECONDS 60
/* `ufw limit ssh` refuses a sixth connection in 30 s, and counts those that it refuses too. */
#define RETRY_SECONDS 8.0
/* If the host hung while shutting down, the first cycle starts the test boot, which may hang. */
#define MOST_POWER_CYCLES 2

HostConnection *host_connection_new(const HostSettings *host, const char *runtime)
{
    HostConnection *connection = g_new(HostConnection, 1);
    *connection = (HostConnection){.host = host, .runtime = runtime};
    return connection;
}

static void disconnect(HostConnection *connection)
{
    if (host_runs_image(connection))
        shell_close(connection->own_shell);
    connection->own_shell = NULL;
    g_clear_pointer(&connection->shell, shell_close);
    g_clear_pointer(&connection->boot_id, g_free);
    g_clear_pointer(&connection->cmdline, g_free);
}

void host_connection_free(HostConnection *connection)
{
    disconnect(connection);
    g_free(connection->ending_boot_id);
    g_free(connection);
}

/* A boot id belongs to the kernel, so this check sees through aliases, tunnels and containers. */
static bool check_is_not_controller(const HostConnection *connection, GError **error)
{
    g_autofree char *own = g_strstrip(file_read_tail("/proc/sys/kernel/random/boot_id"));
    if (*own && connection->boot_id && *connection->boot_id && !streq(own, connection->boot_id))
        return true;
    return fail(error, ERROR_INPUT,
                "%s is the controller itself, or cannot be told from it, and labrun never reboots "
                "that" HINT "run labrun on another machine",
                connection->host->name);
}

/* The connection may die with the boot, so only a plain refusal is a failure. */
static bool ask_to_end(HostConnection *connection, GError **error)
{
    const RemoteCommand command = {
        .argv = SCRIPT("runner/host/reboot.sh", connection->ending_verb, connection->boot_id)};
    g_autoptr(Process) process = shell_start(connection->shell, &command, error);
    if (!process)
        return false;
    g_auto(Output) output = {0};
    if (!shell_finish(connection->shell, process, "rebooting", COMMAND_SECONDS, &output, NULL) ||
        output.exit_code != 1)
        return true;
    g_clear_pointer(&connection->ending_boot_id, g_free);
    return output_check(&output, "rebooting", error) || error_reclassify(error, ERROR_NOT_READY);
}

/* Reads which boot answers. Fails if that boot is ending, or is the controller's own. */
static bool identify_boot(HostConnection *connection, GError **error)
{
    const RemoteCommand ask = {.argv = SCRIPT("runner/host/boot-state.sh", "")};
    g_autofree char *answer =
        shell_read(connection->shell, "identifying the boot", &ask, COMMAND_SECONDS, error);
    if (!answer)
        return false;
    g_free(connection->boot_id);
    g_free(connection->cmdline);
    connection->boot_id = line_after(answer, "boot_id=");
    connection->cmdline = line_after(answer, "cmdline=") ?: g_strdup("");
    if (!check_is_not_controller(connection, error))
        return false;

    g_autofree char *own_root = line_after(answer, "own_root=");
    if (own_root && !host_runs_image(connection))
        connection->own_shell = chroot_shell_open(connection->shell, own_root);

    g_autofree char *state = line_after(answer, "state=");
    const bool is_stopping = streq(state, "stopping");
    if (!is_stopping && !streq(connection->boot_id, connection->ending_boot_id))
        return true;
    /* The request to reboot is repeated, since it may have been lost with a connection. */
    return (is_stopping || ask_to_end(connection, error)) &&
           fail(error, ERROR_FAILED, "the host has not finished shutting down");
}

static bool log_in(HostConnection *connection, GError **error)
{
    disconnect(connection);
    g_autoptr(GPtrArray) options = host_ssh_options(connection->host, error);
    if (!options)
        return false;
    const SshRequest request = {connection->host->ssh, argv_of(options), connection->runtime, true};
    connection->own_shell = connection->shell = ssh_open(&request, error);
    if (connection->shell && identify_boot(connection, error))
        return true;
    disconnect(connection);
    return false;
}

/* Returns the fix for a failed login that no power cycle could cure, and NULL for any other. */
static const char *fix_for_refusal(const GError *failure)
{
    if (error_is(failure, ERROR_SUDO_REFUSED))
        return "log in as root, or as a user with passwordless sudo";
    if (error_is(failure, ERROR_HOST_KEY))
        return "log in once with ssh, and check the host's key";
    if (error_is(failure, ERROR_LOGIN_REFUSED))
        return "ssh must get in without asking anything: use a key, or an agent; if the host runs "
               "the image of another controller's campaign, wait for that to end";
    if (error_is(failure, ERROR_HOST_NAME))
        return "check `ssh` in the host file, and this machine's resolver";
    return NULL;
}

static bool fail_to_reach(const HostConnection *connection, const GError *failure, const char *fix,
                          GError **error)
{
    if (!error_is(failure, ERROR_FAILED)) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    return fail(error, ERROR_NOT_READY, "cannot reach %s: %s" HINT "%s", connection->host->name,
                failure->message, fix_for_refusal(failure) ?: fix);
}

bool host_connect(HostConnection *connection, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return log_in(connection, &failure) ||
           fail_to_reach(connection, failure,
                         "check that the host is up, and check `ssh` in its host file", error);
}

static bool pause_before_login(GError **error)
{
    for (Wait pause = wait_for(RETRY_SECONDS); wait_more_regardless(&pause);)
        if (!interrupt_check(error))
            return false;
    return true;
}

/* Past the deadline, `error` is that of the last attempt. */
static bool log_in_until_deadline(HostConnection *connection, GError **error)
{
    const double deadline = now() + connection->host->boot_seconds;
    while (!log_in(connection, error)) {
        if (!error_is(*error, ERROR_FAILED) || now() > deadline)
            return false;
        g_clear_error(error);
        if (!pause_before_login(error))
            return false;
    }
    return true;
}

bool host_reach(HostConnection *connection, GError **error)
{
    if (connection->shell && identify_boot(connection, NULL))
        return true;

    const HostSettings *host = connection->host;
    for (int cycles = 0;; cycles++) {
        g_autoptr(GError) failure = NULL;
        if (log_in_until_deadline(connection, &failure))
            return true;
        if (!connection->may_power_cycle)
            return fail_to_reach(
                connection, failure,
                "look at the host's console, and reset it by hand if it hangs; with `power` "
                "in the host file, a campaign does that itself",
                error);
        if (cycles == MOST_POWER_CYCLES || !error_is(failure, ERROR_FAILED) ||
            fix_for_refusal(failure))
            return fail_to_reach(connection, failure,
                                 "look at the host's console, and check the network", error);

        g_autoptr(GError) jump_failure = NULL;
        if (!host_check_jump(host, connection->runtime, &jump_failure))
            return fail_to_reach(connection, jump_failure,
                                 "that is its jump host, so the host itself may be well, and was "
                                 "not power-cycled; bring the jump host back",
                                 error);

        g_autofree char *control = power_describe(&host->power);
        say("%s has not answered for %s: power-cycling it through %s", host->name,
            format_duration(host->boot_seconds).text, control);
        connection->power_cycles++;
        if (!power_cycle(&host->power, error))
            return false;
    }
}

bool host_reboot(HostConnection *connection, const char *verb, GError **error)
{
    g_free(connection->ending_boot_id);
    connection->ending_boot_id = g_strdup(connection->boot_id);
    connection->ending_verb = verb;
    if (!ask_to_end(connection, error))
        return false;
    disconnect(connection);
    /* A login that an ending boot accepts may never be closed, and then hangs for minutes. */
    return pause_before_login(error) && host_reach(connection, error);
}

bool host_is_in_test_boot(const HostConnection *connection, const char *token)
{
    g_autofree char *parameter = g_strconcat(" " TOKEN_PARAMETER, token, NULL);
    return connection->cmdline && strstr(connection->cmdline, parameter);
}
