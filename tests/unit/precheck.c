#include "workload/precheck.h"

#include "matrix_fixture.h"
#include "shell/shell.h"
#include "suite.h"
#include "target/software.h"

/* As for a host. The error is NULL where there is no mistake. */
static GError *ask_through_shell(const char *matrix, const char *bindir)
{
    g_autoptr(Plan) plan = plan_of(matrix, NULL);
    g_autoptr(Workspace) workspace = workspace_open(NULL);
    g_autoptr(Shell) shell = local_shell_open(workspace);
    g_autoptr(Mistakes) mistakes = mistakes_new();
    precheck_installed(plan, shell, bindir, mistakes);
    GError *error = NULL;
    mistakes_report(mistakes, &error);
    return error;
}

TEST(precheck, asks_the_programs_behind_a_shell_if_they_are_there)
{
    g_free(scratch_file("s.sql", "SELECT 1;\n\\set n (\n"));
    const char *matrix = ONE_LEVEL "postgres: {jit: off, work_mem: 1kB}\n"
                                   "workloads: {w: {script: s.sql}}";
    g_autofree char *bindir = controller_bindir(NULL);
    g_autoptr(GError) error = ask_through_shell(matrix, bindir);
    assert_bad_input(error, "* 2 mistakes*m.yaml:2: *work_mem = 1kB*s.sql:2: pgbench cannot*");
    g_assert_null(ask_through_shell(matrix, "/nonexistent"));
}

TEST(precheck, settings_of_different_variants_do_not_clash)
{
    g_autofree char *bindir = controller_bindir(NULL);
    g_assert_null(ask_through_shell("factors: {log: {all: {postgres: {log_statement_stats: on}},\n"
                                    "  one: {postgres: {log_parser_stats: on}}}}",
                                    bindir));
}
