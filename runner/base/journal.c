#include "base/journal.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/json_values.h"
#include "base/message.h"
#include "base/process.h"
#include "base/units.h"
#include "base/wait.h"

#define KILL_SECONDS 30
/* A server gets a little more time to quit than shell/local-shell.sh allows it. */
#define QUIT_SECONDS 12
#define CLUSTER_SECONDS 600

/* A journal is a file with one JSON object on each line. */
struct Journal {
    char *path;
    Fd fd;
};

static const char *const kind_names[] = {
    [UNDO_FOLDER] = "folder",
    [UNDO_PROCESS] = "process",
    [UNDO_SERVER] = "server",
    [UNDO_CLUSTER] = "cluster",
};

/* Each machine has its own folder, since several machines may share a home folder. */
static char *journal_folder(void)
{
    return path_join(g_get_user_state_dir(), "labrun", "undo", g_get_host_name());
}

static void journal_free(Journal *journal)
{
    fd_close(&journal->fd);
    g_free(journal->path);
    g_free(journal);
}

Journal *journal_open(GError **error)
{
    g_autofree char *folder = journal_folder();
    if (!folder_make(folder, error))
        return NULL;

    /* The file gets its suffix only once it is locked, or another labrun could replay it. */
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *unlocked = path_join(folder, id);
    Journal *journal = g_new(Journal, 1);
    journal->path = g_strconcat(unlocked, JOURNAL_SUFFIX, NULL);
    journal->fd = open(unlocked, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (journal->fd < 0 || !file_try_lock(journal->fd, FILE_LOCK_EXCLUSIVE) ||
        rename(unlocked, journal->path) != 0) {
        fail_errno(error, "create", journal->path);
        journal_free(journal);
        return NULL;
    }
    file_sync(folder, NULL);
    return journal;
}

bool journal_record(Journal *journal, UndoKind kind, const char *path, const char *mark,
                    GError **error)
{
    /* JSON holds only UTF-8, and a path is any bytes. */
    g_autofree char *escaped = g_uri_escape_string(path, "/", true);
    g_autoptr(json_t) record =
        json_pack("{s:s, s:s, s:s*}", "undo", kind_names[kind], "path", escaped, "mark", mark);
    g_autofree char *line = json_dumps(record, 0);
    return (dprintf(journal->fd, "%s\n", line) > 0 && fsync(journal->fd) == 0) ||
           fail_errno(error, "write", journal->path);
}

/* Process ids are reused, so only the mark shows that a process is labrun's. A zombie has none. */
static bool is_marked_process(pid_t pid, const char *mark)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *command = file_read_tail(path);
    return strstr(command, mark) != NULL;
}

static bool read_pid(const char *pid_file, pid_t *pid)
{
    g_autofree char *text = g_strstrip(file_read_tail(pid_file));
    int64_t number;
    if (!parse_integer(text, &number) || number <= 1 || number > G_MAXINT)
        return false;
    *pid = (pid_t)number;
    return true;
}

bool undo_process(const char *pid_file, const char *mark, GError **error)
{
    pid_t pid;
    if (!read_pid(pid_file, &pid))
        return true;
    for (Wait wait = wait_for(KILL_SECONDS); is_marked_process(pid, mark);) {
        kill(pid, SIGKILL);
        if (!wait_more_regardless(&wait))
            return fail(error, ERROR_NOT_READY, "process %d does not end", pid);
    }
    return true;
}

bool undo_server(const char *pid_file, const char *mark, GError **error)
{
    pid_t pid;
    if (!read_pid(pid_file, &pid))
        return true;
    for (Wait wait = wait_for(QUIT_SECONDS); is_marked_process(pid, mark);)
        if (!wait_more_regardless(&wait))
            break;
    return undo_process(pid_file, mark, error);
}

bool undo_cluster(const char *datadir, GError **error)
{
    const char *what = "removing what a server left";
    const Command command = {.argv =
                                 ARGV("sh", "-c", asset_text(UNDO_CLUSTER_SCRIPT), "sh", datadir)};
    g_autoptr(Process) process = process_start(&command, error);
    if (!process)
        return false;
    for (Wait wait = process_wait(process, CLUSTER_SECONDS); !process_has_ended(process);)
        if (!wait_more_regardless(&wait))
            break;
    g_auto(Output) output = {0};
    return process_finish(process, what, 0, &output, error) && output_check(&output, what, error);
}

static bool undo_record(const char *line, GError **error)
{
    /* A line that a crash cut short records a change that was never made. */
    g_autoptr(json_t) record = json_loads(line, 0, NULL);
    if (!record)
        return true;

    const char *kind = json_get_text(record, "undo");
    const char *mark = json_get_text(record, "mark");
    g_autofree char *path = g_uri_unescape_string(json_get_text(record, "path"), NULL);
    if (path && streq(kind, kind_names[UNDO_FOLDER]))
        return tree_remove(path, error);
    if (path && streq(kind, kind_names[UNDO_CLUSTER]))
        return undo_cluster(path, error);
    if (path && mark && streq(kind, kind_names[UNDO_PROCESS]))
        return undo_process(path, mark, error);
    if (path && mark && streq(kind, kind_names[UNDO_SERVER]))
        return undo_server(path, mark, error);
    return fail(error, ERROR_NOT_READY, "this version cannot undo %s", line);
}

static void replay(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool all_undone = true;
    for (unsigned i = g_strv_length(lines); i-- > 0;) {
        g_autoptr(GError) error = NULL;
        if (!undo_record(lines[i], &error)) {
            say_warning("%s" HINT "`labrun clean` tries again", error->message);
            all_undone = false;
        }
    }
    if (all_undone)
        unlink(path);
}

void journal_close(Journal *journal)
{
    replay(journal->path);
    journal_free(journal);
}

const char *journal_name(const Journal *journal)
{
    return strrchr(journal->path, '/') + 1;
}

/* Replays the abandoned journal named `only`, or all abandoned journals if `only` is NULL. */
static void replay_abandoned(const char *only, unsigned *replayed, unsigned *left)
{
    g_autofree char *folder = journal_folder();
    g_autoptr(GPtrArray) names = folder_list(folder);
    *replayed = *left = 0;
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        g_auto(Fd) fd =
            g_str_has_suffix(name, JOURNAL_SUFFIX) ? open(path, O_RDWR | O_CLOEXEC) : -1;
        if (fd < 0 || !file_try_lock(fd, FILE_LOCK_EXCLUSIVE))
            continue;
        const bool is_wanted = !only || streq(name, only);
        if (is_wanted)
            replay(path);
        ++*(is_wanted ? replayed : left);
    }
}

unsigned journal_replay_abandoned(void)
{
    unsigned replayed, left;
    replay_abandoned(NULL, &replayed, &left);
    return replayed;
}

unsigned journal_replay_named(const char *name)
{
    unsigned replayed, left;
    replay_abandoned(name, &replayed, &left);
    return left;
}
