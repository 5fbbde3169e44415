#include "suite.h"

#include "base/capture.h"
#include "base/text.h"
#include "matrix_fixture.h"
#include "workload/command.h"

#define WITH_METRICS(metrics) ONE_LEVEL "workloads: {w: {command: drive, metrics: {" metrics "}}}"
#define SCORE "metrics: {score: {pattern: '(\\d+)', better: higher}}"
#define WITH_KEYS(keys) ONE_LEVEL "workloads: {w: {" SCORE ", " keys "}}"

static const Workload *first_workload(const Plan *plan)
{
    return plan->matrix->workloads->pdata[0];
}

static bool read_figure(const char *pattern, const char *take, const char *out, const char *err,
                        double *figure, GError **error)
{
    g_autofree char *text = g_strdup_printf(
        WITH_METRICS("m: {pattern: '%s', better: higher, take: %s}"), pattern, take);
    g_autoptr(Plan) plan = plan_of(text, NULL);
    const Output output = {.out = (char *)out, .err = (char *)err};
    return command_read_figure(first_workload(plan)->command->patterns->pdata[0], &output, figure,
                               error);
}

static void assert_figure(const char *pattern, const char *take, const char *out, double expected)
{
    double figure = -1;
    g_autoptr(GError) error = NULL;
    read_figure(pattern, take, out, "", &figure, &error);
    g_assert_no_error(error);
    g_assert_cmpfloat(figure, ==, expected);
}

static void assert_no_figure(const char *pattern, const char *take, const char *out,
                             const char *message)
{
    double figure;
    g_autoptr(GError) error = NULL;
    g_assert_false(read_figure(pattern, take, out, "", &figure, &error));
    g_assert_true(error_is(error, ERROR_FAILED));
    if (!g_pattern_match_simple(message, error->message))
        g_assert_cmpstr(error->message, ==, message);
}

TEST(command, numbers_are_read_as_programs_print_them)
{
    for (const char *const *out =
             ARGV("rate: 1234.5\n", "rate: 1,234.5\r\n", "rate: 1 234.5", "rate: 1.2345e+03\n",
                  "\xff\xfe\rrate:   +1234.50.\n", "rate: 1_234.5,\n");
         *out; out++)
        assert_figure("^rate:(.*)$", "only", *out, 1234.5);
    assert_figure("(\\d+) errors", "only", "0 errors", 0);
    assert_figure("^\\d+,(\\d+),", "only", "12,345,678", 345);
    assert_figure("(\\d+)$", "only", "node-7", 7);
    assert_figure("(\\d+)$", "only", "total....7", 7);
}

TEST(command, a_doubtful_number_is_refused)
{
    for (const char *const *out = ARGV("=12,5", "=0,123", "=1,23,456", "=1.234,5", "=nan", "=inf",
                                       "=1e999", "=", "=0x10", "=12k", "=1.2.3");
         *out; out++)
        assert_no_figure("=(.*)", "only", *out, "*is not a number\n  | =*");
    assert_no_figure("a|(b)", "only", "a", "*is not a number*");
    assert_no_figure("=(.*)", "only", "=-3", "*below zero*");

    for (const char *const *out = ARGV("1,234.5 ms", "took -5 ms", "1e-5 ms", "1e5 ms"); *out;
         out++)
        assert_no_figure("([\\d.]+) ms", "only", *out, "*only a part of a number*");
    for (const char *const *out = ARGV("=12.5", "=12,500", "=12e3"); *out; out++)
        assert_no_figure("=(\\d+)", "only", *out, "*only a part of a number*");
    assert_no_figure("(\\d+) ms", "only", "took .5 ms", "*only a part of a number*");
    assert_no_figure(".*(\\d+) ms", "only", "took 125 ms", "*only a part of a number*");
}

TEST(command, several_matches_need_a_rule)
{
    const char *out = "x=2\nx=4\nx=9\n";
    assert_no_figure("x=(\\d+)", "only", out, "*different figures\n  | x=2\n  | x=4\n*take: last*");
    assert_figure("x=(\\d+)", "only", "x=2\nx=2\n", 2);
    assert_figure("x=(\\d+)", "first", out, 2);
    assert_figure("x=(\\d+)", "last", out, 9);
    assert_figure("x=(\\d+)", "sum", out, 15);
    assert_figure("x=(\\d+)", "mean", out, 5);
}

TEST(command, no_figure_rests_on_output_that_was_left_out)
{
    const char *both = "x=2\n" CAPTURE_GAP_NOTE "9 bytes]\nx=4\n";
    assert_figure("x=(\\d+)", "first", both, 2);
    assert_figure("x=(\\d+)", "last", both, 4);
    assert_no_figure("x=(\\d+)", "sum", both, "*may have been left out*");
    assert_no_figure("x=(\\d+)", "last", "x=2\n" CAPTURE_GAP_NOTE, "*may have been left out*");
    assert_no_figure("x=(\\d+)", "first", CAPTURE_GAP_NOTE "\nx=2", "*may have been left out*");
}

TEST(command, errors_are_searched_only_if_the_output_has_no_match)
{
    double figure;
    g_assert_true(read_figure("x=(\\d+)", "only", "none", "x=1", &figure, NULL));
    g_assert_cmpfloat(figure, ==, 1);
    g_assert_true(read_figure("x=(\\d+)", "only", "x=2", "x=1", &figure, NULL));
    g_assert_cmpfloat(figure, ==, 2);
    assert_no_figure("x=(\\d+)", "only", "y=1\n", "*matches nothing*\n  | y=1\nhint: *x=(\\d+)");
    assert_no_figure("x=(\\d+)", "only", "", "*printed nothing*");
}

