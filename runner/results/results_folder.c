#include "results/results_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/units.h"
#include "config/matrix.h"
#include "store/store.h"

/* This file contains the name of the running campaign's undo journal. */
#define SIGNATURE_FILE "in-progress"
#define OWN_NAMES                                                                                  \
    ARGV(STORE_FILE, "report.html", "warnings.txt", SAVED_MATRIX_FILE, SAVED_INPUTS_FOLDER,        \
         BUILDS_FILE, DATA_IDS_FILE, LOCKS_FOLDER, TRIALS_FOLDER, MERGING_FILE, SIGNATURE_FILE)

struct ResultsLock {
    char *folder;
    char *signature;
    Fd lock;
    bool is_signed;
};

static bool contains(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    return file_exists(path);
}

char *results_make_default_folder(const char *name, GError **error)
{
    g_autoptr(GDateTime) moment = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(moment, "%Y%m%d-%H%M%S");
    g_autofree char *plain = g_strdup_printf(DEFAULT_RESULTS_PARENT "/%s-%s", name, stamp);
    if (!folder_make(DEFAULT_RESULTS_PARENT, error))
        return NULL;
    for (int number = 1;; number++) {
        g_autofree char *path =
            number == 1 ? g_strdup(plain) : g_strdup_printf("%s-%d", plain, number);
        if (mkdir(path, 0777) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST) {
            fail_errno(error, "create the folder", path);
            return NULL;
        }
    }
}

bool results_check_writable(const char *folder, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    if (!file_exists(folder) && !streq(parent, folder))
        return results_check_writable(parent, error);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_INPUT, "%s is not a folder" HINT "choose another --out", folder);
    if (access(folder, W_OK | X_OK) == 0)
        return true;
    fail_errno(error, "write results in", folder);
    return error_append(error, HINT "choose another folder with --out");
}

/*
 * A campaign writes its signature first and its database last. So in a folder that has only the
 * signature, the other files are labrun's own, and none of them is a result.
 */
static bool is_abandoned_start(const char *folder)
{
    g_autofree char *path = path_join(folder, SIGNATURE_FILE);
    g_autofree char *signature = file_read_tail(path);
    return g_str_has_suffix(signature, JOURNAL_SUFFIX) && !contains(folder, STORE_FILE) &&
           (!contains(folder, TRIALS_FOLDER) || contains(folder, MERGING_FILE));
}

bool results_check_free(const char *folder, GError **error)
{
    for (const char *const *name = OWN_NAMES; *name && !is_abandoned_start(folder); name++)
        if (contains(folder, *name))
            return fail(error, ERROR_INPUT,
                        "%s already holds %s, and labrun overwrites nothing" HINT
                        "choose another --out%s",
                        folder, streq(*name, STORE_FILE) ? "results" : *name,
                        streq(*name, STORE_FILE) ? ", or finish them with `labrun resume`" : "");
    return results_check_writable(folder, error);
}

void results_keep_private(const char *original, const char *folder)
{
    for (const char *const *name = ARGV(STORE_FILE, SAVED_MATRIX_FILE); *name; name++) {
        g_autofree char *path = path_join(original, *name);
        umask_keep_private(path, folder);
    }
}

ResultsLock *results_lock_take(const char *folder, GError **error)
{
    g_autoptr(ResultsLock) results_lock = g_new(ResultsLock, 1);
    *results_lock =
        (ResultsLock){.folder = g_strdup(folder), .signature = path_join(folder, SIGNATURE_FILE)};
    results_lock->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (results_lock->lock < 0) {
        fail_errno(error, "open", folder);
        error_reclassify(error, ERROR_INPUT);
        return NULL;
    }
    if (!file_try_lock(results_lock->lock, FILE_LOCK_EXCLUSIVE) && errno == EWOULDBLOCK) {
        error_set(error, ERROR_NOT_READY,
                  "a campaign is still running in %s" HINT "`labrun report` shows its progress",
                  folder);
        return NULL;
    }
    return g_steal_pointer(&results_lock);
}

ResultsLock *results_lock_take_new(const char *folder, const Journal *journal, GError **error)
{
    g_autoptr(ResultsLock) results_lock =
        folder_make(folder, error) ? results_lock_take(folder, error) : NULL;
    if (!results_lock || !results_check_free(folder, error))
        return NULL;
    for (const char *const *name = OWN_NAMES; *name; name++) {
        g_autofree char *path = path_join(folder, *name);
        if (!tree_remove(path, error))
            return NULL;
    }
    return results_lock_sign(results_lock, journal, error) ? g_steal_pointer(&results_lock) : NULL;
}

bool results_lock_sign(ResultsLock *results_lock, const Journal *journal, GError **error)
{
    results_lock->is_signed = file_write(results_lock->signature, journal_name(journal), error);
    return results_lock->is_signed;
}

void results_lock_end_leftovers(ResultsLock *results_lock)
{
    g_autofree char *journal = file_read_tail(results_lock->signature);
    const unsigned others = journal_replay_named(journal);
    results_lock->is_signed = *journal != '\0';
    if (others > 0)
        say_warning("%s may have left a VM or a server that takes memory or CPU time" HINT
                    "`labrun clean` ends such VMs and servers",
                    format_count(others, "other killed run").text);
}

void results_lock_release(ResultsLock *results_lock)
{
    /* The reports are written next, and must be private even if this process stored no trial. */
    results_keep_private(results_lock->folder, results_lock->folder);
    if (results_lock->is_signed && contains(results_lock->folder, STORE_FILE))
        tree_remove(results_lock->signature, NULL);
    fd_close(&results_lock->lock);
    g_free(results_lock->folder);
    g_free(results_lock->signature);
    g_free(results_lock);
}
