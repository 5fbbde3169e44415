/* Reading from a server's log which setting kept it from starting. */
#include "suite.h"

#include "postgres/server.h"

#define LOGGED(text) "2026-01-02 03:04:05.678 UTC [4321] " text "\n"

static SettingRefusal refusal_in(const char *text, const char *setting)
{
    g_autofree char *log = scratch_file("server.log", text);
    return server_find_refusal(log, setting);
}

TEST(server_log, tells_an_unknown_name_from_a_bad_value)
{
    const char *unknown = LOGGED("FATAL:  unrecognized configuration parameter \"io_method\"");
    g_assert_cmpint(refusal_in(unknown, "io_method"), ==, REFUSAL_UNKNOWN_NAME);
    const char *invalid = LOGGED("FATAL:  invalid value for parameter \"TimeZone\": \"Moon\"");
    g_assert_cmpint(refusal_in(invalid, "timezone"), ==, REFUSAL_BAD_VALUE);
}

TEST(server_log, names_only_the_setting_that_was_refused)
{
    const char *log = LOGGED("FATAL:  invalid value for parameter \"jit_above_cost\": \"x\"");
    g_assert_cmpint(refusal_in(log, "jit"), ==, REFUSAL_NONE);
    g_assert_cmpint(refusal_in(LOGGED("FATAL:  out of memory"), "work_mem"), ==, REFUSAL_NONE);
}
