#include "suite.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/wait.h"
#include "base/workspace.h"

static char *scratch_folder(const char *name)
{
    g_autofree char *relative = path_join(name, "file");
    g_autofree char *file = scratch_file(relative, "");
    return g_path_get_dirname(file);
}

static void record_and_get_killed(UndoKind kind, const char *path, const char *mark)
{
    const pid_t child = fork();
    g_assert_no_errno(child);
    if (child == 0) {
        Journal *journal = journal_open(NULL);
        if (journal && journal_record(journal, kind, path, mark, NULL))
            raise(SIGKILL);
        _exit(1);
    }
    int status;
    g_assert_no_errno(waitpid(child, &status, 0));
    g_assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* A shell that writes its id to the file, whose path is thus in its command, and then stops. */
static Process *start_daemon(const char *pid_file)
{
    Process *process = process_start(
        &(Command){.argv = ARGV("sh", "-c", "echo $$ >\"$0\"; kill -STOP $$", pid_file)}, NULL);
    for (Wait wait = wait_for(60);;) {
        g_autofree char *pid = file_read_tail(pid_file);
        if (*pid)
            return process;
        g_assert_true(wait_more_regardless(&wait));
    }
}

TEST(journal, a_killed_owner_has_its_folder_removed_once)
{
    g_autofree char *folder = scratch_folder("100% \"odd\"\n\xff name");
    record_and_get_killed(UNDO_FOLDER, folder, NULL);
    g_assert_true(file_exists(folder));
    g_assert_cmpuint(journal_replay_abandoned(), ==, 1);
    g_assert_false(file_exists(folder));
    g_assert_cmpuint(journal_replay_abandoned(), ==, 0);
}

TEST(journal, a_killed_owner_has_its_process_ended)
{
    g_autofree char *pid_file = scratch_file("pid", "");
    g_autoptr(Process) stray = start_daemon(pid_file);
    record_and_get_killed(UNDO_PROCESS, pid_file, pid_file);
    g_assert_cmpuint(journal_replay_abandoned(), ==, 1);

    g_auto(Output) output = {0};
    g_assert_true(process_finish(stray, "the stray process", 60, &output, NULL));
    g_assert_cmpint(output.exit_code, ==, 128 + SIGKILL);
}

TEST(journal, a_reused_process_id_is_spared)
{
    g_autofree char *pid_file = scratch_file("pid", "");
    g_autoptr(Process) stranger = start_daemon(pid_file);
    g_assert_true(undo_process(pid_file, "another mark", NULL));
    g_assert_false(process_has_ended(stranger));
}

TEST(journal, a_living_owner_keeps_its_workspace_until_it_closes)
{
    Workspace *workspace = workspace_open(NULL);
    g_assert_nonnull(workspace);
    g_autofree char *runtime = g_strdup(workspace->runtime);
    g_autofree char *scratch = g_strdup(workspace->scratch);
    g_assert_cmpuint(journal_replay_abandoned(), ==, 0);
    g_assert_true(file_exists(runtime) && file_exists(scratch));

    workspace_close(workspace);
    g_assert_false(file_exists(runtime) || file_exists(scratch));
    g_assert_cmpuint(journal_replay_abandoned(), ==, 0);
}
