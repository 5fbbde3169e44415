#include "suite.h"

#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "report/report.h"
#include "store_fixture.h"

static void assert_refused_untouched(const char *folder, const char *cause)
{
    g_autofree char *before = folder_fingerprint(folder);
    g_autoptr(GError) error = NULL;
    g_assert_null(store_read(folder, &error));
    g_assert_error(error, LAB_ERROR, ERROR_INPUT);
    g_assert_nonnull(strstr(error->message, cause));
    g_autofree char *after = folder_fingerprint(folder);
    g_assert_cmpstr(before, ==, after);
}

static char *as_json(const CampaignRecord *campaign)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autoptr(json_t) document = report_json(results);
    return json_format(document);
}

TEST(store, reads_back_what_was_written)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(2, "4k/mmap", "2m/sysv", NULL);
    campaign->seed = INT64_MAX;
    campaign->quick = true;
    campaign->description = g_strdup("it's \"quoted\"; naïve");
    g_ptr_array_add(campaign->warnings, g_strdup("first"));
    g_ptr_array_add(campaign->warnings, g_strdup("second"));
    sample_measurement(sample_trial(campaign, "4k/mmap", 1, 100.25), 4, NAN);
    sample_trial(campaign, "4k/mmap", 2, 90)->status = TRIAL_INTERRUPTED;
    TrialRecord *failed = sample_trial(campaign, "2m/sysv", 1, 110);
    failed->status = TRIAL_FAILED;
    failed->reason = g_strdup("two\n  lines");
    proof_compare(record_add_boot(failed)->proof, "pool", "140", "0");

    g_autofree char *folder = stored(campaign);
    g_autoptr(GError) error = NULL;
    g_autoptr(CampaignRecord) read = store_read(folder, &error);
    g_assert_no_error(error);
    g_autofree char *expected = as_json(campaign);
    g_autofree char *observed = as_json(read);
    g_assert_cmpstr(observed, ==, expected);
}

TEST(store, keeps_a_trial_whole_or_not_at_all)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(2, "4k/mmap", NULL);
    g_autofree char *folder = empty_folder();
    g_autoptr(Store) store = store_create(folder, campaign, NULL);
    TrialRecord *broken = sample_trial(campaign, "4k/mmap", 1, 100);
    metrics_add(broken->phases, NULL, 1);
    g_assert_false(store_add_trial(store, broken, NULL));
    g_assert_true(store_add_trial(store, sample_trial(campaign, "4k/mmap", 2, 100), NULL));

    g_autoptr(CampaignRecord) read = store_read(folder, NULL);
    g_assert_cmpuint(read->trials->len, ==, 1);
    g_assert_cmpint(((TrialRecord *)read->trials->pdata[0])->round, ==, 2);
}

TEST(store, never_replaces_results)
{
    g_autofree char *folder = stored_sample();
    g_autoptr(CampaignRecord) other = sample_campaign(9, "2m/mmap", NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(store_create(folder, other, &error));
    g_assert_error(error, LAB_ERROR, ERROR_INPUT);
    g_autoptr(CampaignRecord) read = store_read(folder, NULL);
    g_assert_cmpint(read->rounds, ==, 1);
}

TEST(store, refuses_a_newer_schema)
{
    g_autofree char *folder = stored_sample();
    sqlite3_close(open_and_run(folder, "PRAGMA user_version = 99"));
    assert_refused_untouched(folder, "newer labrun");
}

TEST(store, refuses_another_programs_database)
{
    g_autofree char *folder = empty_folder();
    sqlite3_close(open_and_run(folder, "CREATE TABLE trials (x); PRAGMA user_version = 1"));
    assert_refused_untouched(folder, "not a database of labrun's");
}

TEST(store, refuses_damage)
{
    g_autofree char *folder = stored_sample();
    sqlite3_close(open_and_run(folder, "DELETE FROM boots"));
    assert_refused_untouched(folder, "damaged");

    g_autofree char *path = path_join(folder, STORE_FILE);
    g_assert_cmpint(truncate(path, 10000), ==, 0);
    assert_refused_untouched(folder, "damaged");

    g_assert_true(file_write(path, "This is text, and was never a database.", NULL));
    assert_refused_untouched(folder, "damaged");
}

TEST(store, refuses_damage_to_any_page)
{
    g_autofree char *folder = stored_sample();
    g_autofree char *path = path_join(folder, STORE_FILE);
    g_autofree char *whole = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(path, &whole, &size, NULL));

    const size_t page = 4096;
    for (size_t at = 0; at < size; at += page) {
        g_autofree char *damaged = g_memdup2(whole, size);
        memset(damaged + at, 0, page);
        g_assert_true(g_file_set_contents_full(path, damaged, (gssize)size, 0, 0666, NULL));
        assert_refused_untouched(folder, "damaged");
        for (size_t kept = at; kept < at + page; kept += page - 1) {
            g_assert_true(g_file_set_contents_full(path, whole, (gssize)size, 0, 0666, NULL));
            g_assert_cmpint(truncate(path, (off_t)kept), ==, 0);
            assert_refused_untouched(folder, "damaged");
        }
    }
}

