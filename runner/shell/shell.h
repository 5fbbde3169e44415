/*
 * Running commands on a target through a POSIX shell, either over SSH or on the controller itself.
 * The users of a Shell never know which of the two it is.
 */
#pragma once

#include "base/process.h"
#include "base/workspace.h"

typedef struct Shell Shell;

typedef struct {
    const char *destination;    /* the login, as user@host */
    const char *const *options; /* ssh's arguments for getting there, up to a NULL */
    const char *runtime;        /* a private folder whose path is short enough for sockets */
    bool may_need_sudo;         /* whether to become root through sudo, if the login is not root */
} SshRequest;

/*
 * Logs in with the ssh program. All commands share that one connection. Where ssh says why a login
 * failed, the error is ERROR_LOGIN_REFUSED, ERROR_HOST_KEY or ERROR_HOST_NAME. A user who cannot
 * become root gets ERROR_SUDO_REFUSED.
 */
Shell *ssh_open(const SshRequest *request, GError **error);
/*
 * Opens a shell on the controller, whose commands never outlive labrun. A command with a log is
 * taken for a server and goes into the undo journal. Its arguments must contain the name of the
 * workspace's runtime folder, by which the journal recognises the process.
 */
Shell *local_shell_open(Workspace *workspace);
/*
 * Opens a shell that runs commands through `outer`, with the folder `root` as their root. It has no
 * terminal and forwards no socket. It must be closed before `outer` is.
 */
Shell *chroot_shell_open(Shell *outer, const char *root);

/* Where PostgreSQL is on the machine behind a shell, and how it runs there. */
typedef struct {
    const char *bindir;
    const char *datadir;       /* the cluster; `user` owns its parent while data is in place */
    const char *rundir;        /* a folder for sockets and scripts, which its users create */
    const char *user;          /* the user who runs the server; the shell itself is root's */
    const char *pgbench;       /* a copy of the baseline's pgbench, or NULL for the one in bindir */
    const char *server_sha256; /* the hash of a server that labrun built, or NULL */
    const char *server_cpus;   /* the server's CPUs, such as 0-3,8, or NULL for any */
    const char *client_cpus;   /* pgbench's CPUs, or NULL for any */
    /* For a client on another machine, the address on which the server or its pooler listens. */
    const char *server_address;
    const char *pooler_address;
} PgPaths;

/* A command for a shell. Its fields mean what those of Command do. */
typedef struct {
    const char *const *argv; /* the words of the command, each of which arrives as it is */
    GBytes *input;
    const char *log; /* a file on the controller */
    bool abridged;
    const char *kept_lines;
    const ExitError *exit_errors; /* the error codes of shell_read() and shell_run(), or NULL */
} RemoteCommand;

/* Makes an argv that runs an embedded script with arguments. Its user includes base/asset.h. */
#define SCRIPT(asset, ...) ARGV("sh", "-c", asset_text(asset), "sh", __VA_ARGS__)

Process *shell_start(Shell *shell, const RemoteCommand *command, GError **error);
/* Works like process_finish(), but a lost connection is ERROR_CONNECTION_LOST, not an exit code. */
bool shell_finish(Shell *shell, Process *process, const char *what, double seconds, Output *output,
                  GError **error);
/* Runs a command that must exit with 0, and returns its output. `what` names it in errors. */
char *shell_read(Shell *shell, const char *what, const RemoteCommand *command, double seconds,
                 GError **error);
bool shell_run(Shell *shell, const char *what, const RemoteCommand *command, double seconds,
               GError **error);

/* Runs a command on labrun's own input and output, until it ends with whatever exit code. */
bool shell_interact(Shell *shell, const char *const *argv, GError **error);

/*
 * Makes a Unix socket of the target's, which need not exist yet, reachable from the controller.
 * Returns the private folder that holds a socket of the same name, for as long as the shell lives.
 */
char *shell_forward_socket(Shell *shell, const char *remote_path, GError **error);

/* Fails if the connection is lost. Call it after a failure that such a loss would explain. */
bool shell_check_connected(Shell *shell, GError **error);

void shell_close(Shell *shell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shell, shell_close)
