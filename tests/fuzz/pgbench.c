/* What pgbench prints, and the histogram of its latencies. */
#include "harness.h"

#include "workload/latency.h"
#include "workload/pgbench_output.h"

void fuzz(GBytes *input)
{
    g_autofree char *text = fuzz_string(input);
    const PgbenchSummary summary = pgbench_parse(text);
    g_assert_false(summary.tps < 0 || summary.elapsed_seconds < 0);
    g_free(pgbench_parse_script(text));

    g_autoptr(Latencies) latencies = latencies_parse(text);
    g_assert_false(latencies_percentile_ms(latencies, 99) < 0);
}
