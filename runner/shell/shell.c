#include "shell/shell.h"

#include "shell/backend.h"

/* The one place where words become a line of shell. */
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
        !output_check(&output, what, error))
        return NULL;
    return g_steal_pointer(&output.out);
}

bool shell_run(Shell *shell, const char *what, const RemoteCommand *command, double seconds,
               GError **error)
{
    g_autofree char *out = shell_read(shell, what, command, seconds, error);
    return out != NULL;
}

char *shell_forward_socket(Shell *shell, const char *remote_path, GError **error)
{
    return shell->ops->forward_socket(shell, remote_path, error);
}

void shell_close(Shell *shell)
{
    shell->ops->close(shell);
}
