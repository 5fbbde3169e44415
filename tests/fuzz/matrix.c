/* From a matrix to a plan, for each kind of target. A last line of "#KEY=VALUE" is a --set. */
#include "harness.h"

#include "plan/estimate.h"
#include "target/kinds.h"

static void check_plan(const Plan *plan)
{
    g_assert_cmpuint(plan->variants->len, >, 0);
    g_assert_cmpuint(plan->schedule->len, ==, plan->variants->len * plan->matrix->rounds);
    g_assert_cmpfloat(estimate_campaign_seconds(plan, ACCEL_KVM), >, 0);
    g_assert_cmpint(estimate_memory_bytes(plan), >, 0);
    g_assert_cmpint(estimate_disk_bytes(plan), >, 0);
}

void fuzz(GBytes *input)
{
    g_autofree char *text = fuzz_string(input);
    const char *last_line = strrchr(text, '\n') ?: "";
    const char *const sets[] = {g_str_has_prefix(last_line, "\n#") ? last_line + 2 : NULL, NULL};
    const Overrides overrides = {.sets = sets};
    const TargetKind *kind = target_kinds[strlen(text) % 3];

    g_autofree char *path = fuzz_file("matrix.yaml", input);
    g_autoptr(GError) error = NULL;
    g_autoptr(Mistakes) mistakes = mistakes_new();
    Matrix *matrix = matrix_read(path, &overrides, mistakes);
    g_autoptr(Plan) plan =
        matrix ? plan_new(matrix, &(TargetRequest){.kind = kind}, NULL, 1, mistakes) : NULL;
    const bool is_sound = mistakes_report(mistakes, &error);
    assert_result_or_refusal(is_sound, error);
    if (is_sound && plan)
        check_plan(plan);
}
