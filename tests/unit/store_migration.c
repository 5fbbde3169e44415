#include "suite.h"

#include "base/file.h"
#include "base/text.h"
#include "store/migrate.h"
#include "store_fixture.h"

#define DOUBLE_THE_FIGURES "UPDATE metrics SET value = value * 2 -- with no semicolon"
/* Other tables refer to the table that this step rebuilds, so foreign keys must be off. */
#define REBUILD_THE_BOOTS                                                                          \
    "CREATE TABLE kept AS SELECT * FROM boots; DELETE FROM boots;"                                 \
    "ALTER TABLE boots ADD COLUMN note TEXT;"                                                      \
    "INSERT INTO boots SELECT *, 'added' FROM kept; DROP TABLE kept;"

/* Returns labrun's own steps, followed by the given ones. */
static GPtrArray *steps_and(const char *first, const char *second)
{
    GPtrArray *steps = migration_steps();
    strings_add_all(steps, first, second, NULL);
    return steps;
}

static double first_tps(const char *folder, const GPtrArray *steps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(CampaignRecord) campaign = store_read_through(folder, steps, &error);
    g_assert_no_error(error);
    return metrics_get(sample_first_measurement(campaign->trials->pdata[0])->metrics, "tps");
}

static int version_of(const char *folder)
{
    g_autofree char *answer = ask_stored(folder, "PRAGMA user_version");
    return (int)g_ascii_strtoll(answer, NULL, 10);
}

static void migrate_file(const char *folder, const GPtrArray *steps)
{
    g_autoptr(GError) error = NULL;
    store_close(store_reopen_through(folder, steps, &error));
    g_assert_no_error(error);
}

TEST(migration, a_reader_migrates_only_its_own_copy)
{
    g_autofree char *folder = stored_sample();
    g_autofree char *before = folder_fingerprint(folder);
    g_autoptr(GPtrArray) steps = steps_and(DOUBLE_THE_FIGURES, REBUILD_THE_BOOTS);
    g_assert_cmpfloat(first_tps(folder, steps), ==, 200);
    g_autofree char *after = folder_fingerprint(folder);
    g_assert_cmpstr(after, ==, before);
}

TEST(migration, a_writer_runs_each_missing_step_once)
{
    g_autofree char *folder = stored_sample();
    g_autoptr(GPtrArray) one = steps_and(DOUBLE_THE_FIGURES, NULL);
    g_autoptr(GPtrArray) two = steps_and(DOUBLE_THE_FIGURES, REBUILD_THE_BOOTS);
    migrate_file(folder, one);
    g_assert_cmpint(version_of(folder), ==, STORE_VERSION + 1);
    migrate_file(folder, two);
    migrate_file(folder, two);
    g_assert_cmpint(version_of(folder), ==, STORE_VERSION + 2);
    g_assert_cmpfloat(first_tps(folder, two), ==, 200);
    g_autofree char *note = ask_stored(folder, "SELECT note FROM boots");
    g_assert_cmpstr(note, ==, "added\n");

    g_autoptr(GError) error = NULL;
    g_assert_null(store_reopen_through(folder, one, &error));
    g_assert_nonnull(strstr(error->message, "newer labrun"));
}

TEST(migration, foreign_keys_hold_again_afterwards)
{
    g_autofree char *folder = stored_sample();
    g_autoptr(GPtrArray) steps = steps_and(REBUILD_THE_BOOTS, NULL);
    g_autoptr(Store) store = store_reopen_through(folder, steps, NULL);
    g_autoptr(CampaignRecord) campaign = sample_campaign(2, "4k/mmap", NULL);
    g_assert_false(store_add_trial(store, sample_trial(campaign, "no/such", 2, 1), NULL));
    g_assert_true(store_add_trial(store, sample_trial(campaign, "4k/mmap", 2, 1), NULL));
}

TEST(migration, a_failing_step_undoes_those_before_it)
{
    static const struct {
        const char *step;
        const char *cause;
    } cases[] = {
        {"DELETE FROM metrics; DROP TABLE absent", "no such table: absent"},
        {"DELETE FROM boots", "others that are gone"},
        {"COMMIT", "not authorized"},
    };
    g_autofree char *folder = stored_sample();
    g_autofree char *before = folder_fingerprint(folder);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) steps = steps_and(DOUBLE_THE_FIGURES, cases[i].step);
        g_autoptr(GError) reading = NULL;
        g_autoptr(GError) writing = NULL;
        g_assert_null(store_read_through(folder, steps, &reading));
        g_assert_null(store_reopen_through(folder, steps, &writing));
        g_assert_nonnull(strstr(reading->message, cases[i].cause));
        g_assert_nonnull(strstr(writing->message, cases[i].cause));
        g_autofree char *after = folder_fingerprint(folder);
        g_assert_cmpstr(after, ==, before);
    }
}

/* Returns the schema without comments, spaces and the quotes that ALTER TABLE adds. */
static char *schema_of(const char *folder)
{
    g_autofree char *schema =
        ask_stored(folder, "SELECT coalesce(sql, name) || ';' FROM sqlite_schema ORDER BY name");
    g_autoptr(GRegex) layout = g_regex_new("--.*|[\\s\"]", 0, 0, NULL);
    return g_regex_replace_literal(layout, schema, -1, 0, "", 0, NULL);
}

/* If this fails after a change to schema.sql, see store/migrate.h. */
TEST(migration, a_fixture_of_each_version_ends_with_the_schema_of_a_new_database)
{
    g_autofree char *fresh = stored_sample();
    g_assert_cmpint(version_of(fresh), ==, STORE_VERSION);
    g_autofree char *expected = schema_of(fresh);
    g_autoptr(GPtrArray) steps = migration_steps();

    for (int version = OLDEST_STORE_VERSION; version <= STORE_VERSION; version++) {
        g_autofree char *path = g_strdup_printf("tests/fixtures/results-%d/results.sql", version);
        g_autoptr(GError) error = NULL;
        g_autofree char *dump = file_read_text(path, &error);
        g_assert_no_error(error);
        g_autofree char *folder = empty_folder();
        sqlite3_close(open_and_run(folder, dump));
        g_assert_cmpint(version_of(folder), ==, version);

        migrate_file(folder, steps);
        g_assert_cmpint(version_of(folder), ==, STORE_VERSION);
        g_autofree char *observed = schema_of(folder);
        g_assert_cmpstr(observed, ==, expected);
    }
}
