#include "workload/pgbench_failure.h"

#include "workload/pgbench_output.h"

#define EXIT_CANNOT_BEGIN 1
#define EXIT_ABORTED 2

/* SQLSTATEs: an unsupported feature, a missing schema, bad syntax or names, a read-only server. */
#define MISTAKES "0A...|3F...|42...|25006"
/*
 * Conflicts, resources other than connection slots, locks, timeouts and shutdowns, I/O, and the
 * server's own faults.
 */
#define ACCIDENTS "40...|53[^3]..|55...|57...|58...|XX..."

/* The code follows the process id, by the log_line_prefix of initdb.sh. */
static bool logs_any(const char *server_log, const char *codes)
{
    g_autofree char *pattern = g_strdup_printf("^[^[\\n]+\\[\\d+\\] (%s) (ERROR|FATAL):", codes);
    return g_regex_match_simple(pattern, server_log, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

bool pgbench_failure_will_repeat(const Output *output, const char *server_log)
{
    if (output->exit_code != EXIT_CANNOT_BEGIN && output->exit_code != EXIT_ABORTED)
        return false;
    if (logs_any(server_log, ACCIDENTS))
        return false;
    /* Other errors may hang on a random value, unless not even one transaction got through. */
    return logs_any(server_log, MISTAKES) || !(pgbench_parse(output->out).processed > 0);
}
