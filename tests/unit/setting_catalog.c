#include "postgres/setting_catalog.h"

#include "base/process.h"
#include "matrix_fixture.h"
#include "postgres/settings_check.h"
#include "suite.h"

/* The answer of a server that is newer than any that exists. */
static const char answer[] =
    "application_name\tuser\tstring\t\t\t\t\n"
    "checkpoint_completion_target\tsighup\treal\t0\t1\t\t\n"
    "checkpoint_timeout\tsighup\tinteger\t30\t86400\ts\t\n"
    "client_min_messages\tuser\tenum\t\t\t\tdebug1,notice,error\n"
    "data_checksums\tinternal\tbool\t\t\t\t\n"
    "default_transaction_isolation\tuser\tenum\t\t\t\tserializable,repeatable read\n"
    "io_max_workers\tsighup\tinteger\t1\t32\t\t\n"
    "io_min_workers\tsighup\tinteger\t1\t32\t\t\n"
    "jit\tuser\tbool\t\t\t\t\n"
    "log_file_mode\tsighup\tinteger\t0\t511\t\t\n"
    "max_connections\tpostmaster\tinteger\t1\t262143\t\t\n"
    "max_parallel_workers\tuser\tinteger\t0\t1024\t\t\n"
    "random_page_cost\tuser\treal\t0\t1.79769e+308\t\t\n"
    "spin_delay\tuser\tinteger\t0\t1000\tns\t\n"
    "synchronous_commit\tuser\tenum\t\t\t\tlocal,on,off\n"
    "TimeZone\tuser\tstring\t\t\t\t\n"
    "wal_buffers\tpostmaster\tinteger\t-1\t262143\t8kB\t\n"
    "wal_level\tpostmaster\tenum\t\t\t\tminimal,replica,logical,quantum\n"
    "work_mem\tuser\tinteger\t64\t2147483647\tkB\t";

TEST(setting_catalog, suggests_only_what_the_server_has)
{
    g_autoptr(SettingCatalog) catalog = setting_catalog_parse(answer);
    g_assert_cmpstr(setting_catalog_type(catalog, "timezone"), ==, "string");
    g_assert_null(setting_catalog_type(catalog, "shared_buffers"));
    g_assert_cmpstr(setting_catalog_closest(catalog, "spin_dealy"), ==, "spin_delay");
    g_assert_null(setting_catalog_closest(catalog, "shared_bufers"));
    g_autofree char *successors = setting_catalog_related(catalog, "io_workers");
    g_assert_cmpstr(successors, ==, "io_max_workers, io_min_workers");
    g_assert_null(setting_catalog_related(catalog, "checkpoint_segments"));
}

/* Returns NULL if these settings pass for an image whose server has given `answer`. */
static GError *check_with_answer(const char *settings)
{
    g_autofree char *matrix = g_strconcat(ONE_LEVEL "postgres: ", settings, NULL);
    g_autoptr(Plan) plan = plan_of(matrix, NULL);
    g_autoptr(SettingCatalog) catalog = setting_catalog_parse(answer);
    g_autoptr(Mistakes) mistakes = mistakes_new();
    settings_check_packaged(NULL, catalog, plan->variants, mistakes);
    GError *error = NULL;
    mistakes_report(mistakes, &error);
    return error;
}

TEST(setting_catalog, of_a_future_server_judges_its_image)
{
    g_assert_null(check_with_answer("{spin_delay: 5, wal_level: quantum, app.tenant: 7}"));
    g_autoptr(GError) error = check_with_answer("{spin_dealy: 5, io_workers: 3, jit: maybe}");
    assert_bad_input(error, "* 3 mistakes*");
    for (const char *const *hint =
             ARGV("did you mean \"spin_delay\"", "io_max_workers, io_min_workers", "on or off");
         *hint; hint++)
        g_assert_nonnull(strstr(error->message, *hint));
}

TEST(setting_catalog, refuses_no_value_that_the_server_takes)
{
    g_autoptr(SettingCatalog) catalog = setting_catalog_parse(answer);
    const struct {
        const char *name;
        const char *value;
        bool is_taken;
    } cases[] = {
        {"work_mem", "64", true},
        {"work_mem", "63", false},
        {"work_mem", "1.5 MB", true},
        {"work_mem", "3TB", false},
        {"work_mem", "5s", false},
        {"work_mem", "lots", false},
        {"wal_buffers", "-1", true},
        {"checkpoint_timeout", "30000ms", true},
        {"checkpoint_timeout", "29s", false},
        {"log_file_mode", "0777", true},
        {"max_connections", "1e3", true},
        {"max_connections", "100MB", false},
        {"random_page_cost", "1,1", false},
        {"checkpoint_completion_target", ".9", true},
        {"checkpoint_completion_target", "1.2", false},
        {"jit", "Of", true},
        {"jit", "o", false},
        {"synchronous_commit", "false", true},
        {"wal_level", "HOT_STANDBY", true},
        {"wal_level", "minmal", false},
        {"client_min_messages", "debug", true},
        {"spin_delay", "1us", true},
        {"default_transaction_isolation", "repeatable read", true},
        {"data_checksums", "on", false},
        {"application_name", "", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s = %s", cases[i].name, cases[i].value);
        g_autofree char *flaw = setting_catalog_value_flaw(catalog, cases[i].name, cases[i].value);
        g_assert_cmpint(flaw == NULL, ==, cases[i].is_taken);
    }
}
