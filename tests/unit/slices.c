/* When a plan is sliced, and how the trial loop runs a sliced round. */
#include "suite.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/text.h"
#include "base/units.h"
#include "fake_target.h"
#include "matrix_fixture.h"
#include "store_fixture.h"
#include "target/kinds.h"

#define TWO_LEVELS "factors: {run: {a: {}, b: {}}}\n"

static Plan *plan_on(const char *kind, const char *text)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = try_plan_on(target_kind_named(kind), text, NULL, &error);
    g_assert_no_error(error);
    return plan;
}

static void assert_off(const Plan *plan, const char *pattern)
{
    const char *reason = pairs_get(plan->conditions, CONDITION_SLICES_OFF);
    g_assert_cmpint(plan->slice_ms, ==, 0);
    if (!reason || !g_pattern_match_simple(pattern, reason))
        g_error("expected a reason like \"%s\", not: %s", pattern, reason);
}

TEST(slices, are_on_by_default_only_under_automatic_rounds)
{
    static const struct {
        const char *kind;
        const char *text;
        int slice_ms;
    } cases[] = {
        {"local", TWO_LEVELS, 0},
        {"local", "rounds: auto\n" TWO_LEVELS, 50},
        {"host", "rounds: auto\n" TWO_LEVELS, 50},
        {"vm", "rounds: auto\n" TWO_LEVELS, 100},
        {"local", "rounds: auto\nslice: off\n" TWO_LEVELS, 0},
        {"local", "slice: auto\n" TWO_LEVELS, 50},
        {"vm", "slice: 2s\n" TWO_LEVELS, 2000},
        {"local", "slice: 20ms\n" ONE_LEVEL, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Plan) plan = plan_on(cases[i].kind, cases[i].text);
        g_assert_cmpint(plan->slice_ms, ==, cases[i].slice_ms);
        g_assert_null(pairs_get(plan->conditions, CONDITION_SLICES_OFF));
    }
}

TEST(slices, are_left_off_where_a_workload_would_be_distorted)
{
    static const char *const cases[][2] = {
        {"cache: cold", "*w starts cold*"},
        {"rate: 100", "*w has a rate*"},
        {"script: tpcb-like", "*w writes*"},
        {"script: [select-only@9, simple-update]", "*w writes*"},
        {"during: sleep 9", "*`during`*"},
        {"metric: context_switches_per_tx", "*for the whole machine*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("slice: auto\nworkloads: {w: {%s}}\n" TWO_LEVELS, cases[i][0]);
        g_autoptr(Plan) plan = plan_on("local", text);
        assert_off(plan, cases[i][1]);
    }
}

TEST(slices, that_are_asked_for_are_refused_or_warned_of)
{
    assert_refused("workloads: {w: {during: sleep 9}}\nslice: 50ms\n" TWO_LEVELS, 2,
                   "*cannot be sliced*`during`*");
    g_autoptr(Plan) plan =
        plan_on("local", "slice: 50ms\nworkloads: {w: {script: tpcb-like}}\n" TWO_LEVELS);
    g_assert_cmpint(plan->slice_ms, ==, 50);
    g_autofree char *warnings = strings_join(plan->warnings, "\n");
    g_assert_true(g_pattern_match_simple("*Slices may distort*w writes*", warnings));
}

TEST(slices, must_give_each_variant_more_than_one_turn)
{
    assert_refused("workloads: {w: {duration: 3s}}\nslice: 2s\n" TWO_LEVELS, 2,
                   "*cannot be sliced*3 s*less than 2 turns of 2000 ms*");
    g_autoptr(Plan) plan =
        plan_on("local", "workloads: {w: {duration: 4s}}\nslice: 2s\n" TWO_LEVELS);
    g_assert_cmpint(plan->slice_ms, ==, 2000);
}

TEST(slices, need_one_boot_on_a_host_but_not_in_vms)
{
    for (const char *const *level = ARGV("append: mitigations=off", "sysctl: {vm.swappiness: 1}");
         *level; level++) {
        g_autofree char *text =
            g_strdup_printf("slice: auto\nfactors: {k: {a: {}, b: {%s}}}", *level);
        g_autoptr(Plan) on_host = plan_on("host", text);
        assert_off(on_host, "*a and b differ in the kernel*");
        g_autoptr(Plan) in_vms = plan_on("vm", text);
        g_assert_cmpint(in_vms->slice_ms, >, 0);
    }
    g_autoptr(Plan) many =
        plan_on("host", "slice: auto\nfactors: {run: {a: {}, b: {}, c: {}, d: {}, e: {}}}");
    assert_off(many, "*5 variants*only 4*");
}

#define LARGE "postgres: {shared_buffers: 2GB}\nworkloads: {w: {scale: 100}}\n" TWO_LEVELS

TEST(slices, need_memory_for_every_segment_and_copy_of_the_data)
{
    g_autoptr(Plan) plan = plan_on("host", "slice: auto\n" LARGE);
    g_assert_true(plan_fit_slices(plan, 16 * GIB, NULL));
    g_assert_cmpint(plan->slice_ms, ==, 50);
    g_assert_true(plan_fit_slices(plan, 8 * GIB, NULL));
    assert_off(plan, "*together need about 8.* GB of memory, and 8 GB is available*");

    g_autoptr(Plan) asked = plan_on("host", "slice: 50ms\n" LARGE);
    g_autoptr(GError) error = NULL;
    g_assert_false(plan_fit_slices(asked, 8 * GIB, &error));
    g_assert_error(error, LAB_ERROR, ERROR_NOT_READY);
}

TEST(slices, need_a_pool_for_all_segments_on_huge_pages)
{
    g_autoptr(Plan) plan =
        plan_on("host", "slice: auto\nappend: hugepagesz=2M hugepages=100\n"
                        "postgres: {shared_buffers: 128MB, huge_pages: on}\n" TWO_LEVELS);
    g_assert_true(plan_fit_slices(plan, 16 * GIB, NULL));
    assert_off(plan, "*pages of 2 MB, and the pool has fewer*");
}

/* An attempt is written as ROUND.ROUND_ATTEMPT:OUTCOME/SLICE. */
static void assert_stored(const char *results, const char *variant, const char *expected)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT round || '.' || round_attempt || ':' || coalesce(cause, status) || '/' || slice_ms "
        "FROM trials WHERE variant_name = '%s' ORDER BY id",
        variant);
    g_autofree char *lines = ask_stored(results, sql);
    g_assert_cmpstr(g_strdelimit(g_strchomp(lines), "\n", ' '), ==, expected);
}

