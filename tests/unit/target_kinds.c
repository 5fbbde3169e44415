/* Every kind of target must keep the contract of plan/target_kind.h. */
#include "matrix_fixture.h"
#include "plan/estimate.h"
#include "suite.h"
#include "target/kinds.h"

TEST(target_kinds, every_kind_has_what_is_required)
{
    for (const TargetKind *const *each = target_kinds; *each; each++) {
        const TargetKind *kind = *each;
        g_assert_true(target_kind_named(kind->name) == kind);
        g_assert_true(target_words(kind->name) == &kind->words);
        g_assert_true(kind->check_machine && kind->open && kind->memory_user);
        g_assert_true(kind->boots || kind->observe_kernel);
        g_assert_true(!kind->runs_on_controller || kind->memory_key);
        g_assert_true(kind->words.description && kind->words.emulated_subject);

        const InapplicableKeys *keys = &kind->inapplicable;
        if (keys->ignored || keys->refused)
            g_assert_true(keys->machine && keys->reason && keys->alternative);
    }
}

TEST(target_kinds, the_options_to_rerun_select_the_same_kind)
{
    g_assert_null(target_kinds[0]->option);
    g_assert_cmpstr(target_kinds[0]->words.rerun_options, ==, "");
    for (const TargetKind *const *kind = target_kinds + 1; *kind; kind++) {
        g_autofree char *options =
            g_strconcat(" --", (*kind)->option, (*kind)->takes_hosts ? " NAME" : "", NULL);
        g_assert_cmpstr((*kind)->words.rerun_options, ==, options);
    }
}

TEST(target_kinds, every_kind_can_plan_and_estimate)
{
    for (const TargetKind *const *kind = target_kinds; *kind; kind++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Plan) plan = try_plan_on(*kind, ONE_LEVEL, NULL, &error);
        g_assert_no_error(error);
        const double native_seconds = estimate_campaign_seconds(plan, ACCEL_KVM);
        g_assert_cmpfloat(native_seconds, >, 0);
        g_assert_cmpfloat(native_seconds, <, 3600);
        g_assert_cmpint(estimate_memory_bytes(plan), >, 0);
    }
}

TEST(target_kinds, an_unknown_kind_can_still_be_reported)
{
    g_assert_null(target_kind_named("container"));
    g_assert_null(target_kind_named(NULL));
    g_assert_null(target_words("container")->description);
    g_assert_cmpstr(target_words(NULL)->rerun_options, ==, "");
}
