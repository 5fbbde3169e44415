/* The shell that runs commands on the controller itself. */
#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "shell/shell_backend.h"

typedef struct {
    Shell shell;
    Workspace *workspace;
    char *mark;
    GPtrArray *pid_files; /* of the servers that it started */
} LocalShell;

static Process *local_start(Shell *shell, const char *line, const RemoteCommand *command,
                            GError **error)
{
    LocalShell *local = (LocalShell *)shell;
    const char *pid_file = "/dev/null";
    if (command->log) {
        g_autofree char *id = g_uuid_string_random();
        strings_add(local->pid_files, "%s/%s.pid", local->workspace->runtime, id);
        pid_file = local->pid_files->pdata[local->pid_files->len - 1];
        if (!journal_record(local->workspace->journal, UNDO_SERVER, pid_file, local->mark, error))
            return NULL;
    }
    return shell_start_client(
        SCRIPT("runner/shell/local-shell.sh", command->log ? "QUIT" : "INT", pid_file, line),
        command, error);
}

static bool local_check_reached(Shell *shell G_GNUC_UNUSED, int exit_code G_GNUC_UNUSED,
                                GError **error G_GNUC_UNUSED)
{
    return true;
}

static GPtrArray *local_interactive_argv(Shell *shell G_GNUC_UNUSED, const char *line)
{
    GPtrArray *argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", line, NULL);
    return argv;
}

static char *local_forward_socket(Shell *shell G_GNUC_UNUSED, const char *remote_path,
                                  GError **error G_GNUC_UNUSED)
{
    return g_path_get_dirname(remote_path);
}

/* Waits for the servers to quit, since the next server needs their socket and their memory. */
static void local_close(Shell *shell)
{
    LocalShell *local = (LocalShell *)shell;
    FOR_EACH (const char, pid_file, local->pid_files)
        if (undo_server(pid_file, local->mark, NULL))
            tree_remove(pid_file, NULL);
    g_ptr_array_unref(local->pid_files);
    g_free(local->mark);
    g_free(local);
}

Shell *local_shell_open(Workspace *workspace)
{
    static const ShellOps ops = {.start = local_start,
                                 .check_reached = local_check_reached,
                                 .interactive_argv = local_interactive_argv,
                                 .forward_socket = local_forward_socket,
                                 .close = local_close};
    LocalShell *local = g_new(LocalShell, 1);
    *local = (LocalShell){.shell = {&ops},
                          .workspace = workspace,
                          .mark = g_path_get_basename(workspace->runtime),
                          .pid_files = list_new(g_free)};
    return &local->shell;
}
