/* Tests `postgres_conf`: the file's syntax, its includes, what is dropped, and the saved copy. */
#include "suite.h"

#include "base/file.h"
#include "base/text.h"
#include "config/conf_syntax.h"
#include "matrix_fixture.h"

#define USES_CONF ONE_LEVEL "postgres_conf: ./postgresql.conf\n"

static void put(const char *name, const char *text)
{
    g_autofree char *root = scratch_file("anchor", "");
    g_autofree char *top = g_path_get_dirname(root);
    g_autofree char *path = path_join(top, name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_true(folder_make(folder, NULL) && file_write(path, text, NULL));
}

static void assert_settings(const Plan *plan, unsigned variant, const char *expected)
{
    g_autoptr(GPtrArray) words = list_new(g_free);
    FOR_EACH (const Pair, pair, variant_at(plan, variant)->asked->postgres)
        strings_add(words, "%s=%s", pair->name, pair->value);
    g_autofree char *text = strings_join(words, "|");
    g_assert_cmpstr(text, ==, expected);
}

static void assert_reads_as(const char *conf, const char *expected)
{
    put("postgresql.conf", conf);
    g_autoptr(Plan) plan = plan_of(USES_CONF, NULL);
    assert_settings(plan, 0, expected);
}

static void assert_conf_refused(const char *conf, const char *pattern)
{
    put("postgresql.conf", conf);
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = try_plan(USES_CONF, NULL, &error);
    g_assert_null(plan);
    assert_bad_input(error, pattern);
    g_assert_null(strstr(error->message, "hunter2"));
}

static const char *condition(const Plan *plan, const char *start)
{
    FOR_EACH (const Pair, pair, plan->conditions)
        if (g_str_has_prefix(pair->name, start))
            return pair->value;
    return NULL;
}

TEST(conf, lines_are_read_as_the_server_reads_them)
{
    assert_reads_as("# note\n\n  Work_Mem=8MB# late\r\njit off\nrandom_page_cost\t= 1.5",
                    "work_mem=8MB|jit=off|random_page_cost=1.5");
    assert_reads_as("a.b = 'it''s \\'#\\' \\\\ \\101\\t.' # end\na.c = ''\na.d = Europe/Oslo\n",
                    "a.b=it's '#' \\ A\t.|a.c=|a.d=Europe/Oslo");
    assert_reads_as("work_mem = 1MB\njit = on\nWORK_MEM = '2 MB'\n", "work_mem=2MB|jit=on");
    assert_reads_as("# it's /* only a comment\njit = off\n", "jit=off");
    assert_reads_as("# it's pasted\n\u00a0a.b\u00a0=\u00a0x\u00a0\na.c = '\\'\u00a0'",
                    "a.b=x|a.c='\u00a0");
}

TEST(conf, alter_system_outranks_the_lines)
{
    assert_reads_as("-- CPUs: 4\n# RAM: 8 GB\nALTER SYSTEM SET\n work_mem = '8MB';\n"
                    "alter system set random_page_cost to 1.1; /* SSD */\nwork_mem = 1MB\n"
                    "ALTER SYSTEM SET app.limit = -1;\nSELECT pg_reload_conf();\n",
                    "work_mem=8MB|random_page_cost=1.1|app.limit=-1");
    assert_reads_as("ALTER SYSTEM SET search_path = \"$user\", Public, 'My App';",
                    "search_path=\"$user\", public, \"My App\"");
    assert_reads_as("jit = on\nALTER SYSTEM SET jit = off; ALTER SYSTEM RESET jit;\n"
                    "ALTER SYSTEM SET geqo = off; ALTER SYSTEM SET geqo TO DEFAULT;",
                    "jit=on");
    assert_reads_as("ALTER SYSTEM SET jit = off; ALTER SYSTEM RESET ALL;", "");
}

TEST(conf, a_mistake_has_its_line_and_shows_no_value)
{
    assert_conf_refused("\napp.token = 'hunter2\n", "*postgresql.conf:2: *closing quote*");
    assert_conf_refused("app.token = hunter2 more\n", "*postgresql.conf:1: *would not read*");
    assert_conf_refused("work_mem = 1.5GB\n", "*postgresql.conf:1: *would not read*");
    assert_conf_refused("work_mem =\n4MB\n", "*postgresql.conf:1: work_mem has no value*");
    assert_conf_refused("\n\nwork_mem: hunter2\n", "*postgresql.conf:3: *name of a setting*");
    assert_conf_refused("ALTER SYSTEM SET a.b = 'hunter2;\nALTER SYSTEM SET jit = off;\n",
                        "*postgresql.conf:1: *cannot read this command*");
    assert_conf_refused("ALTER ROLE x PASSWORD 'hunter2';", "*postgresql.conf:1: *this command*");
    assert_conf_refused("\nshared_buffers = lots\n", "*postgresql.conf:2: shared_buffers*");
    assert_conf_refused("\n", "*m.yaml:2: *postgresql.conf is empty*");
    assert_conf_refused("include 'gone.conf'\n", "*postgresql.conf:1: *gone.conf*does not exist*");
    assert_conf_refused("include_dir 'gone'\n", "*postgresql.conf:1: *no folder*");
    assert_conf_refused("include '/dev/null'\n", "*postgresql.conf:1: *no plain file*");
    assert_conf_refused("include 'postgresql.conf'\n", "*postgresql.conf:1: *includes itself*");
}

static void put_tree(void)
{
    put("postgresql.conf", "a.first = main\ninclude 'more/one.conf' # why\na.second = main\n"
                           "include_if_exists = 'site.conf'\ninclude_dir 'conf.d'\n"
                           "include_dir 'more/empty'\na.auto = main\n");
    put("more/one.conf", "a.first = one\na.second = one\ninclude '../one.conf'\n");
    put("one.conf", "a.nested = yes\n");
    put("more/empty/notes.txt", "no settings");
    put("conf.d/10.conf", "a.order = ten\n");
    put("conf.d/9.conf", "a.order = nine\n");
    put("conf.d/Z.conf", "a.case = upper\n");
    put("conf.d/a.conf", "a.case = lower\n");
    put("conf.d/.hidden.conf", "a.hidden = yes\n");
    put("conf.d/z.conf.old", "a.order = old\n");
    put("conf.d/folder.conf/deep.conf", "a.deep = yes\n");
    put("postgresql.auto.conf", "a.auto = 'altered'\n");
}
#define TREE_SETTINGS                                                                              \
    "a.first=one|a.second=main|a.nested=yes|a.order=nine|a.case=lower|a.auto=altered"

TEST(conf, the_last_value_wins_through_includes)
{
    put_tree();
    g_autoptr(Plan) plan = plan_of(USES_CONF, NULL);
    assert_settings(plan, 0, TREE_SETTINGS);
    g_assert_true(g_pattern_match_simple("6 settings, *9.conf*postgresql.auto.conf*no site.conf",
                                         condition(plan, "taken from")));
    g_autoptr(GPtrArray) checksums = matrix_input_checksums(plan->matrix);
    g_assert_cmpuint(checksums->len, ==, 8 + 1); /* The recipe is an input too. */
}

TEST(conf, the_saved_copy_stands_alone)
{
    put_tree();
    g_autoptr(Plan) plan = plan_of(USES_CONF, NULL);
    g_autofree char *top = position_folder(plan->matrix->document->at);
    g_autofree char *folder = path_join(top, "results");
    g_assert_true(folder_make(folder, NULL) && matrix_save(plan->matrix, folder, NULL));
    put("one.conf", "a.nested = changed\n");
    put("site.conf", "a.site = new\n");

    g_autofree char *saved = path_join(folder, SAVED_MATRIX_FILE);
    g_autoptr(Plan) again = plan_keeping(matrix_load(saved, &(Overrides){0}, NULL), NULL, NULL);
    assert_settings(again, 0, TREE_SETTINGS);
    const Node *postgres = node_get(variant_at(again, 0)->source, "postgres");
    g_assert_cmpint(node_get(postgres, "a.second")->at.line, ==, 3);
}

TEST(conf, what_belongs_to_another_machine_is_dropped_and_named)
{
    put("postgresql.conf",
        "data_directory = '/srv/pg'\nport = 6432\nssl = on\nssl_key_file = 'k'\n"
        "archive_command = 'cp %p /x'\nprimary_conninfo = 'password=hunter2'\n"
        "synchronous_standby_names = '*'\nlogging_collector = on\nlc_time = 'nb_NO'\n"
        "huge_pages = try\ncron.host = db1\nvault.keys = '/etc/keys'\nhook.on_start_command = x\n"
        "search_path = app\nlog_statement = ddl\nwal_level = logical\nrecovery_prefetch = on\n"
        "app.support = on\n");
    g_autoptr(Plan) plan = plan_of(USES_CONF, NULL);
    assert_settings(plan, 0,
                    "search_path=app|log_statement=ddl|wal_level=logical|recovery_prefetch=on|"
                    "app.support=on");
    g_assert_cmpstr(condition(plan, "dropped from"), ==,
                    "ssl, ssl_key_file (TLS and logins); archive_command (archiving); "
                    "primary_conninfo, synchronous_standby_names (replication); logging_collector "
                    "(where the log goes); port, cron.host (addresses); hook.on_start_command "
                    "(commands); data_directory, vault.keys (paths); lc_time (locales); huge_pages "
                    "(left to the machine)");
}

TEST(conf, postgres_outranks_a_file_that_differs_by_level)
{
    put("postgresql.conf", "work_mem = 1MB\ngeqo = off\nseq_page_cost = 2\ncommit_delay = 5\n");
    put("postgresql.auto.conf", "seq_page_cost = 3\n");
    put("tuned.conf", "work_mem = 2MB\ngeqo = off\ncommit_delay = 6\n");
    g_autoptr(Plan) plan =
        plan_of("postgres_conf: ./postgresql.conf\npostgres: {commit_delay: 7}\n"
                "factors: {conf: {today: {}, tuned: {postgres_conf: ./tuned.conf}}}",
                NULL);
    assert_settings(plan, 0, "work_mem=1MB|geqo=off|seq_page_cost=3|commit_delay=7");
    assert_settings(plan, 1, "work_mem=2MB|geqo=off|commit_delay=7");
    g_autoptr(GPtrArray) varied = matrix_varied_settings(plan->matrix);
    g_autofree char *names = strings_join(varied, " ");
    g_assert_cmpstr(names, ==, "work_mem seq_page_cost");
}

TEST(conf, the_settings_of_a_library_go_with_it)
{
    put("postgresql.conf", "shared_preload_libraries = '$libdir/mine'\nmine.depth = 2\n"
                           "auto_explain.log_analyze = on\n");
    g_autoptr(Plan) plan =
        plan_of("postgres_conf: ./postgresql.conf\n"
                "factors: {f: {a: {}, b: {postgres: {shared_preload_libraries: auto_explain}}}}",
                NULL);
    assert_settings(plan, 0, "shared_preload_libraries=$libdir/mine|mine.depth=2");
    assert_settings(plan, 1, "shared_preload_libraries=auto_explain|auto_explain.log_analyze=on");
    g_assert_cmpstr(condition(plan, "dropped from"), ==,
                    "auto_explain.log_analyze, mine.depth (wherever the library is not preloaded)");
}

TEST(conf, values_are_quoted_where_the_server_needs_it)
{
    const char *const cases[][2] = {
        {"1GB", "1GB"},   {"-1", "-1"},         {"1.1", "1.1"},       {"off", "off"},
        {"", "''"},       {"1.5GB", "'1.5GB'"}, {"a,b", "'a,b'"},     {"a.b", "'a.b'"},
        {"a b", "'a b'"}, {"it's", "'it''s'"},  {"a\\b", "'a\\\\b'"}, {"a\nb", "'a\\012b'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *quoted = conf_quote(cases[i][0]);
        g_assert_cmpstr(quoted, ==, cases[i][1]);
    }
}
