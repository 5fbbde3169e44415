/* Telling pgbench's own words from what a script or the server printed. */
#include "suite.h"

#include "workload/pgbench.h"

#define SUMMARY                                                                                    \
    "transaction type: a.sql\nscaling factor: 1\nnumber of clients: 2\n"                           \
    "number of transactions actually processed: 300\n"
#define VERSION_11                                                                                 \
    SUMMARY "tps = 100.0 (including connections establishing)\n"                                   \
            "tps = 101.0 (excluding connections establishing)\n"
#define VERSION_15                                                                                 \
    SUMMARY "initial connection time = 5.0 ms\ntps = 100.0 (without initial connection time)\n"
#define OLD_ABORT "client 1 aborted in command 0 (SQL) of script 0; ERROR:  division by zero\n"
#define NEW_ABORT "pgbench: error: client 1 script 0 aborted in command 0 query 0: ERROR:  no\n"
#define RUN_ABORTED "pgbench: error: Run was aborted; the above results are incomplete.\n"

static bool is_complete(int exit_code, const char *out, const char *err)
{
    const DriverRun run = {.workload = &(Workload){0}, .scale = 1, .clients = 2, .seconds = 3};
    g_auto(DriverResult) result = {.output = {exit_code, g_strdup(out), g_strdup(err)}};
    g_autoptr(GPtrArray) proof = proof_new();
    return pgbench_driver.prove(&run, &result, proof, NULL);
}

TEST(pgbench, the_exit_code_tells_an_abort_wherever_it_can)
{
    g_assert_false(is_complete(2, VERSION_15, NEW_ABORT RUN_ABORTED));
    g_assert_true(is_complete(0, VERSION_15, "NOTICE:  a\n" OLD_ABORT NEW_ABORT RUN_ABORTED));
}

TEST(pgbench, version_11_tells_an_abort_only_by_its_complaint)
{
    g_assert_false(is_complete(0, VERSION_11, "NOTICE:  a\n" OLD_ABORT));
    g_assert_true(is_complete(0, VERSION_11, "NOTICE:  " OLD_ABORT));
    g_assert_true(is_complete(0, VERSION_11, "NOTICE:  orders\nclient 7 aborted the basket\n"));
}

TEST(pgbench, a_summary_that_a_script_prints_is_not_read)
{
    const PgbenchSummary summary =
        pgbench_parse("transaction type: inner\ntps = 7.0 (without initial connection time)\n"
                      "no line end" VERSION_15);
    g_assert_cmpfloat(summary.tps, ==, 100);
}

TEST(pgbench, notices_do_not_crowd_out_the_complaint)
{
    char errors[] = "pgbench: setting random seed to 1\nNOTICE:  1\n" NEW_ABORT
                    "LINE 1: x\nNOTICE:  2\nNOTICE:  3\n" RUN_ABORTED;
    g_autofree char *lines = pgbench_complaints(&(Output){.err = errors});
    g_assert_cmpstr(lines, ==, NEW_ABORT "LINE 1: x");
}

TEST(pgbench, only_a_warm_up_may_finish_no_transaction)
{
    DriverRun run = {.workload = &(Workload){.rate = 1}, .scale = 1, .clients = 1, .seconds = 1};
    g_auto(DriverResult) result = {
        .output = {
            0, g_strdup("transaction type: a.sql\nnumber of transactions actually processed: 0\n"),
            g_strdup("")}};
    for (int i = 0; i < 2; i++) {
        run.is_warm_up = i;
        g_autoptr(GPtrArray) proof = proof_new();
        g_assert_cmpint(pgbench_driver.prove(&run, &result, proof, NULL), ==, run.is_warm_up);
    }
}