static char *run_two_rounds(const char *slice, FakeRun run)
{
    g_autofree char *text = g_strdup_printf("rounds: 2\nslice: %s\n" TWO_LEVELS, slice);
    g_autoptr(Plan) plan = plan_of(text, NULL);
    char *results = empty_folder();
    g_assert_true(fake_campaign_run(&run, plan, results, NULL));
    return results;
}

TEST(slices, a_retry_runs_the_whole_round_again)
{
    g_autofree char *results =
        run_two_rounds("70ms", (FakeRun){.variant = "b", .outcomes = {FAKE_LOST}, .retries = 1});
    assert_stored(results, "a", "1.1:ok/70 1.2:ok/70 2.1:ok/70");
    assert_stored(results, "b", "1.1:target_lost/70 1.2:ok/70 2.1:ok/70");
}

TEST(slices, a_variant_that_is_given_up_leaves_the_others_running)
{
    g_autofree char *results = run_two_rounds(
        "70ms", (FakeRun){.variant = "b", .outcomes = {FAKE_BAD_SETTING}, .retries = 1});
    assert_stored(results, "a", "1.1:ok/70 2.1:ok/70");
    assert_stored(results, "b", "1.1:other/70 2.1:other/0");
}

TEST(slices, a_distortion_ends_automatic_slices_and_fails_others)
{
    const FakeRun run = {.variant = "b", .outcomes = {FAKE_DISTORTED}};
    g_autofree char *automatic = run_two_rounds("auto", run);
    for (const char *const *variant = ARGV("a", "b"); *variant; variant++)
        assert_stored(automatic, *variant, "1.1:slices_distort/100 1.2:ok/0 2.1:ok/0");
    g_autofree char *asked = run_two_rounds("70ms", run);
    assert_stored(asked, "b", "1.1:other/70 2.1:other/0");
}

TEST(slices, a_killed_round_is_resumed_whole)
{
    g_autoptr(Plan) plan = plan_of("rounds: 2\nslice: 70ms\n" TWO_LEVELS, NULL);
    g_autofree char *results = empty_folder();
    const FakeRun killed = {.outcomes = {FAKE_OK, FAKE_OK, FAKE_OK, FAKE_SIGKILL}};
    g_assert_true(WIFSIGNALED(fake_campaign_run_in_child(&killed, plan, results)));
    g_assert_true(fake_campaign_run(&(FakeRun){0}, plan, results, NULL));
    for (const char *const *variant = ARGV("a", "b"); *variant; variant++)
        assert_stored(results, *variant, "1.1:ok/70 2.1:interrupted/0 2.1:ok/70");
}
