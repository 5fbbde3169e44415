/* The store under kills, full disks and other programs. A child process does the writing. */
#include "suite.h"

#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "store/database.h"
#include "store_fixture.h"

#define PAGE_BYTES 4096
#define PROGRESS_POINTS 1000
#define EXIT_CANNOT_MOUNT 77

static void die(int number G_GNUC_UNUSED)
{
    raise(SIGKILL);
}

/* The process gets SIGKILL at its first write past that place in any file. */
static void die_when_writing_past(rlim_t bytes)
{
    signal(SIGXFSZ, die);
    g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}), ==, 0);
}

static int status_of(pid_t child)
{
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    return status;
}

static bool was_killed(int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

/* Adds a trial that takes several new pages of the database. */
static bool add_long_trial(Store *store, int round, GError **error)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    const TrialRecord *trial = sample_trial(campaign, "4k/mmap", round, 100);
    for (int i = 0; i < PROGRESS_POINTS; i++)
        record_add_progress(sample_first_measurement(trial), (ProgressPoint){i, 100.5, 0.25});
    return store_add_trial(store, trial, error);
}

/* Every trial but the sample's own comes from add_long_trial, and must be whole. */
static int count_trials(const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(CampaignRecord) campaign = store_read(folder, &error);
    g_assert_no_error(error);
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        g_assert_cmpuint(sample_first_measurement(trial)->progress->len, ==,
                         trial->round == 1 ? 0 : PROGRESS_POINTS);
    return (int)campaign->trials->len;
}

static pid_t start_adding(const char *folder, int count)
{
    const pid_t child = fork();
    if (child != 0)
        return child;
    Store *store = store_reopen(folder, NULL);
    for (int i = 0; i < count; i++)
        g_assert_true(add_long_trial(store, i + 2, NULL));
    _exit(0);
}

/* The kill comes after the commit has overwritten old pages and added a new one. */
static void kill_in_mid_commit(const char *folder)
{
    g_autofree char *path = path_join(folder, STORE_FILE);
    struct stat status;
    g_assert_cmpint(stat(path, &status), ==, 0);
    g_autofree char *before = file_sha256(path, NULL);
    const pid_t child = fork();
    if (child == 0) {
        die_when_writing_past(status.st_size + PAGE_BYTES + 100);
        _exit(add_long_trial(store_reopen(folder, NULL), 2, NULL));
    }
    g_assert_true(was_killed(status_of(child)));
    g_autofree char *after = file_sha256(path, NULL);
    g_assert_cmpstr(after, !=, before);
}

TEST(store_faults, a_kill_while_creating_leaves_no_database_or_a_whole_one)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    g_autofree char *folder = empty_folder();
    g_autofree char *path = path_join(folder, STORE_FILE);
    int kills = 0;
    for (;; kills++) {
        const pid_t child = fork();
        if (child == 0) {
            die_when_writing_past((rlim_t)kills * 3 * PAGE_BYTES);
            _exit(store_create(folder, campaign, NULL) == NULL);
        }
        if (!was_killed(status_of(child)))
            break;
        g_assert_false(file_exists(path));
    }
    g_assert_cmpint(kills, >, 1);
    g_assert_cmpint(count_trials(folder), ==, 0);
}

TEST(store_faults, a_kill_in_mid_commit_loses_only_that_trial)
{
    g_autofree char *folder = stored_sample();
    kill_in_mid_commit(folder);
    g_autofree char *before = folder_fingerprint(folder);
    g_assert_nonnull(strstr(before, SQLITE_JOURNAL_SUFFIX));
    g_assert_cmpint(count_trials(folder), ==, 1);
    g_autofree char *after = folder_fingerprint(folder);
    g_assert_cmpstr(after, ==, before);

    g_assert_cmpint(status_of(start_adding(folder, 1)), ==, 0);
    g_assert_cmpint(count_trials(folder), ==, 2);
}

TEST(store_faults, the_journal_of_a_deleted_database_does_not_reach_a_new_one)
{
    g_autofree char *folder = stored_sample();
    kill_in_mid_commit(folder);
    g_autofree char *path = path_join(folder, STORE_FILE);
    g_assert_cmpint(unlink(path), ==, 0);

    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "2m/sysv", NULL);
    store_close(store_create(folder, campaign, NULL));
    g_assert_cmpint(count_trials(folder), ==, 0);
}

static void fill_a_small_disk(const char *folder)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("small", folder, "tmpfs", 0, "size=300k") != 0)
        _exit(EXIT_CANNOT_MOUNT);
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    g_autoptr(Store) store = store_create(folder, campaign, NULL);
    g_autoptr(GError) error = NULL;
    int added = 0;
    while (add_long_trial(store, added + 2, &error))
        added++;
    g_assert_error(error, LAB_ERROR, ERROR_NOT_READY);
    g_assert_nonnull(strstr(error->message, "disk is full"));
    g_assert_cmpint(added, >, 0);
    g_assert_cmpint(count_trials(folder), ==, added);

    g_assert_cmpint(mount(NULL, folder, NULL, MS_REMOUNT, "size=1m"), ==, 0);
    g_assert_true(add_long_trial(store, added + 2, NULL));
    g_assert_cmpint(count_trials(folder), ==, added + 1);
}

TEST(store_faults, a_full_disk_leaves_earlier_trials_whole)
{
    g_autofree char *folder = empty_folder();
    const pid_t child = fork();
    if (child == 0) {
        fill_a_small_disk(folder);
        _exit(0);
    }
    const int status = status_of(child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_CANNOT_MOUNT)
        g_test_skip("mounting a small disk takes root's rights");
    else
        g_assert_cmpint(status, ==, 0);
}

TEST(store_faults, readers_see_whole_trials_and_fail_no_writer)
{
    g_autofree char *folder = stored_sample();
    const pid_t writer = start_adding(folder, 10);
    int status;
    while (waitpid(writer, &status, WNOHANG) == 0)
        count_trials(folder);
    g_assert_cmpint(status, ==, 0);
    g_assert_cmpint(count_trials(folder), ==, 11);
}

TEST(store_faults, a_writer_says_that_it_waits_for_an_open_transaction)
{
    g_autofree char *folder = stored_sample();
    int go[2];
    int messages[2];
    g_assert_true(pipe(go) == 0 && pipe(messages) == 0);
    /* The fork comes first, since a child would inherit SQLite's memory of the lock. */
    const pid_t child = fork();
    char text[PAGE_BYTES] = "";
    if (child == 0) {
        dup2(messages[1], STDERR_FILENO);
        _exit(read(go[0], text, 1) != 1 || !add_long_trial(store_reopen(folder, NULL), 2, NULL));
    }
    close(messages[1]);

    sqlite3 *person = open_and_run(folder, "BEGIN; SELECT * FROM trials");
    g_assert_cmpint(write(go[1], "!", 1), ==, 1);
    g_assert_cmpint(read(messages[0], text, sizeof text - 1), >, 0);
    g_assert_nonnull(strstr(text, "waiting for the program"));
    sqlite3_close(person);
    g_assert_cmpint(status_of(child), ==, 0);
    g_assert_cmpint(count_trials(folder), ==, 2);
    close(messages[0]);
    close(go[0]);
    close(go[1]);
}
