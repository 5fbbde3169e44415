/* Tests workload keys in a level, and lists of rates, from the matrix to the plan and its record.
 */
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "matrix_fixture.h"
#include "plan/steps.h"
#include "store/describe.h"
#include "suite.h"

/* The workload is on line 1, and the levels a and b are on lines 4 and 5. */
#define LEVELS(keys, a, b)                                                                         \
    "workloads: {w: {" keys "}}\nfactors:\n  f:\n    a: {workloads: {w: {" a "}}}\n"               \
    "    b: {workloads: {w: {" b "}}}\n"

static const Workload *workload_of(const Plan *plan, unsigned variant, unsigned place)
{
    return variant_at(plan, variant)->workloads->pdata[place];
}

/* A word for each step: b for a boot, d for new data, s for a new server; or - for none. */
static void assert_steps_of_all(const char *matrix, const char *expected)
{
    g_autoptr(Plan) plan = plan_of(matrix, NULL);
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autoptr(GArray) steps = steps_of(plan, variant);
        g_autoptr(GString) words = g_string_new(NULL);
        FOR_EACH_VALUE (const Step, step, steps) {
            g_assert_true(g_ptr_array_find(variant->workloads, step->workload, NULL));
            g_string_append_printf(words, " %s%s%s", step->boots ? "b" : "",
                                   step->renews_data ? "d" : "", step->starts_server ? "s" : "-");
        }
        g_assert_cmpstr(words->str + 1, ==, expected);
    }
}

static CampaignRecord *record_of(const Plan *plan)
{
    CampaignRecord *campaign = campaign_record_new();
    FOR_EACH (const Variant, variant, plan->variants)
        record_settings(record_add_variant(campaign), variant);
    record_workloads(campaign, plan->variants);
    return campaign;
}

TEST(level_workloads, factors_merge_their_keys_over_the_workload)
{
    g_autoptr(Plan) plan =
        plan_of("workloads: {w: {duration: 3s, variables: {x: 1, y: 2}}, other: {}}\n"
                "factors:\n"
                "  p: {simple: {}, prepared: {workloads: {w: {protocol: prepared}}}}\n"
                "  v: {old: {}, new: {workloads: {w: {variables: {y: 3}, transactions: 7}}}}\n",
                NULL);
    const Workload *plain = workload_of(plan, 0, 0), *both = workload_of(plan, 3, 0);
    g_assert_cmpstr(plain->protocol, ==, "simple");
    g_assert_cmpstr(pairs_get(plain->variables, "y"), ==, "2");
    g_assert_cmpint(plain->duration_seconds, ==, 3);
    g_assert_cmpstr(both->protocol, ==, "prepared");
    g_assert_cmpstr(pairs_get(both->variables, "x"), ==, "1");
    g_assert_cmpstr(pairs_get(both->variables, "y"), ==, "3");
    g_assert_cmpint(both->transactions, ==, 7);
    g_assert_true(workload_of(plan, 0, 1) == workload_of(plan, 3, 1));
    g_assert_cmpuint(plan->matrix->workloads->len, ==, 5);
    g_assert_cmpuint(plan->warnings->len, ==, 0);
}

TEST(level_workloads, a_level_can_take_a_key_away)
{
    g_autofree char *setup = scratch_file("index.sql", "CREATE INDEX ON pgbench_accounts (bid);");
    g_autoptr(Plan) plan = plan_of(LEVELS("setup: index.sql, rate: 9, after: date, metric: tps", "",
                                          "setup: none, rate: none, after: null"),
                                   NULL);
    g_assert_true(file_is_same(workload_of(plan, 0, 0)->setup->path, setup));
    g_assert_null(workload_of(plan, 1, 0)->setup);
    g_assert_null(workload_of(plan, 1, 0)->hooks[HOOK_AFTER]);
    g_assert_cmpfloat(workload_of(plan, 1, 0)->rate, ==, 0);
}

TEST(level_workloads, an_untracked_setup_is_loaded_once_for_all_levels)
{
    g_free(scratch_file("made.sql", "\\! date\n"));
    g_autoptr(Plan) plan = plan_of(LEVELS("setup: made.sql", "", "protocol: prepared"), NULL);
    g_assert_nonnull(workload_of(plan, 1, 0)->setup->untracked_at);
    g_assert_cmpstr(workload_of(plan, 0, 0)->setup->campaign_id, ==,
                    workload_of(plan, 1, 0)->setup->campaign_id);
}

