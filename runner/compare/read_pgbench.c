/* Judges the runs in a file of pgbench's output: which count, and under what conditions. */
#include "compare/input.h"

#include <math.h>

#include "base/file.h"
#include "base/units.h"
#include "compare/transcript.h"
#include "workload/pgbench_output.h"

/* Connecting once for each client takes less than this time, or this share of a run. */
#define MOST_CONNECTING_SECONDS 0.25
#define MOST_CONNECTING_SHARE 0.02
/* A very short run, or one known by its tps alone, must show a larger share. */
#define CLEAR_CONNECTING_SHARE 0.2
#define FEWEST_TRANSACTIONS_PER_CLIENT 50
/* A run whose transactions start this late, as a share of its length, has a growing queue. */
#define MOST_LAG_SHARE 0.05

/* For run.txt, returns run.txt.stderr or run.stderr, or NULL if neither exists. */
static char *stderr_beside(const char *path)
{
    if (streq(path, "-"))
        return NULL;
    g_autofree char *added = g_strconcat(path, ".stderr", NULL);
    if (file_exists(added))
        return g_steal_pointer(&added);
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/'))
        return NULL;
    g_autofree char *replaced = g_strdup_printf("%.*s.stderr", (int)(dot - path), path);
    return file_exists(replaced) && !streq(replaced, path) ? g_steal_pointer(&replaced) : NULL;
}

/* Gives each run its abort message from stderr. One that fits no single run goes to all. */
static bool read_stderr(const char *path, const GPtrArray *runs, GError **error)
{
    g_autofree char *beside = stderr_beside(path);
    if (!beside)
        return true;
    g_autofree char *text = file_read_text(beside, error);
    if (!text)
        return false;

    g_autoptr(GPtrArray) parts = transcript_split(text, runs->len);
    const bool in_step = parts->len == runs->len;
    for (unsigned part = 0; part < parts->len; part++) {
        const char *abort_message = ((const PastedRun *)parts->pdata[part])->abort_message;
        for (unsigned i = 0; abort_message && i < runs->len; i++) {
            PastedRun *run = runs->pdata[i];
            if (!run->abort_message && (i == part || !in_step))
                run->abort_message = g_strdup_printf(
                    "%s (in %s%s)", abort_message, beside,
                    in_step || runs->len == 1 ? "" : ", which does not say of which run");
        }
    }
    return true;
}

/* Returns NULL for a run that counts. */
static char *reason_to_reject(const PastedRun *run, const PgbenchSummary *summary)
{
    if (run->abort_message)
        return g_strconcat("aborted: ", run->abort_message, NULL);
    if (!isfinite(summary->tps))
        return g_strdup("incomplete: the run has no tps");
    if (summary->tps <= 0)
        return g_strdup("no transaction succeeded");

    const double tried = pgbench_tried(summary);
    if (tried < summary->planned_transactions)
        return g_strdup_printf("incomplete: %.0f of %.0f transactions", tried,
                               summary->planned_transactions);
    if (!pgbench_ran_for(summary, summary->planned_seconds, summary->throttled ? summary->tps : 0))
        return g_strdup_printf("incomplete: its transactions and tps account for %.2f of %.0f s",
                               summary->elapsed_seconds, summary->planned_seconds);
    return NULL;
}

/*
 * Up to version 13, --connect shows only in the gap between the two tps. The tps without the time
 * to connect then leaves out most of the work, and is not the rate of anything.
 */
static bool seems_to_reconnect(const PgbenchSummary *summary)
{
    const double share = 1 - summary->overall_tps / summary->tps;
    if (share * summary->elapsed_seconds > MOST_CONNECTING_SECONDS)
        return share > MOST_CONNECTING_SHARE;
    return share > CLEAR_CONNECTING_SHARE &&
           !(summary->processed / summary->clients < FEWEST_TRANSACTIONS_PER_CLIENT);
}

static void set_count(GPtrArray *conditions, const char *name, double count, const char *unit)
{
    g_autofree char *value = g_strdup_printf("%.0f%s", count, unit);
    if (count > 0)
        pairs_set(conditions, name, value);
}

static GPtrArray *conditions_of(const PastedRun *run, const PgbenchSummary *summary)
{
    GPtrArray *conditions = pairs_new();
    g_autofree char *script = pgbench_parse_script(run->summary->str);
    g_autofree char *protocol = line_after(run->summary->str, "query mode:");
    if (script)
        pairs_set(conditions, CONDITION_SCRIPT, script);
    if (script || protocol) /* Up to version 8.3, pgbench has only one protocol. */
        pairs_set(conditions, CONDITION_PROTOCOL, protocol ?: "simple");
    set_count(conditions, CONDITION_SCALE, summary->scale, "");
    set_count(conditions, CONDITION_CLIENTS, summary->clients, "");
    set_count(conditions, CONDITION_THREADS, summary->threads, "");
    set_count(conditions, CONDITION_DURATION, summary->planned_seconds, " s");
    set_count(conditions, CONDITION_DURATION, summary->planned_transactions / summary->clients,
              " transactions per client");
    set_count(conditions, "tries", summary->most_tries, "");
    if (script || summary->throttled)
        pairs_set(conditions, CONDITION_RATE_LIMIT, summary->throttled ? "on" : "off");
    const bool reconnects = summary->tps_kind == TPS_WITH_RECONNECTING;
    pairs_set(conditions, CONDITION_RECONNECT, reconnects ? "on" : "off");
    if (!reconnects)
        pairs_set(conditions, CONDITION_CONNECTION_TIME,
                  summary->tps_kind == TPS_WITH_CONNECTING ? "included" : "excluded");
    return conditions;
}

