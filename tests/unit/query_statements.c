/* Tests how the script of a query is split into statements, and where their plans are asked for. */
#include "suite.h"

#include "config/query_script.h"

/* Returns the script that would run, with each added command shortened to <STATEMENT>. */
static char *with_plans(const char *sql)
{
    g_autoptr(GBytes) text = g_bytes_new_static(sql, strlen(sql));
    g_autoptr(GBytes) copy = query_script_with_plans(text, 0);
    g_autoptr(GRegex) added = g_regex_new(
        " \\\\echo " PLAN_BEGINS ".*?OFF\\) (.*?) \\\\g :.*?" PLAN_ENDS " \\\\\\\\ ", 0, 0, NULL);
    return g_regex_replace(added, g_bytes_get_data(copy, NULL), (gssize)g_bytes_get_size(copy), 0,
                           "<\\1>", 0, NULL);
}

TEST(query, plans_stand_beside_their_statements)
{
    static const char *const cases[][2] = {
        {"SELECT 1, -- one\n ';';", "SELECT 1, -- one\n ';';<SELECT 1, ';'>"},
        {"select 1 -- last", "select 1 -- last\n;<select 1>"},
        {"DELETE FROM t;", "<DELETE FROM t>DELETE FROM t;"},
        {"SELECT 1 AS n \\gset\nVACUUM;", "<SELECT 1 AS n>SELECT 1 AS n \\gset\nVACUUM;"},
        {"TABLE t; \\g", "<TABLE t>TABLE t; \\g"},
        {"CREATE TEMP TABLE u AS TABLE t;",
         "<CREATE TEMP TABLE u AS TABLE t>CREATE TEMP TABLE u AS TABLE t;"},
        {"CREATE VIEW v AS SELECT 1; CREATE INDEX ON t (n);", NULL},
        {"CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; SELECT 2; END;", NULL},
        {"CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2);", NULL},
        {"COPY t FROM stdin;\nselect 1;\n\\.\n\\copy t from stdin\nselect 2;\n\\.\n", NULL},
        {"\\echo select 1;\nSELECT 1 \\; SELECT 2;", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = with_plans(cases[i][0]);
        g_assert_cmpstr(script, ==, cases[i][1] ?: cases[i][0]);
    }
}

TEST(query, session_settings_are_found)
{
    const char *sql = "SET a = 1; BEGIN; SET LOCAL b = 2; UPDATE t SET c = 3; RESET\nd;\n\\timing";
    g_autoptr(GBytes) text = g_bytes_new_static(sql, strlen(sql));
    g_autoptr(QueryScript) script = query_script_read(text);
    g_assert_cmpstr(script->settings->str, ==, "SET a = 1;\nRESET d;\n");
    g_assert_true(script->switches_timing);
}
