/* A POSIX shell on the target. What stands above this never knows what kind of target that is. */
#pragma once

#include "base/process.h"

typedef struct Shell Shell;

/* Where PostgreSQL lives behind a shell. */
typedef struct {
    const char *bindir;
    const char *datadir; /* the cluster; its parent belongs to `user` while data is in place */
    const char *rundir;  /* for sockets and scripts; its users create it */
    const char *user;    /* runs the server; the shell itself is root's */
    const char *pgbench; /* the baseline's, brought here; NULL for the one in bindir */
    const char *server_sha256; /* of a server that labrun built; else NULL */
    const char *server_cpus;   /* a list such as 0-3,8; NULL for any */
    const char *client_cpus;   /* likewise, for pgbench */
} PgPaths;

typedef struct {
    const char *const *argv; /* quoted here, so each word arrives as it is */
    GBytes *input;           /* NULL: none */
    const char *log;         /* a file on the controller, as in Command */
    bool abridged;           /* these two are as in Command */
    const char *kept_lines;
} RemoteCommand;

/* An argv that runs an embedded script with arguments. Needs base/asset.h. */
#define SCRIPT(asset, ...) ARGV("sh", "-c", asset_text(asset), "sh", __VA_ARGS__)

Process *shell_start(Shell *shell, const RemoteCommand *command, GError **error);
/* Like process_finish, but a lost connection is an error rather than an exit code. */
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

/* After a failure that a lost connection would explain: fails if it was lost. */
bool shell_check_connected(Shell *shell, GError **error);

void shell_close(Shell *shell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shell, shell_close)
