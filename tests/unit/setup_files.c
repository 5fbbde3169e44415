#include "suite.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "config/psql_script.h"
#include "matrix_fixture.h"

#define MATRIX ONE_LEVEL "workloads: {w: {setup: ./setup.sql}}"

static void assert_uses(const char *script, const char *expected)
{
    static const char *const names[] = {
        [PSQL_INCLUDE] = "i",        [PSQL_INCLUDE_RELATIVE] = "ir",
        [PSQL_IMPORT] = "import",    [PSQL_CLIENT_COPY] = "copy",
        [PSQL_SERVER_COPY] = "COPY", [PSQL_LIBRARY] = "library",
        [PSQL_PROGRAM] = "program",  [PSQL_OUTPUT] = "output",
        [PSQL_CHANGE_FOLDER] = "cd", [PSQL_UNKNOWN_INPUT] = "unknown"};
    g_autoptr(GBytes) bytes = g_bytes_new(script, strlen(script));
    g_autoptr(GArray) uses = psql_script_uses(bytes);
    g_autoptr(GPtrArray) found = list_new(g_free);
    FOR_EACH_VALUE (const PsqlUse, use, uses)
        if (use->kind <= PSQL_LIBRARY)
            strings_add(found, "%s=%s", names[use->kind], use->text);
        else
            strings_add(found, "%s", names[use->kind]);
    g_autofree char *text = strings_join(found, " ");
    g_assert_cmpstr(text, ==, expected);
}

TEST(setup, files_are_found_however_they_are_spelt)
{
    assert_uses("\\i a.sql\n\\include 'b c.sql';\r\n\\ir d.sql;\r\n\\include_relative 'it''s'",
                "i=a.sql i=b c.sql ir=d.sql ir=it's");
    assert_uses("\ufeff\\i a.sql \\i b.sql \\\\ SELECT 1; \\lo_import c",
                "i=a.sql i=b.sql import=c");
    assert_uses("\\copy t from a.csv csv\n\\COPY \"from\" (\"to\") FROM 'C:\\b' (FORMAT csv)\n"
                "\\copy t from c.csv;\n",
                "copy=a.csv copy=C:\\b copy=c.csv");
    assert_uses("SELECT 1;copy s.t (a)\n-- from 'no'\nFROM\n'/a' WHERE b > 1;", "COPY=/a");
    assert_uses("LOAD '/a.so'; CREATE FUNCTION f() RETURNS int AS '/b', 'f' LANGUAGE C;",
                "library=/a.so library=/b");
}

TEST(setup, comments_strings_and_rows_hold_no_commands)
{
    assert_uses("-- \\i a\n/* /* */ \\i b */ SELECT '\n\\i c', E'\\'\n\\i d', \"\n\\i e\", "
                "$x$ $$\n\\i f $x$, a$b$, $1, 'g\\';\n\\i real",
                "i=real");
    assert_uses("COPY t\nFROM stdin\nCSV; \\i first\n\\i a\t'\n\\.x\n\\! b\n\\.\r\n\\i second\n"
                "\\copy t from stdin\n\\i c\n\\.\n\\i third",
                "i=first i=second i=third");
    assert_uses("INSERT INTO t VALUES ('copy it from ''a''');\\echo \\\\ COPY t TO stdout;\n"
                "CREATE TABLE copy AS SELECT * FROM t; \\echo '`'",
                "");
}

TEST(setup, what_cannot_be_tracked_is_noticed)
{
    for (const char *const *script =
             ARGV("\\! make rows", "\\set a `date +%s`", "COPY t FROM PROGRAM 'zcat a';",
                  "\\copy t from program 'seq 9'");
         *script; script++)
        assert_uses(*script, "program");
    for (const char *const *script =
             ARGV("\\i :file", "\\ir :dir/a.sql", "COPY t FROM :'file';", "\\getenv a HOME",
                  "INSERT INTO t SELECT pg_read_file('/a');", "CREATE EXTENSION file_fdw;",
                  "DO $$ BEGIN COPY t FROM '/a'; END $$;", ":statement;",
                  "SELECT format('COPY t FROM %L', f) FROM files \\gexec");
         *script; script++)
        assert_uses(*script, "unknown");
}

