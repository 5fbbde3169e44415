#include "workload/pgbench_proof.h"

#include <math.h>

#include "base/units.h"
#include "workload/pgbench_output.h"

static void prove_count(GPtrArray *proof, const char *subject, int64_t expected, double observed)
{
    proof_compare(proof, subject, format_integer(expected).text,
                  isnan(observed) ? NULL : format_integer(llround(observed)).text);
}

/*
 * A script can print any text, so the exit code decides. Only up to version 11 is that 0 after an
 * abort; then a run by count shows it by its count, and a timed run only by a complaint.
 */
static bool was_aborted(const PgbenchRun *run, const Output *output, const PgbenchSummary *summary)
{
    if (output->exit_code != 0)
        return strstr(output->err, PGBENCH_RUN_ABORTED) != NULL;
    return run->seconds && !summary->from_version_14 &&
           g_regex_match_simple("^" PGBENCH_CLIENT_ABORTED, output->err,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

void prove_pgbench(const PgbenchRun *run, const Output *output, GPtrArray *proof)
{
    const PgbenchSummary summary = pgbench_parse(output->out);
    const bool aborted = was_aborted(run, output, &summary);
    prove_count(proof, "pgbench exit code", 0, output->exit_code);
    proof_compare(proof, "pgbench run", "complete",
                  aborted           ? "aborted"
                  : summary.tps > 0 ? "complete"
                                    : "no result");
    if (aborted || !(summary.tps > 0))
        return;

    prove_count(proof, "pgbench clients", run->clients, summary.clients);
    prove_count(proof, "pgbench scale", run->scale, summary.scale);
    if (run->rate)
        proof_compare(proof, "pgbench rate", "limited", summary.throttled ? "limited" : "free");
    if (run->seconds) {
        g_autofree char *expected = g_strdup_printf("%d s", run->seconds);
        g_autofree char *observed = g_strdup_printf("%.1f s", summary.elapsed_seconds);
        proof_add(proof, "pgbench duration", expected, observed,
                  !isnan(summary.elapsed_seconds) &&
                      pgbench_ran_for(&summary, run->seconds, run->rate));
    } else {
        prove_count(proof, "pgbench transactions", (int64_t)run->transactions * run->clients,
                    pgbench_tried(&summary));
    }
}
