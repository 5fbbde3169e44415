/* The shell that runs commands through the ssh program, over one shared connection. */
#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "shell/shell_backend.h"

#define CONNECT_SECONDS 120
#define FORWARD_SECONDS 30
/* A command can learn of a lost connection a moment before the master has ended. */
#define MASTER_EXIT_SECONDS 1

typedef struct {
    Shell shell;
    Process *master; /* the ssh that keeps the connection open */
    char *destination;
    char *folder;
    char *control_socket;
    char *master_log;
    unsigned forward_count;
    bool through_sudo;
} Ssh;

/* Without ProxyCommand, a client that finds no master would try a connection of its own. */
#define CLIENT_ARGV(ssh, ...)                                                                      \
    ARGV("ssh", "-F", "/dev/null", "-S", (ssh)->control_socket, "-oProxyCommand=false", __VA_ARGS__)

static bool quote_master_log(const Ssh *ssh, GError **error)
{
    g_autofree char *log = file_read_tail(ssh->master_log);
    g_autofree char *lines = relevant_lines(log, NULL, 4);
    return error_quote(error, lines);
}

static bool ssh_check_reached(Shell *shell, int exit_code, GError **error)
{
    Ssh *ssh = (Ssh *)shell;
    if (exit_code != LOST_EXIT_CODE)
        return true;
    for (Wait wait = wait_for(MASTER_EXIT_SECONDS); !process_has_ended(ssh->master);)
        if (!wait_more_regardless(&wait))
            return true;

    error_set(error, ERROR_CONNECTION_LOST, "the SSH connection to the target was lost");
    quote_master_log(ssh, error);
    return error_append(error,
                        HINT "the target may have crashed or run out of memory; see its console");
}

static Process *ssh_start(Shell *shell, const char *line, const RemoteCommand *command,
                          GError **error)
{
    const Ssh *ssh = (Ssh *)shell;
    g_assert(g_str_has_prefix(line, "exec "));
    g_autofree char *whole =
        g_strconcat(ssh->through_sudo ? "exec sudo -n -- " : "exec ", line + strlen("exec "), NULL);
    return shell_start_client(CLIENT_ARGV(ssh, "-T", "--", ssh->destination, whole), command,
                              error);
}

/*
 * As a proxy, the master only relays. Otherwise it would be handed the terminal, and be stopped for
 * reading it from the background.
 */
static GPtrArray *ssh_interactive_argv(Shell *shell, const char *line)
{
    const Ssh *ssh = (Ssh *)shell;
    GPtrArray *argv = list_new(g_free);
    for (const char *const *word =
             CLIENT_ARGV(ssh, "-O", "proxy", "-q", "-t", "--", ssh->destination, line);
         *word; word++)
        strings_add(argv, "%s", *word);
    return argv;
}

static char *ssh_forward_socket(Shell *shell, const char *remote_path, GError **error)
{
    Ssh *ssh = (Ssh *)shell;
    g_autofree char *folder = g_strdup_printf("%s/%u", ssh->folder, ++ssh->forward_count);
    if (!folder_make(folder, error))
        return NULL;

    g_autofree char *name = g_path_get_basename(remote_path);
    g_autofree char *forward = g_strdup_printf("%s/%s:%s", folder, name, remote_path);
    const Command client = {
        .argv = CLIENT_ARGV(ssh, "-O", "forward", "-L", forward, "--", ssh->destination)};
    const char *what = "forwarding a socket";
    g_autoptr(Process) process = process_start(&client, error);
    g_auto(Output) output = {0};
    if (!process || !shell_finish(shell, process, what, FORWARD_SECONDS, &output, error) ||
        !output_check(&output, what, error))
        return NULL;
    return g_steal_pointer(&folder);
}

static void ssh_close(Shell *shell)
{
    Ssh *ssh = (Ssh *)shell;
    g_clear_pointer(&ssh->master, process_free);
    tree_remove(ssh->folder, NULL);
    g_free(ssh->destination);
    g_free(ssh->folder);
    g_free(ssh->control_socket);
    g_free(ssh->master_log);
    g_free(ssh);
}

