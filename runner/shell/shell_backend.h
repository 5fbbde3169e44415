/* What a kind of shell provides. Its own struct starts with a Shell. */
#pragma once

#include "shell/shell.h"

/* What a command ends with when its connection is lost; it may use that code itself, too. */
#define LOST_EXIT_CODE 255

typedef struct {
    /* Starts `line`, "exec" and quoted words, with the input and outputs of `command`. */
    Process *(*start)(Shell *shell, const char *line, const RemoteCommand *command, GError **error);
    /* Fails if `exit_code` is not the command's own, but tells that the target was lost. */
    bool (*check_reached)(Shell *shell, int exit_code, GError **error);
    /* The controller's command that runs `line` there on the user's terminal, if there is one. */
    GPtrArray *(*interactive_argv)(Shell *shell, const char *line);
    /* These two are as in shell.h. */
    char *(*forward_socket)(Shell *shell, const char *remote_path, GError **error);
    void (*close)(Shell *shell);
} ShellOps;

struct Shell {
    const ShellOps *ops;
};

/* Starts the controller's `argv`, which stands in for `command`, with its input and outputs. */
Process *shell_start_client(const char *const *argv, const RemoteCommand *command, GError **error);
