/* Judges the runs in a file of pgbench's output: which count, and under what conditions. */
#include "analysis/compare_read.h"

#include <math.h>

#include "analysis/compare_transcript.h"
#include "base/file.h"
#include "base/text.h"
#include "postgres/pgbench_output.h"

/* run.txt.stderr or run.stderr, for run.txt; NULL if there is neither. */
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

/* Gives each run the complaints that its stderr holds. */
static bool read_stderr(const char *path, const GPtrArray *runs, GError **error)
{
    g_autofree char *beside = stderr_beside(path);
    if (!beside)
        return true;
    g_autofree char *text = file_read_text(beside, error);
    if (!text)
        return false;

    g_autoptr(GPtrArray) parts = transcript_split(text);
    const bool in_step = parts->len == runs->len;
    for (unsigned part = 0; part < parts->len; part++) {
        const char *complaint = ((const PastedRun *)parts->pdata[part])->complaint;
        for (unsigned i = 0; complaint && i < runs->len; i++) {
            PastedRun *run = runs->pdata[i];
            if (!run->complaint && (i == part || !in_step))
                run->complaint = g_strdup_printf(
                    "%s (in %s%s)", complaint, beside,
                    in_step || runs->len == 1 ? "" : ", which does not say of which run");
        }
    }
    return true;
}

static double or_zero(double count)
{
    return isnan(count) ? 0 : count;
}

/* NULL for a run that counts. */
static char *reason_to_reject(const PastedRun *run, const PgbenchSummary *summary)
{
    if (run->complaint)
        return g_strconcat("aborted: ", run->complaint, NULL);
    if (!isfinite(summary->tps))
        return g_strdup("incomplete: the run has no tps");
    if (summary->tps <= 0)
        return g_strdup("no transaction succeeded");

    const double tried = summary->processed + or_zero(summary->failed) + or_zero(summary->skipped);
    if (tried < summary->planned_transactions)
        return g_strdup_printf("incomplete: %.0f of %.0f transactions", tried,
                               summary->planned_transactions);
    if (!pgbench_ran_for(summary, summary->planned_seconds, summary->throttled ? summary->tps : 0))
        return g_strdup_printf("incomplete: its transactions and tps account for %.2f of %.0f s",
                               summary->elapsed_seconds, summary->planned_seconds);
    return NULL;
}

static const char *timing_of(const PgbenchSummary *summary)
{
    if (summary->throttled)
        return "rate limited";
    if (summary->tps_kind == TPS_WITH_RECONNECTING)
        return "reconnecting for each transaction";
    return summary->tps_kind == TPS_WITH_CONNECTING ? "including the time to connect" : "";
}

static int count_of(double figure)
{
    return figure <= G_MAXINT ? (int)figure : 0;
}

static void count_run(Input *input, const char *path, const PastedRun *run,
                      const PgbenchSummary *summary)
{
    g_autofree char *script = pgbench_parse_script(run->summary->str);
    g_autofree char *protocol = line_after(run->summary->str, "query mode:");
    const Conditions conditions = {
        .script = script,
        .protocol = protocol ?: (script ? "simple" : NULL), /* the only one up to version 8.3 */
        .timing = timing_of(summary),
        .scale = count_of(summary->scale),
        .clients = count_of(summary->clients),
    };
    input_add_run(input, &conditions, summary->tps);

    if (summary->failed > 0)
        input_warn(input,
                   "%.3g%% of the transactions failed in the run at %s:%d. Its tps counts "
                   "only the others.",
                   100 * summary->failed / (summary->failed + or_zero(summary->processed)), path,
                   run->line);
    if (summary->throttled)
        input_warn(input, "Under --rate, tps shows the limit rather than the server's speed.");
    if (streq(script, "tpcb-like") && summary->scale < summary->clients)
        input_warn(input, "With a scale below the number of clients, tpcb-like mostly measures "
                          "waiting for row locks.");
}

static bool differ(double a, double b)
{
    return !isnan(a) && !isnan(b) && a != b;
}

static void warn_of_differences(Input *input, const char *path, const PgbenchSummary *a,
                                const PgbenchSummary *b)
{
    if (a->clients != b->clients || a->scale != b->scale)
        return;
    if (differ(a->threads, b->threads))
        input_warn(input, "The runs in %s differ in their number of threads.", path);
    if (differ(or_zero(a->planned_seconds), or_zero(b->planned_seconds)) ||
        differ(a->planned_transactions, b->planned_transactions))
        input_warn(input, "The runs in %s differ in length.", path);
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
    PgbenchSummary previous = {.clients = NAN};
    FOR_EACH (const PastedRun, run, runs) {
        const PgbenchSummary summary = pgbench_parse(run->summary->str);
        g_autofree char *reason = reason_to_reject(run, &summary);
        if (reason) {
            input_reject(input, path, run->line, reason);
        } else if (!is_quoted_copy(input, path, run, known)) {
            count_run(input, path, run, &summary);
            warn_of_differences(input, path, &previous, &summary);
            previous = summary;
        }
    }
    return true;
}
