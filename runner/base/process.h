/*
 * Running other programs, always with a deadline.
 *
 * Each program gets its own process group, so that Ctrl-C reaches only labrun. Each is killed when
 * labrun dies.
 */
#pragma once

#include "base/wait.h"

/* The error code for which one of a program's exit codes stands. */
typedef struct {
    int exit_code;
    ErrorKind kind;
} ExitError;

/* Makes a list of ExitErrors, as in EXIT_ERRORS({3, ERROR_DISK_FULL}, {4, ERROR_DAMAGED_DATA}). */
#define EXIT_ERRORS(...) ((const ExitError[]){__VA_ARGS__, {0}})

typedef struct {
    const char *const *argv;
    const char *const *environment; /* the environment, or NULL for labrun's own */
    GBytes *input;                  /* the standard input, or NULL for none */
    const char *log;                /* a file to append both outputs to, or NULL to collect them */
    /* Whether to keep only the start and the end of the output, which a user's SQL can flood. */
    bool abridged;
    const char *kept_lines; /* a regular expression for the start of error lines to keep as well */
    const ExitError *exit_errors; /* the error codes of process_read() and process_run(), or NULL */
} Command;

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    int exit_code; /* the exit status, or 128 + N if signal N ended the program */
    char *out;
    char *err;
} Output;

void output_clear(Output *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_clear)
/* Unless the exit code is 0, fails with "WHAT failed" and the last lines that were printed. */
bool output_check(const Output *output, const char *what, GError **error);
/* Works like output_check(), but takes the error's code from `exit_errors`, which may be NULL. */
bool output_check_as(const Output *output, const char *what, const ExitError *exit_errors,
                     GError **error);

typedef struct Process Process;

Process *process_start(const Command *command, GError **error);
bool process_has_ended(Process *process);
/* Tells whether the process has ended with an exit code other than 0. */
bool process_has_failed(Process *process);
/* Sleeps for that long, or less if the process ends or a signal comes. */
void process_pause(const Process *process, double seconds);
/* Returns a Wait with long pauses, which end early when the process does. */
Wait process_wait(const Process *process, double seconds);
/* Returns the lines that an abridged process has printed to stderr since the last call. */
char *process_new_errors(Process *process);
/* Waits for the process to end with any exit code. Fills `output` even if the wait fails. */
bool process_finish(Process *process, const char *what, double seconds, Output *output,
                    GError **error);
/* Kills the process, with its group, if it still runs. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* Runs a command that must exit with 0, and returns its standard output. */
char *process_read(const Command *command, double seconds, GError **error);
bool process_run(const Command *command, double seconds, GError **error);

/* Returns a list of strings as an argv, which stays valid until the list changes. */
const char *const *argv_of(GPtrArray *strings);

/* Returns the path of a program on the PATH or in the sbin folders, or NULL. */
char *program_find(const char *name);
