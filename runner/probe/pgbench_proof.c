#include "probe/pgbench_proof.h"

#include <math.h>

#include "base/units.h"
#include "postgres/pgbench_output.h"

static void prove_count(GPtrArray *proof, const char *subject, int64_t expected, double observed)
{
    proof_compare(proof, subject, format_integer(expected).text,
                  isnan(observed) ? NULL : format_integer(llround(observed)).text);
}

void prove_pgbench(const PgbenchRun *run, const Output *output, GPtrArray *proof)
{
    const PgbenchSummary summary = pgbench_parse(output->out);
    const bool aborted = strstr(output->err, "aborted") != NULL;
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
        /* Under a rate, pgbench ends once no transaction is due in the time that is left. */
        const double idle_seconds = run->rate ? 15.0 / run->rate : 0;
        g_autofree char *expected = g_strdup_printf("%d s", run->seconds);
        g_autofree char *observed = g_strdup_printf("%.1f s", summary.elapsed_seconds);
        proof_add(proof, "pgbench duration", expected, observed,
                  summary.elapsed_seconds + idle_seconds >= LEAST_SHARE_OF_DURATION * run->seconds);
    } else {
        prove_count(proof, "pgbench transactions", (int64_t)run->transactions * run->clients,
                    summary.processed + (isnan(summary.failed) ? 0 : summary.failed));
    }
}
