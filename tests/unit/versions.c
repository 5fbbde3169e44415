#include "postgres/versions.h"
#include "suite.h"

TEST(versions, have_a_setting_up_to_both_ends)
{
    g_assert_true(version_has_setting(14, "huge_page_size"));
    g_assert_false(version_has_setting(13, "huge_page_size"));
    g_assert_true(version_has_setting(15, "force_parallel_mode"));
    g_assert_false(version_has_setting(16, "force_parallel_mode"));
    g_assert_false(version_has_setting(12, "sql_inheritance"));
    g_assert_true(version_has_setting(19, "io_max_workers"));
    g_autofree char *versions = versions_with_setting("io_workers");
    g_assert_cmpstr(versions, ==, "only in PostgreSQL 18");
}

TEST(versions, judge_values_as_the_server_does)
{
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
        {"wal_level", "true", false},
        {"default_transaction_isolation", "repeatable read", true},
        {"data_checksums", "on", false},
        {"application_name", "", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s = %s", cases[i].name, cases[i].value);
        g_autofree char *flaw = setting_value_flaw(cases[i].name, cases[i].value);
        g_assert_cmpint(flaw == NULL, ==, cases[i].is_taken);
    }
}
