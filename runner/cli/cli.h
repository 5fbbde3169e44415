/* What the commands share. Each has a file of its own. */
#pragma once

#include "base/lab.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_INCOMPLETE = 1, /* a trial failed, or a check found a mistake */
    EXIT_BAD_INPUT = 2,
    EXIT_NOT_READY = 3,
    EXIT_SLOWER = 4, /* this and the next: only under --fail-if-slower */
    EXIT_MAYBE_SLOWER = 5,
} ExitCode;

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN, /* this and the rest: only for a command that `prints_report` */
    FORMAT_HTML,
    FORMAT_CSV,
} Format;

typedef struct {
    const char *synopsis; /* after "labrun": "report DIR" */
    const char *summary;
    const GOptionEntry *options; /* besides --format and --help; may be NULL */
    int least_operands;
    int most_operands;
    bool prints_report;
} Usage;

/* Parses `arguments`, whose first is the command's name, and returns the operands. */
GStrv cli_parse(const Usage *usage, char *const *arguments, Format *format, GError **error);

/* A command that sets `error` has its exit code chosen from that; what it returns is ignored. */
ExitCode command_run(char *const *arguments, GError **error);
ExitCode command_shell(char *const *arguments, GError **error);
ExitCode command_init(char *const *arguments, GError **error);
ExitCode command_resume(char *const *arguments, GError **error);
ExitCode command_merge(char *const *arguments, GError **error);
ExitCode command_report(char *const *arguments, GError **error);
ExitCode command_compare(char *const *arguments, GError **error);
ExitCode command_cmdline_check(char *const *arguments, GError **error);
ExitCode command_image_build(char *const *arguments, GError **error);
ExitCode command_image_list(char *const *arguments, GError **error);
ExitCode command_host_add(char *const *arguments, GError **error);
ExitCode command_host_check(char *const *arguments, GError **error);
ExitCode command_host_restore(char *const *arguments, GError **error);
ExitCode command_doctor(char *const *arguments, GError **error);
ExitCode command_clean(char *const *arguments, GError **error);

/*
 * Saves a finished campaign's report in its folder, and prints it. EXIT_INCOMPLETE if a planned
 * trial has no good attempt.
 */
ExitCode conclude_campaign(const char *folder, Format format, GError **error);
