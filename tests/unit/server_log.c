/* Reading from the logs of a server and of a console why a trial failed. */
#include "suite.h"

#include "postgres/server.h"
#include "trial/fault.h"

#define LOGGED(text) "2026-01-02 03:04:05.678 UTC [4321] " text "\n"

static bool is_refused_in(const char *text, const char *setting)
{
    g_autofree char *log = scratch_file("server.log", text);
    return server_refused_setting(log, setting);
}

TEST(server_log, shows_an_unknown_name_and_a_bad_value)
{
    const char *unknown = LOGGED("FATAL:  unrecognized configuration parameter \"io_method\"");
    g_assert_true(is_refused_in(unknown, "io_method"));
    const char *invalid = LOGGED("FATAL:  invalid value for parameter \"TimeZone\": \"Moon\"");
    g_assert_true(is_refused_in(invalid, "timezone"));
}

TEST(server_log, names_only_the_setting_that_was_refused)
{
    const char *log = LOGGED("FATAL:  invalid value for parameter \"jit_above_cost\": \"x\"");
    g_assert_false(is_refused_in(log, "jit"));
    g_assert_false(is_refused_in(LOGGED("FATAL:  out of memory"), "work_mem"));
}

TEST(server_log, a_console_is_quoted_only_for_its_complaints)
{
    g_autofree char *healthy =
        scratch_file("healthy.log", "HugeTLB: registered 2.00 MiB page size, pre-allocated 0\n");
    g_autoptr(GError) error = g_error_new(LAB_ERROR, ERROR_FAILED, "a check failed");
    console_explain(healthy, true, &error);
    g_assert_cmpstr(error->message, ==, "a check failed");

    g_autofree char *short_pool =
        scratch_file("short.log", "HugeTLB: allocating 64 of page size 1.00 GiB failed.\n");
    console_explain(short_pool, true, &error);
    g_assert_nonnull(strstr(error->message, "allocating 64"));
}
