/* The operations that each kind of shell provides. A backend's own struct starts with a Shell. */
#pragma once

#include "shell/shell.h"

/* The exit code after a lost connection. A command may also exit with this code by itself. */
#define LOST_EXIT_CODE 255

typedef struct {
    /* Starts `line`, which is "exec" and quoted words, with the input and outputs of `command`. */
    Process *(*start)(Shell *shell, const char *line, const RemoteCommand *command, GError **error);
    /* Fails if `exit_code` is not the command's own, but tells that the target was lost. */
    bool (*check_reached)(Shell *shell, int exit_code, GError **error);
    /* Returns the argv that the controller runs to connect `line` to the user's terminal. */
    GPtrArray *(*interactive_argv)(Shell *shell, const char *line);
    /* The last two operations are shell_forward_socket() and shell_close(). */
    char *(*forward_socket)(Shell *shell, const char *remote_path, GError **error);
    void (*close)(Shell *shell);
} ShellOps;

struct Shell {
    const ShellOps *ops;
};

/* Starts the controller's `argv`, which stands in for `command`, with its input and outputs. */
Process *shell_start_client(const char *const *argv, const RemoteCommand *command, GError **error);
