/*
 * Other programs, run with a deadline.
 *
 * Each gets a process group of its own, so that Ctrl-C reaches only labrun, and dies with labrun.
 */
#pragma once

#include "base/wait.h"

typedef struct {
    const char *const *argv;
    const char *const *environment; /* NULL: labrun's own */
    GBytes *input;                  /* NULL: none */
    const char *log;                /* appended to by both outputs; NULL: they are collected */
    /* For output that a user's SQL can make endless: only its start and its end are kept. */
    bool abridged;
    const char *kept_lines; /* and so are errors whose line starts with this regular expression */
} Command;

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    int exit_code; /* 128 + N if signal N ended it */
    char *out;
    char *err;
} Output;

void output_clear(Output *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_clear)
/* Fails with "WHAT failed" and the last lines that it printed, unless the exit code is 0. */
bool output_check(const Output *output, const char *what, GError **error);

typedef struct Process Process;

Process *process_start(const Command *command, GError **error);
bool process_has_ended(Process *process);
/* A wait whose pauses are long, and end with the process. */
Wait process_wait(const Process *process, double seconds);
/* The lines that an abridged process has printed as errors since the last call. */
char *process_new_errors(Process *process);
/* Waits for any exit code. On failure, `output` still has what was printed so far. */
bool process_finish(Process *process, const char *what, double seconds, Output *output,
                    GError **error);
/* Kills the process, with its group, if it still runs. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* Runs a command that must exit with 0, and returns its standard output. */
char *process_read(const Command *command, double seconds, GError **error);
bool process_run(const Command *command, double seconds, GError **error);

/* A list of strings as an argv. It stays valid until the list changes. */
const char *const *argv_of(GPtrArray *strings);

/* The path of a program, looking in the sbin folders too; or NULL. */
char *program_find(const char *name);
