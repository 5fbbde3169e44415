/* What the commands share: exit codes, formats and option parsing. Each command has a file. */
#pragma once

#include "report/document.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_INCOMPLETE = 1, /* a trial failed, or a check found a mistake */
    EXIT_BAD_INPUT = 2,
    EXIT_NOT_READY = 3,
    EXIT_SLOWER = 4,       /* --fail-if-slower found a slowdown */
    EXIT_MAYBE_SLOWER = 5, /* --fail-if-slower could not rule a slowdown out */
} ExitCode;

/* A row of the table of formats in cmd_report.c. */
typedef unsigned Format;

/* Every command prints the first two formats. The others are only for reports. */
enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_CSV,
    FORMAT_FOLDED, /* the last row, which only `labrun report` offers */
};

/* Returns the name that --format takes, or NULL past the table's last row. */
const char *format_name(Format format);

typedef struct {
    const char *synopsis; /* the words after "labrun", such as "report DIR" */
    const char *summary;
    const GOptionEntry *options; /* the options besides --format and --help, or NULL */
    int least_operands;
    int most_operands;
    bool prints_report; /* whether --format offers the formats of a report */
    bool folds_stacks;  /* whether it offers FORMAT_FOLDED too */
} Usage;

/* Parses `arguments`, whose first is the command's name, and returns the operands. */
GStrv cli_parse(const Usage *usage, char *const *arguments, Format *format, GError **error);

/* A command that sets `error` has its exit code chosen from that; what it returns is ignored. */
ExitCode command_run(char *const *arguments, GError **error);
ExitCode command_shell(char *const *arguments, GError **error);
ExitCode command_init(char *const *arguments, GError **error);
ExitCode command_resume(char *const *arguments, GError **error);
ExitCode command_extend(char *const *arguments, GError **error);
ExitCode command_merge(char *const *arguments, GError **error);
ExitCode command_report(char *const *arguments, GError **error);
ExitCode command_compare(char *const *arguments, GError **error);
ExitCode command_bisect(char *const *arguments, GError **error);
ExitCode command_history(char *const *arguments, GError **error);
ExitCode command_cmdline_check(char *const *arguments, GError **error);
ExitCode command_image_build(char *const *arguments, GError **error);
ExitCode command_image_list(char *const *arguments, GError **error);
ExitCode command_host_add(char *const *arguments, GError **error);
ExitCode command_host_check(char *const *arguments, GError **error);
ExitCode command_host_restore(char *const *arguments, GError **error);
ExitCode command_doctor(char *const *arguments, GError **error);
ExitCode command_clean(char *const *arguments, GError **error);

/*
 * Saves a finished campaign's report in its folder, and prints it. Returns EXIT_INCOMPLETE if a
 * planned trial has no good attempt.
 */
ExitCode conclude_campaign(const char *folder, Format format, GError **error);
/* Returns the style of a format for people: text, Markdown or HTML. */
const Style *style_of_format(Format format);