TEST(command, mistakes_in_metrics_are_refused)
{
    assert_refused(ONE_LEVEL "workloads: {w: {command: drive}}", 2, "needs `metrics`");
    assert_refused(WITH_METRICS(""), 2, "needs `metrics`");
    assert_refused(WITH_METRICS("m: '(.)'"), 2, "is not a map");
    assert_refused(WITH_METRICS("m: {better: lower}"), 2, "has no pattern");
    assert_refused(WITH_METRICS("m: {pattern: '(.', better: lower}"), 2, "not a regular expr");
    assert_refused(WITH_METRICS("m: {pattern: '.', better: lower}"), 2, "has 0 groups");
    assert_refused(WITH_METRICS("m: {pattern: '(.)(.)', better: lower}"), 2, "has 2 groups");
    assert_refused(WITH_METRICS("m: {pattern: '(.)'}"), 2, "which direction is better");
    assert_refused(WITH_METRICS("m: {pattern: '(.)', better: lower, unit: \"a\\nb\"}"), 2, "unit");
    assert_refused(WITH_METRICS("a b: {pattern: '(.)', better: lower}"), 2, "cannot name");
    assert_refused(WITH_METRICS("wal_bytes: {pattern: '(.)'}"), 2, "records wal_bytes itself");
    assert_refused(WITH_METRICS("round: {pattern: '(.)'}"), 2, "records round itself");
    assert_refused(WITH_METRICS("latency_ms: {pattern: '(.)', unit: us}"), 2, "built-in metric");
    assert_refused(WITH_METRICS("tps: {pattern: '(.)', better: lower}"), 2, "built-in metric");
    assert_refused(ONE_LEVEL
                   "workloads:\n  a: {command: drive, " SCORE "}\n"
                   "  b: {command: drive, metrics: {score: {pattern: (.), better: lower}}}",
                   4, "another unit or direction");
}

TEST(command, the_first_metric_is_judged_unless_another_is_named)
{
    const char *text = WITH_METRICS("wait: {pattern: (a), better: lower, unit: µs}, "
                                    "tps: {pattern: (b), better: higher, unit: 1/s}");
    g_autoptr(Plan) usual = plan_of(text, NULL);
    g_assert_cmpstr(first_workload(usual)->metric->unit, ==, "µs");
    g_assert_cmpint(first_workload(usual)->metric->better, ==, BETTER_LOWER);
    g_autoptr(Plan) asked = plan_of(text, &(Overrides){.metric = "tps"});
    g_assert_true(first_workload(asked)->metric == metric_kind(METRIC_TPS));
    g_autoptr(Plan) at_top = plan_of("metric: score\n" WITH_KEYS("command: drive"), NULL);
    g_assert_cmpstr(first_workload(at_top)->metric->name, ==, "score");

    assert_refused(WITH_KEYS("command: drive, metric: scor"), 2, "did you mean \"score\"");
    assert_refused(WITH_KEYS("command: drive, metric: tps"), 2, "have no tps");
    assert_refused(WITH_KEYS("command: drive, metric: cpu_us_per_tx"), 2, "have no transactions");
}

TEST(command, mistakes_in_other_keys_are_refused)
{
    assert_refused(WITH_KEYS("command: ' '"), 2, "command is empty");
    assert_refused(WITH_KEYS("command: ./absent now"), 2, "no program ./absent");
    assert_refused(WITH_KEYS("command: drive, files: [absent.lua]"), 2, "absent.lua");
    assert_refused(WITH_KEYS("command: drive, files: {../up: m.yaml}"), 2, "cannot name a file");
    assert_refused(WITH_KEYS("command: drive $LABRUN_DURATION, timeout: 5s"), 2, "run of 10 s");
    assert_refused(WITH_KEYS("command: drive, protocol: simple"), 2, "this one has `command`");
}

TEST(command, a_key_that_the_command_may_ignore_gives_a_warning)
{
    g_autoptr(Plan) ignoring = plan_of(WITH_KEYS("command: drive, clients: [1, 8]"), NULL);
    g_assert_cmpuint(ignoring->warnings->len, ==, 1);
    g_assert_nonnull(strstr(ignoring->warnings->pdata[0], "$LABRUN_CLIENTS"));

    g_free(scratch_file("run.sh", "#!/bin/sh\r\ndrive $LABRUN_CLIENTS\r\n"));
    g_autoptr(Plan) using = plan_of(WITH_KEYS("command: ./run.sh, clients: [1, 8]"), NULL);
    g_assert_cmpuint(using->warnings->len, ==, 0);
    g_autofree char *text = command_file_script(first_workload(using)->command->files->pdata[0]);
    g_assert_cmpstr(text, ==, "#!/bin/sh\ndrive $LABRUN_CLIENTS\n");
}

TEST(command, programs_are_found_behind_wrappers)
{
    g_autoptr(GPtrArray) programs =
        command_programs("A=1 timeout -k 5 60 one --x=y two | /opt/three\n"
                         "n=2\nif four; then exec five \\\n six; fi && echo $(seven)");
    for (const char *const *name = ARGV("one", "/opt/three", "four", "five", "seven"); *name;
         name++)
        g_assert_true(strings_contain(programs, *name));
    for (const char *const *word = ARGV("A", "two", "n", "six"); *word; word++)
        g_assert_false(strings_contain(programs, *word));
}