TEST(store, keeps_the_reports_last_warnings)
{
    g_autofree char *folder = stored_sample();
    g_autoptr(GPtrArray) warnings = list_new(g_free);
    for (int i = 1; i <= 2; i++) {
        strings_add(warnings, "warning %d", i);
        g_assert_true(store_set_report_warnings(folder, warnings, NULL));
    }
    g_autoptr(CampaignRecord) campaign = store_read(folder, NULL);
    g_assert_false(strings_contain(campaign->warnings, "warning 1"));

    g_autofree char *kept = ask_stored(folder, "SELECT message FROM report_warnings");
    g_assert_cmpstr(kept, ==, "warning 1\nwarning 2\n");
}

/* A changed byte is either refused, or lies where it changes nothing that is read. */
TEST(store, no_changed_byte_alters_a_report)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    sample_trial(campaign, "4k/mmap", 1, 1234.5678);
    g_autofree char *expected = as_json(campaign);
    g_autofree char *folder = stored(campaign);
    g_autofree char *path = path_join(folder, STORE_FILE);
    g_autofree char *whole = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(path, &whole, &size, NULL));

    /* SQLite fills a page from its end, so that is where this small campaign's values lie. */
    const size_t page = 4096;
    int refusals = 0;
    for (size_t at = page; at < size; at++) {
        if (at % page < page - 24 || !whole[at])
            continue;
        whole[at] ^= 0x10;
        g_assert_true(g_file_set_contents_full(path, whole, (gssize)size, 0, 0666, NULL));
        whole[at] ^= 0x10;
        g_autoptr(CampaignRecord) read = store_read(folder, NULL);
        g_autofree char *observed = read ? as_json(read) : g_strdup(expected);
        g_assert_cmpstr(observed, ==, expected);
        refusals += !read;
    }
    g_assert_cmpint(refusals, >, 200);
}

TEST(store, refuses_rows_that_changed_came_or_went)
{
    static const char *const changes[] = {
        "UPDATE metrics SET value = value * 1.0000001",
        "UPDATE campaign SET margin_pct = 20",
        "UPDATE trials SET status = 'failed'",
        "UPDATE checks SET observed = NULL",
        "DELETE FROM phases",
        "INSERT INTO metrics (measurement, name, value) VALUES (1, 'tps', 1)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *folder = stored_sample();
        sqlite3_close(open_and_run(folder, changes[i]));
        assert_refused_untouched(folder, "has changed since labrun wrote it");
    }
}

TEST(store, a_later_trial_does_not_hide_earlier_damage)
{
    g_autofree char *folder = stored_sample();
    g_autoptr(Store) store = store_reopen(folder, NULL);
    sqlite3_close(open_and_run(folder, "UPDATE metrics SET value = 1"));
    g_autoptr(CampaignRecord) campaign = sample_campaign(2, "4k/mmap", NULL);
    g_assert_true(store_add_trial(store, sample_trial(campaign, "4k/mmap", 2, 100), NULL));
    assert_refused_untouched(folder, "the table metrics has changed");
}

TEST(store, allows_a_users_own_tables_and_a_vacuum)
{
    g_autofree char *folder = stored_sample();
    sqlite3_close(open_and_run(folder, "CREATE TABLE notes AS SELECT * FROM figures;"
                                       "CREATE INDEX by_name ON metrics (name); VACUUM"));
    g_autoptr(GError) error = NULL;
    g_autoptr(CampaignRecord) read = store_read(folder, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(read->trials->len, ==, 1);
}

TEST(store, keeps_no_password)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    const VariantRecord *variant = campaign->variants->pdata[0];
    pairs_set(variant->settings, "postgres.app.api_key", "swordfish");
    pairs_set(variant->settings, "build.git", "https://me:swordfish@127.0.0.1/pg.git");
    TrialRecord *trial = sample_trial(campaign, "4k/mmap", 1, 100);
    trial->reason = g_strdup("STATEMENT:  ALTER ROLE app PASSWORD 'swordfish'");
    proof_compare(sample_first_measurement(trial)->proof, "primary_conninfo",
                  "user=app password=swordfish", "user=app password=swordfish");

    g_autofree char *folder = stored(campaign);
    g_autofree char *path = path_join(folder, STORE_FILE);
    g_autofree char *bytes = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_assert_nonnull(memmem(bytes, size, "user=app password=", strlen("user=app password=")));
    g_assert_null(memmem(bytes, size, "swordfish", strlen("swordfish")));
}
