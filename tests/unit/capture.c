/* Output of any length, abridged as it is written. */
#include "suite.h"

#include "base/file.h"
#include "base/process.h"
#include "base/units.h"

/* 25 MB of chatter, with a numbered line of its own in every half megabyte. */
#define CHATTER                                                                                    \
    "echo first; for i in $(seq 50); do yes chatter | head -n 62500; echo own $i; done; echo last"

static void assert_abridged(const char *text, size_t most_bytes, bool has_own_lines)
{
    g_assert_cmpuint(strlen(text), <, most_bytes);
    g_assert_nonnull(strstr(text, "first\nchatter\n"));
    g_assert_true(g_str_has_suffix(text, "chatter\nown 50\nlast\n"));
    g_assert_nonnull(strstr(text, "\n[labrun left out "));
    for (int i = 1; has_own_lines && i <= 50; i++) {
        g_autofree char *line = g_strdup_printf("\nown %d\n", i);
        text = strstr(text, line);
        g_assert_nonnull(text);
    }
}

TEST(capture, both_outputs_keep_their_start_and_end_and_errors_their_chosen_lines)
{
    const Command command = {.argv = ARGV("sh", "-c", "f() { " CHATTER "; }; f; f >&2"),
                             .abridged = true,
                             .kept_lines = "own \\d"};
    g_autoptr(Process) process = process_start(&command, NULL);
    g_auto(Output) output = {0};
    g_assert_true(process_finish(process, "chatter", 300, &output, NULL));
    assert_abridged(output.out, 18 * MIB, false);
    assert_abridged(output.err, 4 * MIB, true);
}

TEST(capture, a_log_is_abridged_after_what_it_held)
{
    g_autofree char *log = scratch_file("log", "earlier\n");
    const Command command = {
        .argv = ARGV("sh", "-c", CHATTER), .log = log, .abridged = true, .kept_lines = "own \\d"};
    g_assert_true(process_run(&command, 300, NULL));
    g_autofree char *text = file_read_text(log, NULL);
    g_assert_true(g_str_has_prefix(text, "earlier\nfirst\n"));
    assert_abridged(text, 4 * MIB, true);
}

TEST(capture, each_chosen_line_is_returned_once)
{
    const Command command = {
        .argv = ARGV("sh", "-c", "exec >&2; " CHATTER), .abridged = true, .kept_lines = "own \\d"};
    g_autoptr(Process) process = process_start(&command, NULL);
    int seen = 0;
    bool ended = false;
    for (Wait wait = wait_for(300); !ended;) {
        g_assert_true(wait_more_regardless(&wait));
        ended = process_has_ended(process);
        g_autofree char *news = process_new_errors(process);
        for (const char *own = news; (own = strstr(own, "own ")); own++)
            g_assert_cmpint(g_ascii_strtoll(own + strlen("own "), NULL, 10), ==, ++seen);
    }
    g_assert_cmpint(seen, ==, 50);
}

TEST(capture, neither_an_endless_line_nor_endless_chosen_lines_escape_the_limit)
{
    const char *const scripts[] = {"head -c 20000000 /dev/zero",
                                   "yes own $(seq 99) | head -n 70000"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autofree char *script = g_strdup_printf("exec >&2; %s; echo last", scripts[i]);
        const Command command = {
            .argv = ARGV("sh", "-c", script), .abridged = true, .kept_lines = "own \\d"};
        g_autoptr(Process) process = process_start(&command, NULL);
        g_auto(Output) output = {0};
        g_assert_true(process_finish(process, "chatter", 300, &output, NULL));
        g_assert_cmpuint(strlen(output.err), <, 8 * MIB);
        g_assert_true(g_str_has_suffix(output.err, "last\n"));
    }
}
