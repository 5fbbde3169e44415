#include "suite.h"

#include <signal.h>

#include "base/file.h"
#include "base/process.h"
#include "base/wait.h"

TEST(process, passes_input_larger_than_a_pipe)
{
    g_autofree char *text = g_strnfill(1000000, 'x');
    g_autoptr(GBytes) input = g_bytes_new_static(text, strlen(text));
    g_autofree char *out = process_read(&(Command){.argv = ARGV("cat"), .input = input}, 60, NULL);
    g_assert_true(streq(out, text));
}

TEST(process, a_failure_quotes_what_was_printed)
{
    g_autoptr(GError) error = NULL;
    const Command command = {.argv = ARGV("sh", "-c", "echo chatter; echo cause >&2; exit 7")};
    g_assert_false(process_run(&command, 60, &error));
    g_assert_error(error, LAB_ERROR, ERROR_FAILED);
    g_assert_cmpstr(error->message, ==, "sh failed with exit code 7\n  | cause");
}

TEST(process, death_by_a_signal_is_a_failure)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(process_run(&(Command){.argv = ARGV("sh", "-c", "kill -9 $$")}, 60, &error));
    g_assert_nonnull(strstr(error->message, "exit code 137"));
}

TEST(process, a_missing_program_gets_a_hint)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(process_run(&(Command){.argv = ARGV("no-such-program")}, 60, &error));
    g_assert_error(error, LAB_ERROR, ERROR_NOT_READY);
    g_assert_nonnull(strstr(error->message, HINT));
}

TEST(process, a_log_gains_both_outputs_in_order)
{
    g_autofree char *log = scratch_file("log", "0\n");
    const Command command = {.argv = ARGV("sh", "-c", "echo 1; echo 2 >&2; echo 3"), .log = log};
    g_assert_true(process_run(&command, 60, NULL));
    g_autofree char *text = file_read_tail(log);
    g_assert_cmpstr(text, ==, "0\n1\n2\n3\n");
}

/* Waits until the file is empty, or until it is not. */
static char *await_file(const char *path, bool empty)
{
    for (Wait wait = wait_for(60);;) {
        g_autofree char *text = file_read_tail(path);
        if ((*text == '\0') == empty)
            return g_steal_pointer(&text);
        g_assert_true(wait_more_regardless(&wait));
    }
}

TEST(process, a_missed_deadline_ends_grandchildren_too)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *log = scratch_file("log", "");
    Process *process = process_start(
        &(Command){.argv = ARGV("sh", "-c", "sleep 600 & echo $!; wait"), .log = log}, NULL);
    g_autofree char *pid = g_strstrip(await_file(log, false));

    g_auto(Output) output = {0};
    g_assert_false(process_finish(process, "the sleeper", 0.01, &output, &error));
    g_assert_true(error_is(error, ERROR_FAILED));
    g_assert_nonnull(strstr(error->message, "gave up on the sleeper"));
    g_assert_nonnull(strstr(output.err, pid));

    process_free(process);
    g_autofree char *command_line = path_join("/proc", pid, "cmdline");
    g_free(await_file(command_line, true));
}

TEST(process, a_signal_cuts_the_wait_short)
{
    /* An interruption lasts for the life of the process. */
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, 0);
        g_test_trap_assert_passed();
        return;
    }
    g_autoptr(GError) error = NULL;
    interrupt_catch_signals();
    raise(SIGINT);
    g_assert_false(process_run(&(Command){.argv = ARGV("sleep", "600")}, 60, &error));
    g_assert_error(error, LAB_ERROR, ERROR_INTERRUPTED);
    g_assert_cmpint(interrupt_signal(), ==, SIGINT);
}
