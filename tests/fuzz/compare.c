/* A file for `labrun compare`, from its reading to the printed verdict. */
#include "harness.h"

#include <math.h>

#include "compare/findings.h"
#include "compare/input.h"

static const MetricRequest by_default = {NULL, BETTER_NEITHER};

static Input *fixed_baseline(void)
{
    Input *baseline = input_new("old", by_default);
    g_autoptr(GPtrArray) unknown = pairs_new();
    const RunMetric metric = {*metric_kind(METRIC_TPS), .is_assumed = true};
    for (int tps = 100; tps < 103; tps++)
        input_add_run(baseline, unknown, &metric, (Run){.value = tps});
    return baseline;
}

void fuzz(GBytes *input)
{
    g_autoptr(GPtrArray) inputs = list_new(input_free);
    Input *subject = input_new("new", by_default);
    g_ptr_array_add(inputs, fixed_baseline());
    g_ptr_array_add(inputs, subject);

    g_autofree char *path = fuzz_file("runs.txt", input);
    g_autoptr(GError) error = NULL;
    g_autoptr(Findings) findings =
        input_read(subject, path, &error) ? findings_new(inputs, 2, &error) : NULL;
    assert_result_or_refusal(findings != NULL, error);
    if (!findings)
        return;

    FOR_EACH (const RunGroup, group, subject->groups)
        FOR_EACH_VALUE (const Run, run, group->runs)
            g_assert_true(isfinite(run->value) && run->value > 0);
    g_free(compare_text(findings));
    json_decref(compare_json(findings));
}
