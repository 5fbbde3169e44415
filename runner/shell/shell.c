#include "shell/shell.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/wait.h"
#include "shell/shell_backend.h"

/* An interactive session lasts as long as the user likes, but every wait needs a deadline. */
#define SESSION_SECONDS (30 * 86400.0)
#define HANG_UP_SECONDS 5

/* This function is the only place where words become a line of shell. */
static char *quote_command(const char *const *argv)
{
    GString *line = g_string_new("exec");
    for (; *argv; argv++) {
        g_autofree char *word = g_shell_quote(*argv);
        g_string_append_printf(line, " %s", word);
    }
    return g_string_free(line, false);
}

Process *shell_start(Shell *shell, const RemoteCommand *command, GError **error)
{
    g_autofree char *line = quote_command(command->argv);
    return shell->ops->start(shell, line, command, error);
}

Process *shell_start_client(const char *const *argv, const RemoteCommand *command, GError **error)
{
    const Command client = {.argv = argv,
                            .input = command->input,
                            .log = command->log,
                            .abridged = command->abridged,
                            .kept_lines = command->kept_lines};
    return process_start(&client, error);
}

bool shell_finish(Shell *shell, Process *process, const char *what, double seconds, Output *output,
                  GError **error)
{
    if (!process_finish(process, what, seconds, output, error))
        return false;
    if (shell->ops->check_reached(shell, output->exit_code, error))
        return true;
    g_prefix_error(error, "%s failed: ", what);
    return false;
}

char *shell_read(Shell *shell, const char *what, const RemoteCommand *command, double seconds,
                 GError **error)
{
    g_autoptr(Process) process = shell_start(shell, command, error);
    g_auto(Output) output = {0};
    if (!process || !shell_finish(shell, process, what, seconds, &output, error) ||
        !output_check_as(&output, what, command->exit_errors, error))
        return NULL;
    return g_steal_pointer(&output.out);
}

bool shell_run(Shell *shell, const char *what, const RemoteCommand *command, double seconds,
               GError **error)
{
    g_autofree char *out = shell_read(shell, what, command, seconds, error);
    return out != NULL;
}

static void hang_up_with_labrun(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    signal(SIGPIPE, SIG_DFL);
}

static void hang_up(pid_t pid)
{
    kill(pid, SIGHUP);
    for (Wait wait = wait_for(HANG_UP_SECONDS); waitpid(pid, NULL, WNOHANG) == 0;)
        if (!wait_more_regardless(&wait))
            return;
}

/* A Process leaves the terminal's process group, so this command, which must stay, is not one. */
bool shell_interact(Shell *shell, const char *const *argv, GError **error)
{
    g_autofree char *line = quote_command(argv);
    g_autoptr(GPtrArray) own = shell->ops->interactive_argv(shell, line);
    const GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_DO_NOT_REAP_CHILD;
    GPid pid;
    if (!g_spawn_async(NULL, (char **)argv_of(own), NULL, flags, hang_up_with_labrun, NULL, &pid,
                       error))
        return error_reclassify(error, ERROR_NOT_READY);

    for (Wait wait = wait_for(SESSION_SECONDS); waitpid(pid, NULL, WNOHANG) == 0;) {
        if (!wait_more(&wait, "the shell", error)) {
            hang_up(pid);
            return false;
        }
    }
    return true;
}

char *shell_forward_socket(Shell *shell, const char *remote_path, GError **error)
{
    return shell->ops->forward_socket(shell, remote_path, error);
}

bool shell_check_connected(Shell *shell, GError **error)
{
    return shell->ops->check_reached(shell, LOST_EXIT_CODE, error);
}

void shell_close(Shell *shell)
{
    shell->ops->close(shell);
}
