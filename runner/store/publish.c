#include "store/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "store/database.h"

static bool fail_exists(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s exists, and results are never overwritten" HINT "choose another --out", path);
}

static bool save(sqlite3 *database, const char *path, GError **error)
{
    sqlite3_int64 size = 0;
    unsigned char *pages = sqlite3_serialize(database, "main", &size, 0);
    if (!pages)
        return database_fail_to_write(database, path, error);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(pages, size, sqlite3_free, pages);
    return file_write_bytes(path, bytes, 0666, error);
}

/* This also covers the folder's own name, in parents that may be just as new. */
static bool sync_filesystem(const char *folder, GError **error)
{
    g_auto(Fd) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && syncfs(fd) == 0) || fail_errno(error, "sync", folder);
}

static bool give_name(const char *draft, const char *path, GError **error)
{
    /* NFS has only the second way. */
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 || link(draft, path) == 0)
        return true;
    return errno == EEXIST ? fail_exists(path, error) : fail_errno(error, "create", path);
}

bool publish_database(sqlite3 *database, const char *path, GError **error)
{
    if (file_exists(path))
        return fail_exists(path, error);

    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strdup_printf("%s.%d.partial", path, getpid());
    /* SQLite would play the journal of a deleted database into the new one. */
    g_autofree char *journal = g_strconcat(path, JOURNAL_SUFFIX, NULL);
    const bool named = tree_remove(journal, error) && save(database, draft, error) &&
                       sync_filesystem(folder, error) && give_name(draft, path, error);
    tree_remove(draft, NULL);
    return named && sync_filesystem(folder, error);
}
