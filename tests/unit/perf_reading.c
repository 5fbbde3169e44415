/* Reading the output of perf.sh. */
#include "suite.h"

#include "observer/perf_output.h"

#define KERNEL "\tffffffff81000010 "
#define IN_SERVER " (/opt/pg (new)/bin/postgres)\n"
#define FROM_MAIN "\t  152b05 main" IN_SERVER "\t  1530e0 _start" IN_SERVER "\n"

typedef struct {
    TrialRecord *trial;
    ProfileRecord *profile;
} Read;

static void read_clear(Read *read)
{
    trial_record_free(read->trial);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Read, read_clear)

/* Process 9 is labrun's own session. */
static Read read_output(int exit_code, const char *text, const char *only_program)
{
    Read read = {.trial = trial_record_new()};
    read.profile =
        record_add_profile(record_add_measurement(record_add_start(record_add_boot(read.trial))));
    g_autoptr(GArray) own =
        g_array_append_vals(g_array_new(false, false, sizeof(int)), &(int){9}, 1);
    g_auto(Output) output = {exit_code, g_strdup(text), g_strdup("Error:\nno room\n")};
    perf_output_read(&output, &(PerfReading){500, own, only_program, true}, read.profile);
    return read;
}

static void assert_stacks(const ProfileRecord *profile, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const StackRecord, stack, profile->stacks)
        g_string_append_printf(text, "%d %s %d\n", stack->shared_frames, stack->frames,
                               stack->samples);
    g_assert_cmpstr(text->str, ==, expected);
}

TEST(perf_output, stacks_are_counted_from_main_and_named_alike_in_every_build)
{
    g_auto(Read) read = read_output(
        0,
        "labrun modes uk\nlabrun event cpu-clock\n"
        "postgres 7 labrun_stack: \n\t  10 scan.isra.0" IN_SERVER FROM_MAIN
        "postgres 8 labrun_stack: \n\t  14 scan.part.3.cold" IN_SERVER FROM_MAIN
        "postgres 9 labrun_stack: \n\t  20 own_query" IN_SERVER FROM_MAIN
        "postgres 7 labrun_stack: \n" KERNEL "schedule ([kernel.kallsyms])\n"
        "\t  30 send@@GLIBC_2.2.5 (/lib/libc.so.6)\n\t  10 scan" IN_SERVER FROM_MAIN
        "postgres 7 labrun_stack: \n\t  60 proc_exit" IN_SERVER FROM_MAIN
        "a b 7 labrun_stack: \n\t  40 [unknown]" IN_SERVER "\t  44 [unknown]" IN_SERVER FROM_MAIN
        "postgres 7 labrun_stack: \n\t  50 f<a;b>(int (*)(int)) \xff (/lib/x.so (deleted))\n"
        "\tffffffffffffffff [unknown] ([unknown])\n",
        NULL);
    assert_stacks(read.profile, "0 [partial stack];f<a:b>(int (*)(int)) \xef\xbf\xbd 1\n"
                                "0 main;[postgres] 1\n"
                                "1 scan 2\n"
                                "2 send;schedule_[k] 1\n");
    g_assert_cmpfloat(read.profile->stack_sample_us, ==, 500);
    g_assert_cmpstr(read.profile->perf_event, ==, "cpu-clock");
    g_assert_null(read.profile->no_kernel);
}

TEST(perf_output, a_counter_takes_its_time_from_the_clock_and_lost_samples_count)
{
    g_auto(Read) read = read_output(
        0,
        "labrun event cycles\n"
        "postgres 7 labrun_stack: \n" FROM_MAIN "sleep 6 labrun_stack: \n" FROM_MAIN
        "  postgres 7 labrun_clock:  10 scan" IN_SERVER
        "  postgres 7 labrun_clock:  10 scan" IN_SERVER
        "  postgres 9 labrun_clock:  10 scan" IN_SERVER "postgres 7 PERF_RECORD_LOST lost 3\n",
        "postgres");
    assert_stacks(read.profile, "0 main 1\n");
    g_assert_cmpfloat(read.profile->stack_sample_us, ==, 500 * 2 * 2);
    g_assert_cmpfloat(read.profile->lost_pct, ==, 50);
}

TEST(perf_output, a_refusal_names_what_forbids_it)
{
    const struct {
        int exit_code;
        const char *output;
        const char *reason;
    } cases[] = {
        {3, "", "install linux-perf"},
        {4, "labrun paranoid 3\nlabrun user 1000\n", "kernel.perf_event_paranoid is 3"},
        {4, "labrun paranoid 2\nlabrun user 1000\n", "seccomp"},
        {4, "labrun paranoid 3\nlabrun user 0\n", "CAP_PERFMON"},
        {4, "labrun paranoid \nlabrun user 0\n", "CONFIG_PERF_EVENTS"},
        {5, "", "ended before"},
        {1, "", "no room"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Read) read = read_output(cases[i].exit_code, cases[i].output, NULL);
        g_assert_nonnull(strstr(read.profile->no_stacks, cases[i].reason));
        g_assert_cmpfloat(read.profile->stack_sample_us, ==, 0);
    }
    g_auto(Read) user = read_output(0, "labrun paranoid 2\nlabrun user 7\nlabrun modes u\n", NULL);
    g_assert_null(user.profile->no_stacks);
    g_assert_nonnull(strstr(user.profile->no_kernel, "kernel.perf_event_paranoid is 2"));
}
