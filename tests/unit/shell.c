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

static GError *failure_of(const char *script)
{
    const RemoteCommand command = {.argv = ARGV("sh", "-c", script),
                                   .exit_errors = EXIT_ERRORS({3, ERROR_DAMAGED_DATA})};
    GError *error = NULL;
    g_assert_false(shell_run(&here, "loading", &command, SECONDS, &error));
    g_assert_true(error_is(error, ERROR_FAILED));
    return error;
}

TEST(shell, an_exit_code_can_choose_the_error_code)
{
    g_autoptr(GError) listed = failure_of("exit 3");
    g_assert_error(listed, LAB_ERROR, ERROR_DAMAGED_DATA);
    g_autoptr(GError) other = failure_of("exit 4");
    g_assert_error(other, LAB_ERROR, ERROR_FAILED);
}

TEST(shell, a_full_disk_is_told_from_a_lack_of_shared_memory)
{
    g_autoptr(GError) disk = failure_of("echo 'cp: No space left on device' >&2; exit 1");
    g_assert_error(disk, LAB_ERROR, ERROR_DISK_FULL);
    g_autoptr(GError) memory =
        failure_of("echo 'could not create semaphores: No space left on device' >&2; exit 1");
    g_assert_error(memory, LAB_ERROR, ERROR_FAILED);
}

/* The proxy only prints a message and ends, so ssh connects to nothing. */
static void assert_login_fails_as(const char *message, ErrorKind kind)
{
    g_autofree char *proxy = g_strdup_printf("-oProxyCommand=sh -c 'echo \"%s\" >&2'", message);
    const SshRequest request = {"127.0.0.1", ARGV("-F", "/dev/null", proxy), "/tmp", false};
    g_autoptr(GError) error = NULL;
    g_assert_null(ssh_open(&request, &error));
    g_assert_error(error, LAB_ERROR, (int)kind);
}

TEST(shell, a_failed_login_gets_the_code_of_its_cause)
{
    assert_login_fails_as("me@db1: Permission denied (publickey).", ERROR_LOGIN_REFUSED);
    assert_login_fails_as("Host key verification failed.", ERROR_HOST_KEY);
    assert_login_fails_as("ssh: Could not resolve hostname db1", ERROR_HOST_NAME);
    assert_login_fails_as("ssh: connect to host db1 port 22: Connection refused", ERROR_FAILED);
}