TEST(setup, a_script_that_is_cut_off_anywhere_is_read_to_its_end)
{
    const char *script = "\\i 'a\\''\nCOPY t FROM stdin;\n1\n\\.\n/* */ $a$ $a$ E'\\'' \"b\"; "
                         "\\copy t from 'c' \\\n\\g |`d`";
    for (size_t length = 0; length <= strlen(script); length++) {
        g_autoptr(GBytes) bytes = g_bytes_new(script, length);
        g_autoptr(GArray) uses = psql_script_uses(bytes);
        FOR_EACH_VALUE (const PsqlUse, use, uses)
            g_assert_true(use->start <= use->end && use->end <= length);
    }
}

static const Setup *setup_of(const Matrix *matrix)
{
    return ((const Workload *)matrix->workloads->pdata[0])->setup;
}

static char *current_sha256(void)
{
    g_autoptr(Plan) plan = plan_of(MATRIX, NULL);
    g_assert_null(setup_of(plan->matrix)->untracked_at);
    return g_strdup(setup_of(plan->matrix)->sha256);
}

/* Two files share the name rows.csv, and one script includes itself. */
static void write_nested_setup(void)
{
    g_autofree char *setup =
        scratch_file("setup.sql", "\\copy t from rows.csv\n\\i sub/more.sql\n");
    g_autofree char *top = g_path_get_dirname(setup);
    g_autofree char *sub = path_join(top, "sub");
    g_assert_true(folder_make(sub, NULL));
    g_free(scratch_file("rows.csv", "1\n"));
    g_free(scratch_file("sub/rows.csv", "2\n"));
    g_free(scratch_file("sub/more.sql", "\\ir last.sql\n\\if false\n\\ir more.sql\n\\endif\n"));
    g_free(scratch_file("sub/last.sql", "COPY t FROM 'sub/rows.csv';\n"));
}

TEST(setup, every_file_that_it_reads_enters_its_hash)
{
    write_nested_setup();
    g_autofree char *original = current_sha256();
    for (const char *const *name = ARGV("rows.csv", "sub/rows.csv", "sub/more.sql", "sub/last.sql");
         *name; name++) {
        write_nested_setup();
        g_free(scratch_file(*name, "SELECT 3;\n"));
        g_autofree char *edited = current_sha256();
        g_assert_cmpstr(edited, !=, original);
    }
}

TEST(setup, its_saved_copy_needs_no_original_and_has_the_same_hash)
{
    write_nested_setup();
    g_autoptr(Plan) plan = plan_of(MATRIX, NULL);
    const Setup *setup = setup_of(plan->matrix);
    g_autofree char *top = g_path_get_dirname(setup->path);
    g_autofree char *results = path_join(top, "results");
    g_assert_true(matrix_save(plan->matrix, results, NULL));
    FOR_EACH (const SetupFile, file, setup->files)
        g_assert_true(tree_remove(file->path, NULL));

    g_autofree char *path = path_join(results, SAVED_MATRIX_FILE);
    g_autoptr(Matrix) saved = matrix_load(path, &(Overrides){0}, NULL);
    g_assert_cmpuint(setup_of(saved)->files->len, ==, 5);
    g_assert_cmpstr(setup_of(saved)->sha256, ==, setup->sha256);
}

TEST(setup, a_file_that_the_target_may_make_or_hold_is_left_to_it)
{
    g_free(scratch_file("rows.csv", "left from an earlier load\n"));
    for (const char *const *script = ARGV(
             "\\! seq 9 >rows.csv\n\\copy t from rows.csv", "\\cd /data\n\\copy t from rows.csv",
             "\\copy s to rows.csv\n\\copy t from rows.csv", "\\i /only/on/the/target.sql");
         *script; script++) {
        g_free(scratch_file("setup.sql", *script));
        g_autoptr(Plan) plan = plan_of(MATRIX, NULL);
        g_assert_cmpuint(setup_of(plan->matrix)->files->len, ==, 1);
        g_assert_nonnull(setup_of(plan->matrix)->untracked_at);
    }
}

TEST(setup, a_missing_file_is_refused_at_its_line)
{
    g_free(scratch_file("setup.sql", "SELECT 1;\n\\i absent.sql\n"));
    g_autoptr(GError) error = NULL;
    g_assert_null(matrix_of(MATRIX, NULL, &error));
    assert_bad_input(error, "*setup.sql:2: there is no file \"absent.sql\"*");
}
