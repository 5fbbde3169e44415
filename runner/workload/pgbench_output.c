#include "workload/pgbench_output.h"

#include <math.h>

#include "base/text.h"
#include "workload/driver.h"

/* pgbench's clock for --time and the one behind its tps start a moment apart. */
#define LEAST_SHARE_OF_DURATION 0.9

/* Patterns are anchored at the start of a line, since the lines of each script are indented. */
static double number_in(const char *output, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, output, 0, &match))
        return NAN;
    g_autofree char *number = g_match_info_fetch(match, 1);
    return g_ascii_strtod(number, NULL);
}

PgbenchSummary pgbench_parse(const char *output)
{
    output = g_strrstr(output, "transaction type: ") ?: output;
    PgbenchSummary summary = {
        .tps = number_in(output, "^tps = ([0-9.]+)(?: \\((?:without|excluding)|$)"),
        .overall_tps = number_in(output, "^tps = ([0-9.]+) \\(including"),
        .latency_ms = number_in(output, "^latency average(?: =|:) ([0-9.]+) ms"),
        .clients = number_in(output, "^number of clients: ([0-9]+)"),
        .threads = number_in(output, "^number of threads: ([0-9]+)"),
        .scale = number_in(output, "^scaling factor: ([0-9]+)"),
        .most_tries = number_in(output, "^maximum number of tries: ([0-9]+)"),
        .planned_seconds = number_in(output, "^duration: ([0-9]+) s"),
        .planned_transactions =
            number_in(output, "^number of transactions actually processed: [0-9]+/([0-9]+)"),
        .processed = number_in(output, "^number of transactions actually processed: ([0-9]+)"),
        /* Some forks counted errors before version 15 did. */
        .failed = number_in(output, "^number of (?:failed transactions|errors): ([0-9]+)"),
        .skipped = number_in(output, "^number of transactions skipped: ([0-9]+)"),
        .retried = number_in(output, "^number of transactions retried: ([0-9]+)"),
        .retries = number_in(output, "^total number of retries: ([0-9]+)"),
        .latency_limit_ms = number_in(output, "^number of transactions above the ([0-9.]+) ms"),
        .late = number_in(output, "^number of transactions above the .* limit: ([0-9]+)"),
        .partitions = number_in(output, "^partitions: ([0-9]+)"),
        .lag_ms = number_in(output, "^rate limit schedule lag: avg ([0-9.]+)"),
        .from_version_14 =
            strstr(output, "(without initial") || strstr(output, "(including reconnection"),
    };
    summary.throttled = !isnan(summary.lag_ms);

    /* Up to version 13, pgbench prints a second tps. Later it prints the time to connect. */
    const double overall_tps = summary.overall_tps;
    const double connect_ms = number_in(output, "^initial connection time = ([0-9.]+) ms");
    summary.elapsed_seconds = isnan(overall_tps)
                                  ? summary.processed / summary.tps + connect_ms / 1000
                                  : summary.processed / overall_tps;
    if (isnan(summary.tps) && !isnan(overall_tps)) {
        summary.tps = overall_tps;
        summary.tps_kind =
            strstr(output, "(including reconnection") ? TPS_WITH_RECONNECTING : TPS_WITH_CONNECTING;
    }
    return summary;
}

PgbenchScript pgbench_parse_part(const char *output, unsigned index)
{
    output = g_strrstr(output, "transaction type: ") ?: output;
    g_autofree char *heading = g_strdup_printf("\nSQL script %u: ", index + 1);
    const char *start = strstr(output, heading) ?: "\n";
    const char *end = strstr(start + 1, "\nSQL script ") ?: start + strlen(start);
    g_autofree char *part = g_strndup(start, end - start);
    return (PgbenchScript){
        /* The line that holds the tps has changed, even within major versions. */
        .tps = number_in(part, "^ - .*transactions.*tps = ([0-9.]+)\\)"),
        .latency_ms = number_in(part, "^ - latency average = ([0-9.]+) ms"),
        .failed = number_in(part, "^ - number of failed transactions: ([0-9]+)"),
    };
}

double pgbench_tried(const PgbenchSummary *summary)
{
    return summary->processed + fmax(summary->failed, 0) + fmax(summary->skipped, 0);
}

bool pgbench_ran_for(const PgbenchSummary *summary, double seconds, double rate)
{
    /* Under a rate, pgbench ends once no transaction is due in the time that is left. */
    const double idle_seconds = rate > 0 ? LONGEST_PAUSE_INTERVALS / rate : 0;
    return !(summary->elapsed_seconds + idle_seconds < LEAST_SHARE_OF_DURATION * seconds);
}

static const char *script_name(const char *title)
{
    static const struct {
        const char *title;
        const char *name;
    } builtins[] = {
        {"<builtin: TPC-B (sort of)>", "tpcb-like"},
        {"<builtin: simple update>", "simple-update"},
        {"<builtin: select only>", "select-only"},
        /* Versions up to 9.5 print these titles. */
        {"TPC-B (sort of)", "tpcb-like"},
        {"Update only pgbench_accounts", "simple-update"},
        {"Update only accounts", "simple-update"},
        {"SELECT only", "select-only"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (streq(title, builtins[i].title))
            return builtins[i].name;
    return title;
}

char *pgbench_parse_script(const char *output)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^SQL script [0-9]+: (.*)\n(?: - )?weight(?::| =) ([0-9]+)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GPtrArray) mix = list_new(g_free);
    for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *title = g_match_info_fetch(match, 1);
        g_autofree char *weight = g_match_info_fetch(match, 2);
        strings_add(mix, "%s@%s", script_name(title), weight);
    }
    if (mix->len > 1)
        return strings_join(mix, " + ");

    g_autofree char *title = line_after(output, "transaction type:");
    return g_strdup(script_name(title));
}
