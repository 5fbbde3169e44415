#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "matrix_fixture.h"
#include "suite.h"

static const char *setting_of(const Plan *plan, unsigned index, const char *name)
{
    return pairs_get(variant_at(plan, index)->asked->postgres, name);
}

static const Workload *first_workload(const Plan *plan)
{
    return plan->matrix->workloads->pdata[0];
}

TEST(matrix, needs_only_factors)
{
    g_autoptr(Plan) plan = plan_of("factors:\n  run:\n    a:\n    b: {}", NULL);
    g_assert_cmpuint(plan->variants->len, ==, 2);
    g_assert_cmpint(plan->matrix->rounds, ==, 6);
    g_assert_cmpfloat(plan->matrix->margin_pct, ==, 2);
    g_assert_cmpstr(scripts_only_builtin(first_workload(plan)->scripts), ==, "select-only");
}

TEST(matrix, refuses_bad_structure)
{
    assert_refused("rounds: 2", 1, "no factors");
    assert_refused(ONE_LEVEL "round: 2", 2, "unknown key \"round\"*did you mean \"rounds\"");
    assert_refused(ONE_LEVEL "rounds: 2\nrounds: 3", 3, "duplicate key*line 2");
    assert_refused(ONE_LEVEL "postgres:\n  work_mem: 1MB\n  Work_Mem: 2MB", 4, "duplicate key");
    assert_refused(ONE_LEVEL "vm:\n\tcpus: 2", 3, "not valid YAML*spaces");
    assert_refused(ONE_LEVEL "vm: *missing", 2, "unknown alias");
    assert_refused(ONE_LEVEL "vm: 4GB", 2, "must be a map");
    assert_refused(ONE_LEVEL "exclude: {run: b}", 2, "no level \"b\"");
    assert_refused(ONE_LEVEL "quick: {rounds: none}", 2, "not a valid count");
    assert_refused(ONE_LEVEL "quick: {workloads: {raed: {}}}", 2, "none of the matrix's workloads");
    assert_refused("factors: {run: [a, b]}", 1, "needs a map of levels");
    assert_refused("factors: {run: {a/b: {}}}", 1, "cannot name a level");
    assert_refused("factors: {run: {a: {rounds: 2}}}", 1, "unknown key");
}

TEST(matrix, refuses_bad_values)
{
    assert_refused(ONE_LEVEL "vm: {memory: 4096}", 2, "not a size");
    assert_refused(ONE_LEVEL "margin: 2", 2, "percentage");
    assert_refused(ONE_LEVEL "cmdline: nowhere", 2, "no cmdline is named");
    assert_refused(ONE_LEVEL "sysfs: {../etc/passwd: x}", 2, "cannot set");
    assert_refused(ONE_LEVEL "postgres: {port: 1}", 2, "labrun sets port itself");
    assert_refused(ONE_LEVEL "postgres: {huge_pages: maybe}", 2, "on, off or try");
    assert_refused(ONE_LEVEL "postgres: {huge_page_size: 4MB}", 2, "2MB or 1GB");
    assert_refused(ONE_LEVEL "postgres: {shared_buffers: 1XB}", 2, "a number and a unit");
    assert_refused(ONE_LEVEL "postgres: {shared_buffers: 0}", 2, "from 128kB");
    assert_refused(ONE_LEVEL "postgres: {shared_buffers: 9TB}", 2, "under 8TB");
    assert_refused(ONE_LEVEL "postgres: {work_mem: [1MB, 2MB]}", 2, "single value");
    assert_refused(ONE_LEVEL "workloads: {w: {duration: 3}}", 2, "not a duration");
    assert_refused(ONE_LEVEL "workloads: {w: {duration: 1500ms}}", 2, "whole seconds");
    assert_refused(ONE_LEVEL "workloads: {w: {duration: 1s, transactions: 9}}", 2, "both");
    assert_refused(ONE_LEVEL "workloads: {w: {clients: [2, 2]}}", 2, "twice");
    assert_refused(ONE_LEVEL "workloads: {w: {script: select}}", 2, "built-in scripts are");
}

TEST(matrix, maps_merge_by_key_and_sizes_are_respelt)
{
    g_autoptr(Plan) plan = plan_of("postgres: {work_mem: 1 mb, jit: off}\n"
                                   "factors: {f: {a: {}, b: {postgres: {WORK_MEM: 1.5G}}}}",
                                   NULL);
    g_assert_cmpstr(setting_of(plan, 0, "work_mem"), ==, "1MB");
    g_assert_cmpstr(setting_of(plan, 1, "work_mem"), ==, "1536MB");
    g_assert_cmpstr(setting_of(plan, 1, "jit"), ==, "off");
}