TEST(level_workloads, variants_need_common_cells_and_a_common_metric)
{
    assert_refused(LEVELS("", "", "clients: 8"), 5, "*differ in `clients`*`clients: [4, 16]`*");
    assert_refused(LEVELS("", "scale: 1", ""), 4, "*differ in `scale`*");
    assert_refused(LEVELS("", "", "size: 1GB"), 5, "*differ in `size`*");
    assert_refused(LEVELS("", "", "repeats: 2"), 5, "*differ in `repeats`*");
    assert_refused(LEVELS("", "", "reset: trial"), 5, "*differ in `reset`*");
    assert_refused(LEVELS("rate: [1, 2]", "", "rate: [1, 3]"), 5, "*differ in `rate`*");
    assert_refused(LEVELS("", "", "rate: 50"), 5,
                   "*by tps, and others by latency_ms*`metric: latency_ms`*");
}

TEST(level_workloads, levels_may_give_the_kind_but_must_agree_on_it)
{
    g_autoptr(Plan) plan =
        plan_of(LEVELS("prepare: SELECT 0", "query: SELECT 1", "query: SELECT 2"),
                &(Overrides){.duration = "3s"});
    g_assert_cmpstr(workload_kind_key(workload_of(plan, 1, 0)->kind), ==, "query");
    assert_refused(LEVELS("", "", "query: SELECT 2"), 5, "*as a `script` and others as a `query`*");
}

TEST(level_workloads, mistakes_name_the_line_of_the_level)
{
    assert_refused(LEVELS("", "", "protocol: fast"), 5, "protocol: \"fast\" is not*");
    assert_refused(LEVELS("", "", "protocl: simple"), 5, "unknown key \"protocl\"*protocol*");
    assert_refused("factors:\n  f: {a: {workloads: {raed: {rate: 1}}}}", 2,
                   "\"raed\" is none of the matrix's workloads*read*");
    assert_refused("factors:\n  f: {a: {workloads: {read: prepared}}}", 2, "*takes a map*");
    assert_refused("factors:\n  f: {a: {protocol: prepared}}", 2,
                   "*`workloads: {read: {protocol: ...}}`*");
    assert_refused("factors:\n  f: {a: {workloads: {read: {protocol: simple}}}}\n"
                   "  g: {b: {workloads: {read: {protocol: prepared}}}}",
                   3, "two factors set protocol differently*");
}

TEST(level_workloads, overrides_outrank_the_levels)
{
    const char *matrix = LEVELS("", "protocol: extended", "transactions: 5, protocol: prepared");
    g_autoptr(Plan) timed = plan_of(matrix, &(Overrides){.duration = "3s"});
    g_assert_cmpint(workload_of(timed, 1, 0)->duration_seconds, ==, 3);
    g_assert_cmpstr(workload_of(timed, 1, 0)->protocol, ==, "prepared");

    g_autoptr(Plan) one =
        plan_of(matrix, &(Overrides){.sets = ARGV("factors.f.b.workloads.w.duration=4s")});
    g_assert_cmpint(workload_of(one, 0, 0)->duration_seconds, ==, 10);
    g_assert_cmpint(workload_of(one, 1, 0)->duration_seconds, ==, 4);

    g_autoptr(Plan) scripted = plan_of(LEVELS("", "", "script: simple-update"),
                                       &(Overrides){.scripts = ARGV("tpcb-like")});
    g_assert_cmpstr(scripts_only_builtin(workload_of(scripted, 1, 0)->scripts), ==, "tpcb-like");

    g_autoptr(Plan) equal = plan_of(
        matrix, &(Overrides){.sets = ARGV("workloads.w.protocol=simple"), .duration = "3s"});
    g_assert_nonnull(strstr(equal->warnings->pdata[0], "b has the same configuration as a"));
}

