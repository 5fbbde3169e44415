/* Readers work on a checked copy of the database, so they never disturb a running campaign. */
#include "store/database.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "store/store.h"

#define WRITER_MILLISECONDS 30000
#define SQLITE_MAGIC "SQLite format 3"

/* The start of every SQLite file. Numbers are big-endian. */
typedef struct {
    char magic[sizeof SQLITE_MAGIC];
    uint32_t before_version[11];
    int32_t user_version;
    uint32_t vacuum_mode;
    int32_t application_id;
} Header;

/* SQLite must not read the header, since it leaves files beside a foreign database in WAL mode. */
static bool check_header(const char *path, int last_version, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    Header header;
    const ssize_t length = fd < 0 ? -1 : read(fd, &header, sizeof header);
    if (length < 0)
        return fail_errno(error, "read", path);
    if (length == 0)
        return database_fail_damaged(path, "it is empty", error);
    if (length < (ssize_t)sizeof header ||
        memcmp(header.magic, SQLITE_MAGIC, sizeof header.magic) != 0)
        return database_fail_damaged(path, "it does not start as an SQLite database does", error);
    if (GINT32_FROM_BE(header.application_id) != STORE_APPLICATION_ID)
        return database_fail_foreign(path, error);
    return database_check_version(path, GINT32_FROM_BE(header.user_version), last_version, error);
}

/* Opens a transaction, so that a running campaign is seen at one instant. */
static int begin_reading(const char *file, int mode, sqlite3 **database)
{
    /* The path must be absolute, or SQLite would take a folder called "file:x" for a URI. */
    g_autofree char *absolute = g_canonicalize_filename(file, NULL);
    if (sqlite3_open_v2(absolute, database, mode, NULL) == SQLITE_OK) {
        sqlite3_busy_timeout(*database, WRITER_MILLISECONDS);
        database_execute(*database, "BEGIN; PRAGMA schema_version");
    }
    return sqlite3_extended_errcode(*database);
}

/* `source` comes from begin_reading, whether or not that succeeded. */
static bool copy_pages(sqlite3 *source, sqlite3 *copy, const char *path, GError **error)
{
    int64_t page_bytes;
    if (sqlite3_errcode(source) != SQLITE_OK ||
        !database_ask(source, "PRAGMA page_size", &page_bytes))
        return database_fail_to_read(source, path, error);
    /* SQLite would silently fill the rest of a truncated page with zeros. */
    struct stat status;
    if (stat(sqlite3_db_filename(source, "main"), &status) == 0 && status.st_size % page_bytes != 0)
        return database_fail_damaged(path, "its last page is cut short", error);

    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", source, "main");
    if (!backup)
        return database_fail_to_read(copy, path, error);
    sqlite3_backup_step(backup, -1);
    return sqlite3_backup_finish(backup) == SQLITE_OK || database_fail_to_read(copy, path, error);
}

static bool copy_file(const char *path, sqlite3 *copy, GError **error);

static bool roll_back_in(const char *folder, const char *path, sqlite3 *copy, GError **error)
{
    g_autofree char *journal = g_strconcat(path, SQLITE_JOURNAL_SUFFIX, NULL);
    g_autofree char *own = path_join(folder, STORE_FILE);
    g_autofree char *own_journal = g_strconcat(own, SQLITE_JOURNAL_SUFFIX, NULL);
    g_autofree char *before = file_sha256(journal, NULL);
    g_autoptr(GError) failure = NULL;
    const bool copied = file_copy(journal, own_journal, &failure) && file_copy(path, own, &failure);

    /* If a resumed campaign has used the journal meanwhile, the two copies may not match. */
    g_autofree char *after = file_sha256(journal, NULL);
    if (!streq(before, after))
        return copy_file(path, copy, error);
    if (!copied) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (chmod(own, 0600) != 0 || chmod(own_journal, 0600) != 0)
        return fail_errno(error, "write", own);
    g_autoptr(sqlite3) source = NULL;
    begin_reading(own, SQLITE_OPEN_READWRITE, &source);
    return copy_pages(source, copy, path, error);
}

static bool copy_file(const char *path, sqlite3 *copy, GError **error)
{
    g_autoptr(sqlite3) source = NULL;
    if (begin_reading(path, SQLITE_OPEN_READONLY, &source) != SQLITE_READONLY_ROLLBACK)
        return copy_pages(source, copy, path, error);

    /* A campaign was killed in mid-commit. Rolling back writes, so it is done on a copy. */
    g_autofree char *folder = g_dir_make_tmp("labrun-XXXXXX", error);
    if (!folder)
        return error_reclassify(error, ERROR_NOT_READY);
    const bool copied = roll_back_in(folder, sqlite3_db_filename(source, "main"), copy, error);
    tree_remove(folder, NULL);
    return copied;
}

static bool check_soundness(sqlite3 *copy, const char *path, GError **error)
{
    int64_t faults;
    int64_t orphans;
    if (!database_ask(copy, "SELECT integrity_check != 'ok' FROM pragma_integrity_check", &faults))
        return database_fail_to_read(copy, path, error);
    if (faults)
        return database_fail_damaged(path, "it fails SQLite's integrity_check", error);
    if (!database_ask(copy, COUNT_ORPHANS, &orphans))
        return database_fail_to_read(copy, path, error);
    return orphans == 0 || database_fail_damaged(path, ORPHANS_FOUND, error);
}

sqlite3 *snapshot_take(const char *path, int last_version, GError **error)
{
    g_autoptr(sqlite3) copy = NULL;
    if (sqlite3_open(":memory:", &copy) != SQLITE_OK) {
        database_fail_to_read(copy, path, error);
        return NULL;
    }
    if (!check_header(path, last_version, error) || !copy_file(path, copy, error) ||
        !check_soundness(copy, path, error) || !checksums_verify(copy, path, error))
        return NULL;
    return g_steal_pointer(&copy);
}
