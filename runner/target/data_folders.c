#include "target/data_folders.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"

/* A copy may take long enough for a terabyte on spinning disks. A dead target is noticed much
 * sooner. */
#define COPY_SECONDS (6 * 3600)

InstanceFolders instance_folders(const char *live, const char *rundir, Instance instance)
{
    const bool is_first = instance == FIRST_INSTANCE;
    char *own_live = is_first ? g_strdup(live) : g_strdup_printf("%s-%u", live, instance + 1);
    return (InstanceFolders){
        .live = own_live,
        .cluster = path_join(own_live, LIVE_CLUSTER),
        .rundir = is_first ? g_strdup(rundir) : g_strdup_printf("%s/%u", rundir, instance + 1),
    };
}

void instance_folders_clear(InstanceFolders *folders)
{
    g_free(folders->live);
    g_free(folders->cluster);
    g_free(folders->rundir);
}

static char *run_action(const DataFolders *folders, const char *action, const char *key,
                        int64_t bytes, const char *what, GError **error)
{
    const ShortText size = format_integer(bytes / KIB);
    const RemoteCommand command = {
        .argv = SCRIPT("runner/target/data-folders.sh", action, folders->sets, key, folders->live,
                       folders->user, size.text),
        .exit_errors = EXIT_ERRORS({3, ERROR_DAMAGED_DATA}, {4, ERROR_DISK_FULL})};
    char *answer = shell_read(folders->shell, what, &command, COPY_SECONDS, error);
    if (answer || !error)
        return answer;
    const bool is_damaged = error_is(*error, ERROR_DAMAGED_DATA);
    if (is_damaged)
        error_append(error, HINT "the next campaign loads it again, as does resuming this one");
    /* Every later trial would fail too, and a campaign that stops can be resumed. */
    if (is_damaged || error_is(*error, ERROR_DISK_FULL))
        error_reclassify(error, ERROR_NOT_READY);
    return NULL;
}

bool data_folders_claim(const DataFolders *folders, const char *key, bool *exists, GError **error)
{
    g_autofree char *answer =
        run_action(folders, "claim", key, 0, "looking for the data set", error);
    *exists = answer && g_str_has_suffix(answer, "found\n");
    if (answer && g_str_has_suffix(answer, "damaged\n"))
        say_warning("the data set %s/%s is damaged; loading it again", folders->sets, key);
    return answer != NULL;
}

bool data_folders_blank(const DataFolders *folders, int64_t data_bytes, GError **error)
{
    g_autofree char *answer =
        run_action(folders, "blank", "", data_bytes, "making room for the data", error);
    return answer != NULL;
}

bool data_folders_keep(const DataFolders *folders, const char *key, GError **error)
{
    g_autofree char *answer = run_action(folders, "keep", key, 0, "keeping the data set", error);
    return answer != NULL;
}

bool data_folders_fresh(const DataFolders *folders, const char *key, GError **error)
{
    g_autofree char *answer = run_action(folders, "fresh", key, 0, "copying the data set", error);
    return answer != NULL;
}
