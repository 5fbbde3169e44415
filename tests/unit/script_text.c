#include "config/workload_scripts.h"

#include "base/process.h"
#include "base/text.h"
#include "suite.h"

/* `expected` is "name:line ...". Takes the list. */
static void assert_names(GPtrArray *found, const char *expected)
{
    g_autoptr(GPtrArray) names = found;
    g_autoptr(GPtrArray) texts = list_new(g_free);
    FOR_EACH (const ScriptName, name, names)
        strings_add(texts, "%s:%d", name->name, name->line);
    g_autofree char *all = strings_join(texts, " ");
    g_assert_cmpstr(all, ==, expected);
}

static void assert_changes(const char *script, const char *expected)
{
    g_test_message("%s", script);
    assert_names(script_changed_settings(script), expected);
}

TEST(script_text, finds_set_in_any_case_and_layout)
{
    assert_changes("SET jit = off;", "jit:1");
    assert_changes("select 1;\nset\n\tLocal /* a /* b */ */ Work_Mem\nto '1MB'", "work_mem:2");
    assert_changes("SET SESSION \"jit\"=0 \\; SET app.\"tenant\" TO 3;", "jit:1 app.tenant:1");
    assert_changes("SELECT 1 AS a \\gset\nSET jit TO DEFAULT;", "jit:2");
    assert_changes("UPDATE t SET a = 1; SET jit = off;", "jit:1");
    assert_changes("SELECT 'it''s', E'\\'', '\\', $1;\nSET jit = off;", "jit:2");
    assert_changes("ALTER ROLE postgres SET jit = off;", "jit:1");
    assert_changes("SET TIME ZONE 'UTC'; SET SCHEMA 'a';", "timezone:1 search_path:1");
}

TEST(script_text, finds_the_other_ways_to_change_a_setting)
{
    assert_changes("SELECT pg_catalog.SET_CONFIG ( 'JIT', 'off', true);", "jit:1");
    assert_changes("UPDATE pg_settings SET setting = 1 WHERE name = 'jit';", "jit:1");
    assert_changes("BEGIN ISOLATION LEVEL SERIALIZABLE, READ ONLY;",
                   "default_transaction_isolation:1 default_transaction_read_only:1");
    assert_changes("DO $x$ BEGIN\nPERFORM 1 FOR UPDATE;\nSET LOCAL jit = off; END $x$;", "jit:3");
    assert_changes("DO $$ BEGIN EXECUTE 'SET jit = ' || 'off'; END $$;", "jit:1");
    assert_changes("DO $$ BEGIN EXECUTE format('SET jit = %s', 0); END $$;", "jit:1");
}

TEST(script_text, is_not_misled_by_comments_strings_and_columns)
{
    for (const char *const *script =
             ARGV("-- SET jit = off;\nSELECT 1;", "/* a /* b */ SET jit = off; */ SELECT 1;",
                  "SELECT '; SET jit = off;', $a$ $$; SET jit = off; $a$, \"; SET jit = off\";",
                  "SELECT E'\\'; SET jit = off';", "UPDATE t\nSET jit = 1;",
                  "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET jit = 1;",
                  "MERGE INTO t USING u ON true WHEN MATCHED THEN UPDATE SET jit = 1;",
                  "DO $$ BEGIN UPDATE t SET jit = 1; RAISE NOTICE 'SET jit = off'; END $$;",
                  "ALTER TABLE t SET (fillfactor = 50);", "\\set jit 1 + \\\n set jit = 2",
                  "SELECT current_setting('jit'); SHOW jit; RESET jit; RESET ALL;",
                  "SELECT 'open; SET jit = off", "/* open", "\\");
         *script; script++)
        assert_changes(*script, "");
}
