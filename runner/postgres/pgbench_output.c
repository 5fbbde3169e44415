#include "postgres/pgbench_output.h"

#include <math.h>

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
    PgbenchSummary summary = {
        .tps = number_in(output, "^tps = ([0-9.]+) \\((?:without initial|excluding) connection"),
        .latency_ms = number_in(output, "^latency average(?: =|:) ([0-9.]+) ms"),
        .clients = number_in(output, "^number of clients: ([0-9]+)"),
        .scale = number_in(output, "^scaling factor: ([0-9]+)"),
        .processed = number_in(output, "^number of transactions actually processed: ([0-9]+)"),
        .failed = number_in(output, "^number of failed transactions: ([0-9]+)"),
    };

    /* Up to version 13 there is a second tps; from 14, the time to connect. */
    const double overall_tps = number_in(output, "^tps = ([0-9.]+) \\(including connections");
    const double connect_ms = number_in(output, "^initial connection time = ([0-9.]+) ms");
    summary.elapsed_seconds = isnan(overall_tps)
                                  ? summary.processed / summary.tps + connect_ms / 1000
                                  : summary.processed / overall_tps;
    return summary;
}
