/* The keys of a workload whose load comes from a shell command of the user's. */
#pragma once

#include "config/metric_patterns.h"
#include "config/workload.h"

/* A file of the controller's that the commands find in their working folder. */
typedef struct {
    char *name; /* its path below that folder */
    GBytes *contents;
    char *sha256;
} CommandFile;

typedef struct CommandWorkload {
    char *text;
    Position at;
    char *setup; /* the command that loads the data set, or NULL */
    Position setup_at;
    GPtrArray *files;    /* CommandFile */
    GPtrArray *patterns; /* MetricPattern */
    int timeout_seconds;
    bool is_timed;     /* the command is seen to use its duration, and so must last that long */
    GPtrArray *unused; /* Pair: each key that is given, and its variable, which is not mentioned */
} CommandWorkload;

static inline bool workload_has_setup_command(const Workload *workload)
{
    return workload->command && workload->command->setup;
}

/* Hashes what decides the data that the setup command loads. */
void digest_add_setup_command(Digest *digest, const CommandWorkload *command);

/* Refuses a judged metric that the command would never give. */
void command_check_metric(Fields *fields, const Node *name, const Workload *workload);

/* Returns the name or path of each program that shell text is seen to start, in order. */
GPtrArray *command_programs(const char *text);
/* Returns the text of a file that starts with #!, or NULL for any other file. */
char *command_file_script(const CommandFile *file);
