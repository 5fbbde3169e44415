#include "store_fixture.h"

#include "base/file.h"

char *empty_folder(void)
{
    g_autofree char *name = g_uuid_string_random();
    char *folder = path_join(g_get_home_dir(), name);
    g_assert_true(folder_make(folder, NULL));
    return folder;
}

char *stored(const CampaignRecord *campaign)
{
    char *folder = empty_folder();
    g_autoptr(GError) error = NULL;
    store_close(store_create(folder, campaign, &error));
    g_assert_no_error(error);
    return folder;
}

char *stored_sample(void)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    sample_trial(campaign, "4k/mmap", 1, 100);
    return stored(campaign);
}

sqlite3 *open_and_run(const char *folder, const char *sql)
{
    g_autofree char *path = path_join(folder, STORE_FILE);
    sqlite3 *database;
    g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    return database;
}

char *ask_stored(const char *folder, const char *sql)
{
    g_autoptr(sqlite3) database = open_and_run(folder, "");
    g_autoptr(sqlite3_stmt) row = NULL;
    g_assert_cmpint(sqlite3_prepare_v2(database, sql, -1, &row, NULL), ==, SQLITE_OK);
    GString *lines = g_string_new(NULL);
    while (sqlite3_step(row) == SQLITE_ROW)
        g_string_append_printf(lines, "%s\n", sqlite3_column_text(row, 0));
    return g_string_free(lines, false);
}

char *folder_fingerprint(const char *folder)
{
    GString *lines = g_string_new(NULL);
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        g_autofree char *sha256 = file_sha256(path, NULL);
        g_assert_nonnull(sha256);
        g_string_append_printf(lines, "%s %s\n", name, sha256);
    }
    return g_string_free(lines, false);
}