static void warn_of_run(Input *input, const char *path, const PastedRun *run,
                        const PgbenchSummary *summary, const GPtrArray *conditions)
{
    if (summary->failed > 0)
        input_warn(input,
                   "%.3g%% of the transactions failed in the run at %s:%d. Its figures count "
                   "only the others.",
                   100 * summary->failed / pgbench_tried(summary), path, run->line);
    if (summary->throttled && streq(input->request.name, METRIC_TPS))
        input_warn(input, "Under --rate, tps shows the limit rather than the server's speed.");
    if (summary->lag_ms / 1000 > MOST_LAG_SHARE * summary->elapsed_seconds)
        input_warn(input,
                   "The runs in %s could not all hold their rate. Such a run's latency is mostly "
                   "schedule lag, and grows with its length.",
                   path);
    if (streq(pairs_get(conditions, CONDITION_SCRIPT), "tpcb-like") &&
        summary->scale < summary->clients)
        input_warn(input, "With a scale below the number of clients, tpcb-like mostly measures "
                          "waiting for row locks.");
}

static bool count_run(Input *input, const char *path, const PastedRun *run, PgbenchSummary summary,
                      GError **error)
{
    if (seems_to_reconnect(&summary)) {
        summary.tps = summary.overall_tps;
        summary.tps_kind = TPS_WITH_RECONNECTING;
        input_warn(input,
                   "Runs in %s spent much of their time connecting, as under --connect, so their "
                   "tps is the one that includes it.",
                   path);
    }
    const char *name = input->request.name ?: metric_default(summary.throttled)->name;
    if (!streq(name, METRIC_TPS) && !streq(name, METRIC_LATENCY))
        return fail(error, ERROR_INPUT,
                    "%s is pgbench's output, which has no \"%s\"" HINT "give --metric " METRIC_TPS
                    " or --metric " METRIC_LATENCY,
                    path, name);
    const Run figures = {
        .value = streq(name, METRIC_TPS) ? summary.tps : summary.latency_ms,
        .failed = fmax(summary.failed, 0) + fmax(summary.skipped, 0),
        .tried = fmax(pgbench_tried(&summary), 0),
        .rate = summary.throttled
                    ? summary.tps * fmax(pgbench_tried(&summary) / summary.processed, 1)
                    : 0,
    };
    if (!(figures.value > 0 && isfinite(figures.value)))
        return fail(error, ERROR_INPUT,
                    "%s:%d: the run has no \"latency average\" to judge" HINT
                    "give pgbench's whole summary, or add --metric " METRIC_TPS,
                    path, run->line);
    RunMetric metric;
    if (!input_metric(input, path, name, BETTER_NEITHER, &metric, error))
        return false;
    g_autoptr(GPtrArray) conditions = conditions_of(run, &summary);
    input_add_run(input, conditions, &metric, figures);
    warn_of_run(input, path, run, &summary, conditions);
    return true;
}

/* A reply quotes runs that the thread has already given. `known` maps summaries to their runs. */
static bool is_quoted_copy(Input *input, const char *path, const PastedRun *run, GHashTable *known)
{
    const PastedRun *first = g_hash_table_lookup(known, run->summary->str);
    if (!first) {
        g_hash_table_insert(known, run->summary->str, (void *)run);
        return false;
    }
    const bool quoted = first->quote_depth != run->quote_depth;
    input_warn(input, "The run at %s:%d repeats that at line %d to the last digit. %s", path,
               run->line, first->line,
               quoted ? "One quotes the other, so they count once."
                      : "If it was pasted twice, the interval is too narrow.");
    return quoted;
}

bool input_read_pgbench(Input *input, const char *path, const GPtrArray *runs, GError **error)
{
    if (!input_check_run_count(path, runs->len, error) || !read_stderr(path, runs, error))
        return false;

    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const PastedRun, run, runs) {
        const PgbenchSummary summary = pgbench_parse(run->summary->str);
        g_autofree char *reason = reason_to_reject(run, &summary);
        if (!reason && is_quoted_copy(input, path, run, known))
            continue;
        input_count_attempt(input, NULL, reason != NULL);
        if (reason)
            input_reject(input, path, run->line, reason);
        else if (!count_run(input, path, run, summary, error))
            return false;
    }
    return true;
}
