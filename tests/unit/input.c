/* Matrices and recipes as people write them. */
#include "base/process.h"
#include "base/text.h"
#include "config/recipe.h"
#include "matrix_fixture.h"
#include "suite.h"

static void assert_applied(const char *name, const char *given, const char *expected)
{
    g_autofree char *text = g_strdup_printf(ONE_LEVEL "postgres: {%s: %s}", name, given);
    g_autoptr(Plan) plan = plan_of(text, NULL);
    g_assert_cmpstr(pairs_get(variant_at(plan, 0)->applied.postgres, name), ==, expected);
}

TEST(input, sizes_and_times_reach_the_server_in_its_own_spelling)
{
    for (const char *const *size = ARGV("1G", "1GB", "1 GiB", "1gb", "'1024 m'"); *size; size++)
        assert_applied("shared_buffers", *size, "1GB");
    assert_applied("backend_flush_after", "2m", "2MB");
    assert_applied("checkpoint_timeout", "2m", "120s");
    assert_applied("checkpoint_timeout", "30min", "30min");
    assert_applied("autovacuum_naptime", "1 hour", "3600s");
    assert_applied("log_min_duration_statement", "0.5 sec", "500ms");
    assert_applied("vacuum_cost_delay", "0.25ms", "250us");
    assert_applied("cluster_name", "2m", "2m");
}

TEST(input, every_spelling_of_on_asks_for_huge_pages)
{
    for (const char *const *on = ARGV("on", "ON", "true", "'on'", "Yes"); *on; on++) {
        g_autofree char *text =
            g_strdup_printf(ONE_LEVEL "append: hugepages=auto\npostgres: {huge_pages: %s}", *on);
        g_autoptr(Plan) plan = plan_of(text, NULL);
        g_assert_cmpint(variant_at(plan, 0)->expected.segment_page_kb, ==, 2048);
    }
}

TEST(input, two_spellings_of_one_time_agree)
{
    g_autoptr(Plan) plan = plan_of("factors:\n"
                                   "  a: {x: {postgres: {checkpoint_timeout: 60s}}}\n"
                                   "  b: {y: {postgres: {checkpoint_timeout: 1min}}}",
                                   NULL);
    g_assert_cmpuint(plan->variants->len, ==, 1);
}

TEST(input, merged_levels_keep_their_place_so_the_baseline_stays)
{
    g_autoptr(Plan) plan = plan_of("x-usual: &usual {a: {}, b: {}}\n"
                                   "factors: {run: {<<: *usual, c: {}, a: {append: nosmt}}}",
                                   NULL);
    g_assert_cmpstr(variant_at(plan, 0)->name, ==, "a");
    g_assert_cmpstr(variant_at(plan, 0)->applied.cmdline, ==, "nosmt");
    g_assert_cmpstr(variant_at(plan, 1)->name, ==, "b");
    g_assert_cmpstr(variant_at(plan, 2)->name, ==, "c");
}

TEST(input, tabs_are_allowed_but_for_indenting)
{
    g_autoptr(Plan) plan = plan_of("rounds:\t3\t# why\n\t\n\t# why\n" ONE_LEVEL
                                   "workloads:\n  w:\n    before: |\n      a\n      \t# b\n",
                                   NULL);
    const Workload *workload = plan->matrix->workloads->pdata[0];
    g_assert_cmpint(plan->matrix->rounds, ==, 3);
    g_assert_cmpstr(workload->hooks[HOOK_BEFORE], ==, "a\n\t# b\n");
    assert_refused(ONE_LEVEL "vm:\n\tcpus: 2", 3, "indent with spaces");
}

TEST(input, invisible_characters_are_named)
{
    assert_refused(ONE_LEVEL "vm:\n\u00a0\u00a0cpus: 2", 3, "no-break space");
    assert_refused(ONE_LEVEL "vm: {cpus:\u00a02}", 2, "no-break space");
    assert_refused(ONE_LEVEL "description: \"a\\0b\"", 2, "cut this value short");
}

TEST(input, a_bad_value_after_good_ones_is_refused)
{
    assert_refused(ONE_LEVEL "postgres: {work_mem: 4MB, jit: [on, off]}", 2, "a single value");
    assert_refused(ONE_LEVEL "sysctl: {vm.swappiness: 1, vm.a: }", 2, "has no value");
    assert_refused(ONE_LEVEL "initdb: [\"'\", {}]", 2, "a single value");
    assert_refused(ONE_LEVEL "build: {configure: [--prefix=/a, []]}", 2, "a single value");
}

TEST(input, a_list_of_cpus_may_have_spaces)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "vm:\n  pin: 2, 5", NULL);
    g_autofree char *cpus = cpu_set_format(&variant_at(plan, 0)->asked->vm.pin_cpus);
    g_assert_cmpstr(cpus, ==, "2,5");
}

TEST(input, a_quoted_sysctl_parameter_is_read_back_from_its_file)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "append: '\"sysctl.kernel.sem=1 2 3 4\"'", NULL);
    const GPtrArray *files = variant_at(plan, 0)->expected.kernel_files;
    g_assert_cmpuint(files->len, ==, 1);
    g_assert_cmpstr(pairs_get(files, "/proc/sys/kernel/sem"), ==, "1 2 3 4");
}

TEST(input, a_recipes_script_is_text_but_its_files_are_bytes)
{
    static const char saved[] = "\ufeff#!/bin/sh\r\ntrue\r\n";
    g_free(scratch_file("part", saved));
    g_autofree char *path =
        scratch_file("r.yaml", "{suite: bookworm, postgres: 15, script: part, files: {/a: part}}");
    g_autoptr(Recipe) recipe = recipe_load(path, NULL);
    g_autoptr(GBytes) clean = g_bytes_new_static("#!/bin/sh\ntrue\n", 15);
    g_autoptr(GBytes) as_saved = g_bytes_new_static(saved, strlen(saved));
    g_assert_true(g_bytes_equal(recipe->script->contents, clean));
    g_assert_true(g_bytes_equal(((RecipeFile *)recipe->files->pdata[0])->contents, as_saved));
}
