#include "base/file.h"
#include "base/process.h"
#include "matrix_fixture.h"
#include "plan/steps.h"
#include "suite.h"

#define WORKLOAD(keys) ONE_LEVEL "workloads: {w: {" keys "}}"

static const Workload *first_workload(const Plan *plan)
{
    return plan->matrix->workloads->pdata[0];
}

/* A word for each step: b for a boot, d for new data, s for a new server; or - for none. */
static void assert_steps(const char *matrix, const char *expected)
{
    g_autoptr(Plan) plan = plan_of(matrix, NULL);
    g_autoptr(GArray) steps = steps_of(plan, variant_at(plan, 0));
    g_autoptr(GString) words = g_string_new(NULL);
    FOR_EACH_VALUE (const Step, step, steps)
        g_string_append_printf(words, " %s%s%s", step->boots ? "b" : "",
                               step->renews_data ? "d" : "", step->starts_server ? "s" : "-");
    g_assert_cmpstr(words->str + 1, ==, expected);
}

TEST(workload, data_is_renewed_only_where_it_may_have_changed)
{
    assert_steps(WORKLOAD("scale: [1, 2], clients: [1, 2]"), "bds - ds -");
    assert_steps(WORKLOAD("script: tpcb-like, repeats: 2"), "bds ds");
    assert_steps(WORKLOAD("script: [select-only@9, simple-update], repeats: 2"), "bds ds");
    assert_steps(WORKLOAD("after: 'true', repeats: 2"), "bds ds");
    assert_steps(WORKLOAD("cache: cold, repeats: 2"), "bds s");
    assert_steps(ONE_LEVEL "workloads: {a: {}, b: {script: tpcb-like}, c: {}}", "bds - ds");
    assert_steps(ONE_LEVEL "workloads: {a: {cache: prewarmed}, b: {}}", "bds ds");
}

TEST(workload, reset_trial_shares_data_within_one_workload_and_scale)
{
    assert_steps(WORKLOAD("script: tpcb-like, scale: [1, 2], repeats: 2, reset: trial"),
                 "bds - ds -");
    assert_steps(WORKLOAD("script: tpcb-like, repeats: 3, reset: trial") "\nreboot: measurement",
                 "bds bs bs");
    assert_steps(WORKLOAD("repeats: 2") "\nreboot: measurement", "bds bds");
    assert_steps(ONE_LEVEL "workloads: {a: &a {script: tpcb-like, reset: trial}, b: *a}", "bds ds");
}

TEST(workload, sizes_become_scales_that_all_variants_share)
{
    const char *matrix = "workloads: {w: {size: [150MB, 50%, 151MB, 1kB]}}\n"
                         "factors: {b: {x: {postgres: {shared_buffers: 600MB}}, y: {}}}";
    g_autoptr(Plan) plan = plan_of(matrix, NULL);
    const GArray *scales = first_workload(plan)->scales;
    const int expected[] = {10, 20, 1};
    g_assert_cmpmem(scales->data, scales->len * sizeof(int), expected, sizeof expected);
    g_assert_nonnull(strstr(plan->warnings->pdata[0], "relative to the buffers of x, 600 MB"));

    g_autoptr(Plan) scaled = plan_of(matrix, &(Overrides){.sets = ARGV("workloads.w.scale=3")});
    g_assert_cmpint(g_array_index(first_workload(scaled)->scales, int, 0), ==, 3);
}

static bool needs_driver_tables(const char *script, const char *setup)
{
    g_free(scratch_file("script.sql", script));
    g_free(scratch_file("setup.sql", setup));
    g_autoptr(Plan) plan = plan_of(WORKLOAD("script: script.sql, setup: setup.sql"), NULL);
    return first_workload(plan)->setup->needs_driver_tables;
}

TEST(workload, pgbench_tables_are_loaded_where_used_and_not_created)
{
    g_assert_false(needs_driver_tables("TABLE t", "CREATE TABLE t ()"));
    g_assert_true(needs_driver_tables("TABLE pgbench_tellers", ""));
    g_assert_true(needs_driver_tables("TABLE t", "CREATE VIEW t AS TABLE pgbench_accounts"));
    g_assert_false(
        needs_driver_tables("TABLE pgbench_accounts", "CREATE TABLE public.pgbench_accounts ()"));
}

TEST(workload, a_setup_that_changed_is_not_loaded)
{
    g_free(scratch_file("setup.sql", "SELECT 1"));
    g_autoptr(Plan) plan = plan_of(WORKLOAD("setup: setup.sql"), NULL);
    g_free(scratch_file("setup.sql", "SELECT 2"));
    g_autoptr(GError) error = NULL;
    const Setup *setup = first_workload(plan)->setup;
    g_assert_null(setup_file_contents(setup, setup->files->pdata[0], NULL, &error));
    assert_bad_input(error, "*has changed since*");
}

TEST(workload, every_key_enters_the_hash)
{
    g_free(scratch_file("a.sql", "SELECT 1"));
    g_free(scratch_file("b.sql", "SELECT 2"));
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *keys = ARGV(
             "", "script: a.sql", "script: b.sql", "script: [a.sql, b.sql]",
             "script: [a.sql@2, b.sql]", "variables: {x: 1}", "variables: {x: 2}", "setup: a.sql",
             "setup: b.sql", "scale: 2", "size: 1GB", "clients: 2", "threads: 2", "duration: 2s",
             "transactions: 2", "warmup: 0s", "protocol: prepared", "rate: 2", "reconnect: on",
             "cache: cold", "cache: prewarmed", "repeats: 2", "reset: trial", "before: x",
             "during: x", "after: x");
         *keys; keys++) {
        g_autofree char *matrix = g_strdup_printf(WORKLOAD("%s"), *keys);
        g_autoptr(Plan) plan = plan_of(matrix, NULL);
        g_autoptr(Digest) digest = digest_new();
        digest_add_workload(digest, first_workload(plan));
        g_assert_true(g_hash_table_add(hashes, digest_sha256(digest)));
    }
}

TEST(workload, refuses_mistakes)
{
    g_free(scratch_file("dump.gz", "\x1f\x8b"));
    assert_refused(WORKLOAD("script: []"), 2, "names 0 scripts");
    assert_refused(WORKLOAD("script: [select-only@0.5]"), 2, "weight*not a valid count");
    assert_refused(WORKLOAD("script: [{weight: 2}]"), 2, "names no script");
    assert_refused(WORKLOAD("script: [[tpcb-like]]"), 2, "single value");
    assert_refused(WORKLOAD("variables: {scale: 2}"), 2, "pgbench sets :scale itself");
    assert_refused(WORKLOAD("variables: {a=b: 2}"), 2, "cannot set");
    assert_refused(WORKLOAD("setup: absent.sql"), 2, "does not exist");
    assert_refused(WORKLOAD("setup: ./dump.gz"), 2, "is compressed");
    assert_refused(WORKLOAD("size: 48"), 2, "is not a size");
    assert_refused(WORKLOAD("size: 1GB, scale: 3"), 2, "both scale and size");
    assert_refused(WORKLOAD("size: 900TB"), 2, "too large");
    assert_refused(WORKLOAD("cache: cold, warmup: 1s"), 2, "would undo");
    assert_refused(WORKLOAD("cache: hot"), 2, "one of the choices");
    assert_refused(ONE_LEVEL "reboot: never", 2, "one of the choices");
}
