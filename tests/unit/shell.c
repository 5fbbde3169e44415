#include "shell/shell_backend.h"
#include "suite.h"

#define SECONDS 60

/* As sshd does, hands the line to a shell. */
static Process *start_here(Shell *shell G_GNUC_UNUSED, const char *line,
                           const RemoteCommand *command, GError **error)
{
    return process_start(&(Command){.argv = ARGV("sh", "-c", line), .input = command->input},
                         error);
}

static bool lost_on_255(Shell *shell G_GNUC_UNUSED, int exit_code, GError **error)
{
    return exit_code != 255 || fail(error, ERROR_FAILED, "lost");
}

static Shell here = {&(const ShellOps){.start = start_here, .check_reached = lost_on_255}};

TEST(shell, words_arrive_as_they_are)
{
    const RemoteCommand print = {
        .argv = ARGV("printf", "[%s]", "a b", "", "it's", "$HOME `id`", "*", "\\\"\n;")};
    g_autoptr(GError) error = NULL;
    g_autofree char *out = shell_read(&here, "printing", &print, SECONDS, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(out, ==, "[a b][][it's][$HOME `id`][*][\\\"\n;]");
}

TEST(shell, failure_names_the_step_and_quotes_its_errors)
{
    const RemoteCommand command = {.argv = ARGV("sh", "-c", "echo no room >&2; exit 3")};
    g_autoptr(GError) error = NULL;
    g_assert_false(shell_run(&here, "loading", &command, SECONDS, &error));
    g_assert_cmpstr(error->message, ==, "loading failed with exit code 3\n  | no room");
}

TEST(shell, lost_target_is_not_reported_as_an_exit_code)
{
    const RemoteCommand command = {.argv = ARGV("sh", "-c", "exit 255")};
    g_autoptr(GError) error = NULL;
    g_assert_false(shell_run(&here, "loading", &command, SECONDS, &error));
    g_assert_cmpstr(error->message, ==, "loading failed: lost");
}
