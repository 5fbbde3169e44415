/* What a target says of its kernel, its server's mappings and its load, which may be cut short. */
#include "harness.h"

#include "base/text.h"
#include "probe/kernel_proof.h"
#include "probe/machine_facts.h"
#include "probe/placement.h"
#include "workload/telemetry.h"

static void prove_all(const Facts *facts)
{
    g_autoptr(GPtrArray) none = list_new(g_free);
    g_autoptr(GPtrArray) files = pairs_new();
    pairs_set(files, "/proc/sys/vm/swappiness", "1");
    const Expected expected = {.page_sizes = controller_page_sizes(),
                               .default_page_kb = 2048,
                               .thp = "never",
                               .kernel_files = files,
                               .segment_page_kb = 2048,
                               .segment_is_in_pool = true,
                               .numa = {NUMA_BIND, 0}};
    const Segment segment = segment_find(facts);

    g_autoptr(GPtrArray) proof = proof_new();
    prove_fresh_boot(facts, &(BootIdentity){"T", "hugepages=9", "6.1.0", none}, proof);
    prove_kernel_state(facts, &expected, proof);
    prove_segment(&segment, &expected, proof);
    prove_bound_node(facts, &expected, proof, NULL);
    prove_placement(facts, expected.numa, proof);
    prove_placement(facts, (Numa){NUMA_INTERLEAVE, 0}, proof);
    prove_server_cpus(facts, "0-1", proof);
    g_autoptr(GError) error = NULL;
    if (proof_holds(proof, "the proof failed", &error))
        g_assert_cmpint(segment.page_kb, ==, expected.segment_page_kb);
}

void fuzz(GBytes *input)
{
    g_autofree char *text = fuzz_string(input);
    g_autoptr(Facts) facts = facts_parse(text);
    prove_all(facts);

    g_autoptr(GPtrArray) machine = pairs_new();
    machine_describe(facts, machine);
    g_autoptr(GPtrArray) shares = list_new(g_free);
    placement_find(facts, &(Nodes){0}, shares);
    FOR_EACH (const NodeShare, share, shares)
        g_assert_true(share->share_pct >= 0 && share->share_pct < 100.001);

    g_autoptr(TrialRecord) trial = trial_record_new();
    MeasurementRecord *measurement =
        record_add_measurement(record_add_start(record_add_boot(trial)));
    telemetry_record_usage(measurement, facts, 1, 1);
    g_assert_cmpint(measurement->cpus, >=, 0);
}
