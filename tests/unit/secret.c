#include "suite.h"

#include "base/secret.h"

TEST(secret, passwords_in_text_are_hidden)
{
    static const char *const cases[][2] = {
        {"host=db password=abc user=app", "host=db password=(hidden) user=app"},
        {"password = 'a b\\'c' port=1", "password = (hidden) port=1"},
        {"PGPASSWORD=\"a b\" psql", "PGPASSWORD=(hidden) psql"},
        {"AWS_SECRET_ACCESS_KEY=abc wal-g", "AWS_SECRET_ACCESS_KEY=(hidden) wal-g"},
        {"create role a Password 'it''s' login", "create role a Password (hidden) login"},
        {"tool --db-password abc --fast", "tool --db-password (hidden) --fast"},
        {"postgres://app:p@ss@127.0.0.1/db", "postgres://(hidden)@127.0.0.1/db"},
        {"postgres://app:a/b+c@127.0.0.1/db", "postgres://(hidden)@127.0.0.1/db"},
        {"https://127.0.0.1/pg.git?sig=abc&x=1", "https://127.0.0.1/pg.git?sig=(hidden)&x=1"},
        {"ro rd.iscsi.password=abc quiet", "ro rd.iscsi.password=(hidden) quiet"},
        {"\xff password=abc", "\xff password=(hidden)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = secrets_hide(cases[i][0]);
        g_assert_cmpstr(shown, ==, cases[i][1]);
    }
}

TEST(secret, other_text_is_kept)
{
    static const char *const texts[] = {
        "password authentication failed for user \"app\"",
        "password_encryption=md5",
        "hugepages=4 labrun.trial=0f3a",
        "https://127.0.0.1/pg.git select-only@9",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *shown = secrets_hide(texts[i]);
        g_assert_cmpstr(shown, ==, texts[i]);
    }
}

TEST(secret, a_name_can_mark_a_whole_value)
{
    static const char *const cases[][2] = {
        {"app.jwt_secret", HIDDEN},  {"postgres.app.api_key", HIDDEN},
        {"archive_command", HIDDEN}, {"password_encryption", "abc"},
        {"trial token", "abc"},      {"work_mem", "abc"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = secrets_hide_value(cases[i][0], "abc");
        g_assert_cmpstr(shown, ==, cases[i][1]);
    }
}

TEST(secret, a_custom_setting_shows_only_a_quantity_or_a_short_word)
{
    static const char *const cases[][3] = {
        {"app.dsn", "app:abc@db", HIDDEN},
        {"postgres.app.jwt", "eyJhbGci", HIDDEN},
        {"app.pw", "abc", HIDDEN},
        {"app.jwt", "abc", HIDDEN},
        {"vm.pin", "2-5", "2-5"},
        {"key", "1", "1"},
        {"app.tenant", "42", "42"},
        {"postgres.auto_explain.log_min_duration", "250ms", "250ms"},
        {"pg_stat_statements.track", "all", "all"},
        {"postgres.search_path", "App1, public", "App1, public"},
        {"sysctl.net.ipv4.tcp_rmem", "4096 131072 6291456", "4096 131072 6291456"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = secrets_hide_value(cases[i][0], cases[i][1]);
        g_assert_cmpstr(shown, ==, cases[i][2]);
    }
}