TEST(level_workloads, only_leaves_out_the_workloads_of_other_variants)
{
    Matrix *matrix = matrix_of(LEVELS("", "", "script: tpcb-like"), NULL, NULL);
    g_autoptr(Plan) plan = plan_keeping(matrix, ARGV("a"), NULL);
    g_assert_cmpuint(plan->matrix->workloads->len, ==, 1);
    g_assert_false(workload_may_write(plan->matrix->workloads->pdata[0]));
}

TEST(level_workloads, what_one_variant_renews_all_renew)
{
    assert_steps_of_all(LEVELS("repeats: 2", "", "protocol: prepared"), "bds -");
    assert_steps_of_all(LEVELS("repeats: 2", "", "script: tpcb-like"), "bds ds");
    assert_steps_of_all(LEVELS("repeats: 2", "cache: cold", ""), "bds s");
}

TEST(level_workloads, unequal_lengths_are_not_sliced)
{
    g_autoptr(Plan) plan = plan_of(LEVELS("", "", "duration: 20s") "slice: auto", NULL);
    g_assert_cmpint(plan->slice_ms, ==, 0);
    g_autoptr(Plan) alike = plan_of(LEVELS("", "", "protocol: prepared") "slice: auto", NULL);
    g_assert_cmpint(alike->slice_ms, >, 0);
}

TEST(level_workloads, the_record_has_each_variants_own_keys_but_no_command)
{
    g_autoptr(Plan) plan =
        plan_of(LEVELS("metric: latency_ms", "", "rate: 2.5, before: echo private"), NULL);
    g_autoptr(CampaignRecord) campaign = record_of(plan);
    const VariantRecord *a = campaign->variants->pdata[0], *b = campaign->variants->pdata[1];
    const GPtrArray *shared = campaign_workload(campaign, "w")->conditions;
    g_assert_cmpstr(pairs_get(shared, "protocol"), ==, "simple");
    g_assert_cmpstr(pairs_get(shared, CONDITION_VARIED), ==, "rate, hooks");
    g_assert_cmpstr(pairs_get(a->settings, "workloads.w.hooks"), ==, "none");
    g_assert_cmpfloat(campaign_rate(campaign, a, "w"), ==, 0);
    g_assert_cmpfloat(campaign_rate(campaign, b, "w"), ==, 2.5);
    FOR_EACH (const Pair, setting, b->settings)
        g_assert_null(strstr(setting->value, "private"));
}

TEST(level_workloads, a_list_of_rates_runs_as_a_workload_for_each)
{
    g_autoptr(Plan) plan = plan_of(LEVELS("rate: [200, 0.5]", "", "protocol: prepared"), NULL);
    const Workload *slow = workload_of(plan, 1, 1);
    g_assert_cmpstr(workload_of(plan, 1, 0)->name, ==, "w@200");
    g_assert_cmpstr(slow->name, ==, "w@0.5");
    g_assert_cmpstr(slow->curve, ==, "w");
    g_assert_cmpfloat(slow->rate, ==, 0.5);
    g_assert_cmpstr(slow->protocol, ==, "prepared");
    g_assert_cmpstr(slow->metric->name, ==, METRIC_LATENCY);

    g_autoptr(Plan) single = plan_of(LEVELS("rate: [200]", "", ""), NULL);
    g_assert_cmpstr(workload_of(single, 0, 0)->name, ==, "w");
    g_assert_cmpfloat(workload_of(single, 0, 0)->rate, ==, 200);

    assert_steps_of_all(LEVELS("rate: [1, 2], script: tpcb-like", "", ""), "bds ds");
    assert_steps_of_all(LEVELS("rate: [1, 2], script: tpcb-like, reset: trial", "", ""), "bds -");
}

TEST(level_workloads, bad_lists_of_rates_are_refused)
{
    assert_refused(LEVELS("rate: []", "", ""), 1, "rate lists 0 rates*");
    assert_refused(LEVELS("rate: [5, 5.0]", "", ""), 1, "rate lists 5.0 twice*");
    assert_refused(LEVELS("rate: [5, fast]", "", ""), 1, "rate: \"fast\" is not a rate*");
    assert_refused(ONE_LEVEL "workloads: {w: {rate: [1, 2]}, w@2: {}}", 2, "w@2 is also the name*");
}
