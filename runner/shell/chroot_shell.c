/* The shell that runs the commands of another shell in another root folder. */
#include "shell/shell_backend.h"

typedef struct {
    Shell shell;
    Shell *outer;
    char *quoted_root;
} Chroot;

static Process *chroot_start(Shell *shell, const char *line, const RemoteCommand *command,
                             GError **error)
{
    const Chroot *inner = (Chroot *)shell;
    g_assert(g_str_has_prefix(line, "exec "));
    g_autofree char *whole =
        g_strdup_printf("exec /usr/sbin/chroot %s %s", inner->quoted_root, line + strlen("exec "));
    return inner->outer->ops->start(inner->outer, whole, command, error);
}

static bool chroot_check_reached(Shell *shell, int exit_code, GError **error)
{
    Shell *outer = ((Chroot *)shell)->outer;
    return outer->ops->check_reached(outer, exit_code, error);
}

static void chroot_close(Shell *shell)
{
    g_free(((Chroot *)shell)->quoted_root);
    g_free(shell);
}

Shell *chroot_shell_open(Shell *outer, const char *root)
{
    static const ShellOps ops = {
        .start = chroot_start, .check_reached = chroot_check_reached, .close = chroot_close};
    Chroot *inner = g_new(Chroot, 1);
    *inner = (Chroot){{&ops}, outer, g_shell_quote(root)};
    return &inner->shell;
}
