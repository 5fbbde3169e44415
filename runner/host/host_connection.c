#include "host/host_connection.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "kernel/host_parameters.h"
#include "power/power.h"
#include "shell/ssh.h"

#define COMMAND_SECONDS 60
#define KNOCK_EVERY_SECONDS 1.0
/* If it hung on its way down, the first one starts the test boot, which may hang too. */
#define MOST_POWER_CYCLES 2

Link *link_new(const HostSettings *host, const char *runtime)
{
    Link *link = g_new(Link, 1);
    *link = (Link){.host = host, .runtime = runtime};
    return link;
}

static void disconnect(Link *link)
{
    g_clear_pointer(&link->shell, shell_close);
    g_clear_pointer(&link->boot_id, g_free);
    g_clear_pointer(&link->cmdline, g_free);
}

void link_free(Link *link)
{
    disconnect(link);
    g_free(link->ending_boot_id);
    g_free(link);
}

/* A boot id is the kernel's, so this sees through aliases, tunnels and containers. */
static bool check_is_not_controller(const Link *link, GError **error)
{
    g_autofree char *own = g_strstrip(file_read_tail("/proc/sys/kernel/random/boot_id"));
    if (*own && link->boot_id && *link->boot_id && !streq(own, link->boot_id))
        return true;
    return fail(error, ERROR_INPUT,
                "%s is the controller itself, or cannot be told from it, and labrun never reboots "
                "that" HINT "run labrun on another machine",
                link->host->name);
}

/* The connection may die with the boot, so only a plain refusal is a failure. */
static bool ask_to_end(Link *link, GError **error)
{
    const RemoteCommand command = {
        .argv = SCRIPT("runner/host/reboot.sh", link->ending_verb, link->boot_id)};
    g_autoptr(Process) process = shell_start(link->shell, &command, error);
    if (!process)
        return false;
    g_auto(Output) output = {0};
    if (!shell_finish(link->shell, process, "rebooting", COMMAND_SECONDS, &output, NULL) ||
        output.exit_code != 1)
        return true;
    g_clear_pointer(&link->ending_boot_id, g_free);
    return output_check(&output, "rebooting", error) || error_reclassify(error, ERROR_NOT_READY);
}

static bool greet(Link *link, GError **error)
{
    const RemoteCommand hello = {.argv = SCRIPT("runner/host/hello.sh", "")};
    g_autofree char *answer = shell_read(link->shell, "greeting", &hello, COMMAND_SECONDS, error);
    if (!answer)
        return false;
    g_free(link->boot_id);
    g_free(link->cmdline);
    link->boot_id = line_after(answer, "boot_id=");
    link->cmdline = line_after(answer, "cmdline=") ?: g_strdup("");
    if (!check_is_not_controller(link, error))
        return false;

    g_autofree char *state = line_after(answer, "state=");
    const bool is_stopping = streq(state, "stopping");
    if (!is_stopping && !streq(link->boot_id, link->ending_boot_id))
        return true;
    /* The request may have been lost with a connection. */
    return (is_stopping || ask_to_end(link, error)) &&
           fail(error, ERROR_FAILED, "it has not finished shutting down");
}

static bool log_in(Link *link, GError **error)
{
    disconnect(link);
    g_autoptr(GPtrArray) options = list_new(g_free);
    FOR_EACH (const char, option, link->host->ssh_options)
        strings_add_all(options, option, NULL);
    /* For ssh the first value wins, so the user's can replace these. */
    strings_add_all(options, "-oConnectTimeout=20", "-oForwardAgent=no", NULL);
    const SshRequest request = {link->host->ssh, argv_of(options), link->runtime, true};
    link->shell = ssh_open(&request, error);
    if (link->shell && greet(link, error))
        return true;
    disconnect(link);
    return false;
}

/* The fix, where the failure shows that the host is up but does not let us in; else NULL. */
static const char *fix_for_refusal(const GError *failure)
{
    if (g_str_has_prefix(failure->message, "sudo failed") &&
        !strstr(failure->message, "connection"))
        return "log in as root, or as a user with passwordless sudo";
    if (strstr(failure->message, "Host key verification failed"))
        return "log in once with ssh, and check the host's key";
    if (text_holds_any(failure->message, ARGV("Permission denied", "authentication failures")))
        return "ssh must get in without asking anything: use a key, or an agent";
    if (strstr(failure->message, "Could not resolve hostname"))
        return "check `ssh` in the host file, and this machine's resolver";
    return NULL;
}

static bool fail_to_reach(const Link *link, const GError *failure, const char *fix, GError **error)
{
    if (!error_is(failure, ERROR_FAILED)) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    return fail(error, ERROR_NOT_READY, "cannot reach %s: %s" HINT "%s", link->host->name,
                failure->message, fix_for_refusal(failure) ?: fix);
}

bool link_connect(Link *link, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return log_in(link, &failure) ||
           fail_to_reach(link, failure, "check that it is up, and `ssh` in its host file", error);
}

/* Past the deadline, `error` is that of the last attempt. */
static bool knock_until_deadline(Link *link, GError **error)
{
    const double deadline = now() + link->host->boot_seconds;
    while (!log_in(link, error)) {
        if (!error_is(*error, ERROR_FAILED) || now() > deadline)
            return false;
        g_clear_error(error);
        for (Wait pause = wait_for(KNOCK_EVERY_SECONDS); wait_more_regardless(&pause);)
            if (!interrupt_check(error))
                return false;
    }
    return true;
}

bool link_reach(Link *link, GError **error)
{
    if (link->shell && greet(link, NULL))
        return true;

    const HostSettings *host = link->host;
    for (int cycles = 0;; cycles++) {
        g_autoptr(GError) failure = NULL;
        if (knock_until_deadline(link, &failure))
            return true;
        if (!link->may_power_cycle)
            return fail_to_reach(link, failure,
                                 "see its console, and reset it by hand if it hangs; with `power` "
                                 "in the host file, a campaign does that itself",
                                 error);
        if (cycles == MOST_POWER_CYCLES || !error_is(failure, ERROR_FAILED) ||
            fix_for_refusal(failure))
            return fail_to_reach(link, failure, "see its console, and the network", error);

        g_autofree char *means = power_describe(&host->power);
        say("%s has not answered for %s: power-cycling it through %s", host->name,
            format_duration(host->boot_seconds).text, means);
        link->power_cycles++;
        if (!power_cycle(&host->power, error))
            return false;
    }
}

bool link_reboot(Link *link, const char *verb, GError **error)
{
    g_free(link->ending_boot_id);
    link->ending_boot_id = g_strdup(link->boot_id);
    link->ending_verb = verb;
    if (!ask_to_end(link, error))
        return false;
    disconnect(link);
    return link_reach(link, error);
}

bool link_is_in_test_boot(const Link *link, const char *token)
{
    g_autofree char *parameter = g_strconcat(" " TOKEN_PARAMETER, token, NULL);
    return link->cmdline && strstr(link->cmdline, parameter);
}