TEST(matrix, two_factors_may_agree_but_not_differ)
{
#define JIT_ON "factors:\n  f: {a: {postgres: {jit: on}}}\n"
    g_autoptr(Plan) plan = plan_of(JIT_ON "  g: {b: {postgres: {jit: true}}}", NULL);
    g_assert_cmpuint(plan->variants->len, ==, 1);
    assert_refused(JIT_ON "  g: {b: {postgres: {jit: off}}}", 3, "jit differently*m.yaml:2");
}

TEST(matrix, expands_anchors_and_merge_keys)
{
    g_autoptr(Plan) plan = plan_of("x-base: &base {jit: off, work_mem: 1MB}\n"
                                   "postgres: {<<: *base, work_mem: 2MB}\n" ONE_LEVEL,
                                   NULL);
    g_assert_cmpstr(setting_of(plan, 0, "jit"), ==, "off");
    g_assert_cmpstr(setting_of(plan, 0, "work_mem"), ==, "2MB");
}

TEST(override, order_is_top_level_quick_set)
{
    const char *text = "postgres: {a: top, b: top, c: top, d: top}\n"
                       "factors: {f: {x: {postgres: {b: level, c: level, d: level}}}}\n"
                       "quick: {postgres: {c: quick, d: quick}}";
    g_autoptr(Plan) plan =
        plan_of(text, &(Overrides){.quick = true, .sets = ARGV("postgres.d=set")});
    g_assert_cmpstr(setting_of(plan, 0, "a"), ==, "top");
    g_assert_cmpstr(setting_of(plan, 0, "b"), ==, "level");
    g_assert_cmpstr(setting_of(plan, 0, "c"), ==, "quick");
    g_assert_cmpstr(setting_of(plan, 0, "d"), ==, "set");

    g_autoptr(Plan) plain = plan_of(text, NULL);
    g_assert_cmpstr(setting_of(plain, 0, "c"), ==, "level");
}

TEST(override, paths_may_hold_names_with_dots)
{
    const Overrides overrides = {.sets = ARGV("factors.kernel.6.12.sysctl.vm.swappiness=1")};
    g_autoptr(Plan) plan = plan_of("factors: {kernel: {6.1: {}, 6.12: {}}}", &overrides);
    g_assert_cmpuint(variant_at(plan, 0)->asked->sysctl->len, ==, 0);
    g_assert_cmpstr(pairs_get(variant_at(plan, 1)->asked->sysctl, "/proc/sys/vm/swappiness"), ==,
                    "1");
}

TEST(override, duration_replaces_transactions)
{
    const Overrides overrides = {
        .rounds = "3", .duration = "1min", .sets = ARGV("workloads.w.clients=[1, 8]")};
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "workloads: {w: {transactions: 50}}", &overrides);
    g_assert_cmpint(plan->matrix->rounds, ==, 3);
    g_assert_cmpint(first_workload(plan)->duration_seconds, ==, 60);
    g_assert_cmpint(first_workload(plan)->transactions, ==, 0);
    g_assert_cmpuint(first_workload(plan)->clients->len, ==, 2);
}

TEST(override, mistakes_name_the_option)
{
    const char *const cases[][2] = {
        {"rounds", "--set rounds is not KEY=VALUE*"},
        {"vm.memroy=1GB", "--set: unknown key*did you mean \"memory\"*"},
        {"factors.run.b.hugepages=1", "--set: \"b\" is none of the matrix's levels*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(matrix_of(ONE_LEVEL, &(Overrides){.sets = ARGV(cases[i][0])}, &error));
        assert_bad_input(error, cases[i][1]);
    }
}

TEST(matrix, a_saved_matrix_stands_alone)
{
    g_autofree char *cmdline = scratch_file("own.cmdline", "hugepages=7\n");
    g_autofree char *script = scratch_file("own.sql", "SELECT 1;\n");
    g_autoptr(Plan) plan = plan_of("workloads: {w: {script: own.sql}}\n"
                                   "factors: {f: {a: , b: {cmdline: own.cmdline}}}",
                                   &(Overrides){.rounds = "3"});
    g_autofree char *folder = path_join(g_get_home_dir(), "results");
    g_assert_true(folder_make(folder, NULL) && matrix_save(plan->matrix, folder, NULL));
    g_assert_true(tree_remove(cmdline, NULL) && tree_remove(script, NULL));

    g_autoptr(GError) error = NULL;
    g_autofree char *saved = path_join(folder, "matrix.yaml");
    Matrix *matrix = matrix_load(saved, &(Overrides){0}, &error);
    g_assert_no_error(error);
    g_autoptr(Plan) again = plan_keeping(matrix, NULL, NULL);
    g_assert_cmpint(again->matrix->rounds, ==, 3);
    const Script *saved_script = first_workload(again)->scripts->pdata[0];
    g_assert_cmpstr(saved_script->text, ==, "SELECT 1;\n");
    g_assert_cmpstr(variant_at(again, 1)->applied.cmdline, ==, "hugepages=7");
}