static bool start_master(Ssh *ssh, const char *const *options, GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "ssh", "-M", "-N", "-S", ssh->control_socket, "-oControlPersist=no",
                    "-oBatchMode=yes", NULL);
    for (; *options; options++)
        strings_add(argv, "%s", *options);
    /* Patient, since a target under full load is slow to answer. */
    strings_add_all(argv, "-oServerAliveInterval=15", "-oServerAliveCountMax=8", "--",
                    ssh->destination, NULL);
    /* BatchMode does not reach the ssh for a jump host, whose questions must fail too. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "SSH_ASKPASS", "false", true);
    environment = g_environ_setenv(environment, "SSH_ASKPASS_REQUIRE", "force", true);
    const Command master = {.argv = argv_of(argv),
                            .environment = (const char *const *)environment,
                            .log = ssh->master_log};
    ssh->master = process_start(&master, error);
    return ssh->master != NULL;
}

/* ssh exits with 255 whatever went wrong, so only its messages can tell why a login failed. */
static ErrorKind classify_failed_login(const Ssh *ssh)
{
    g_autofree char *log = file_read_tail(ssh->master_log);
    if (strstr(log, "Host key verification failed"))
        return ERROR_HOST_KEY;
    if (text_holds_any(log, ARGV("Permission denied", "authentication failures")))
        return ERROR_LOGIN_REFUSED;
    return strstr(log, "Could not resolve hostname") ? ERROR_HOST_NAME : ERROR_FAILED;
}

/* The master makes its socket once it has logged in. */
static bool await_login(Ssh *ssh, GError **error)
{
    const double began = now();
    for (Wait wait = wait_for(CONNECT_SECONDS); !file_exists(ssh->control_socket);) {
        if (process_has_ended(ssh->master))
            return fail(error, classify_failed_login(ssh), "cannot log in as %s", ssh->destination);
        if (!wait_more(&wait, "the SSH login", error))
            return false;
    }
    g_debug("%.3f s: logging in", now() - began);
    return true;
}

static bool become_root(Ssh *ssh, GError **error)
{
    const RemoteCommand ask = {.argv = ARGV("id", "-u")};
    g_autofree char *id = shell_read(&ssh->shell, "logging in", &ask, CONNECT_SECONDS, error);
    if (!id)
        return false;
    /* A start-up file of the login shell may have printed something first. */
    ssh->through_sudo = !g_regex_match_simple("^0\n\\z", id, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    /* sudo exits with 1 when it refuses, and the login shell with 127 when there is no sudo. */
    const RemoteCommand try_sudo = {
        .argv = ask.argv,
        .exit_errors = EXIT_ERRORS({1, ERROR_SUDO_REFUSED}, {127, ERROR_SUDO_REFUSED})};
    return !ssh->through_sudo || shell_run(&ssh->shell, "sudo", &try_sudo, CONNECT_SECONDS, error);
}

Shell *ssh_open(const SshRequest *request, GError **error)
{
    static const ShellOps ops = {.start = ssh_start,
                                 .check_reached = ssh_check_reached,
                                 .interactive_argv = ssh_interactive_argv,
                                 .forward_socket = ssh_forward_socket,
                                 .close = ssh_close};
    g_autofree char *token = random_token(8);
    Ssh *ssh = g_new0(Ssh, 1);
    ssh->shell.ops = &ops;
    ssh->destination = g_strdup(request->destination);
    ssh->folder = g_strdup_printf("%s/ssh-%s", request->runtime, token);
    ssh->control_socket = path_join(ssh->folder, "control");
    ssh->master_log = path_join(ssh->folder, "log");

    if (folder_make(ssh->folder, error) && start_master(ssh, request->options, error) &&
        await_login(ssh, error) && (!request->may_need_sudo || become_root(ssh, error)))
        return &ssh->shell;
    quote_master_log(ssh, error);
    ssh_close(&ssh->shell);
    return NULL;
}
