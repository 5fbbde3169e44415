#include "power_fixture.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "suite.h"
#include "yaml/yaml_file.h"

void switches_clear(Switches *switches)
{
    power_settings_clear(&switches->power, &switches->console);
}

bool switches_read(const char *host_file, Switches *switches, GError **error)
{
    g_autofree char *path = scratch_file("host.yaml", host_file);
    g_autoptr(Node) root = yaml_load(path, NULL);
    g_assert_nonnull(root);
    Fields host = fields_open(root, "the host file");
    power_settings_read(&host, &switches->power, &switches->console);
    return fields_close(&host, error);
}

Switches switches_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    Switches switches;
    g_autoptr(GError) error = NULL;
    switches_read(text, &switches, &error);
    g_assert_no_error(error);
    return switches;
}

void chassis_make(const char *state)
{
    g_free(scratch_file("password", BMC_PASSWORD "\n"));
    g_free(scratch_file("state", state));
    g_free(scratch_file("switched", ""));
    g_autofree char *script =
        scratch_file("chassis", "#!/bin/sh\n"
                                "turn() { echo $1 >state; printf '%s ' $1 >>switched; }\n"
                                "case $* in\n"
                                "status) cat state ;;\n"
                                "'get power') echo power:$(grep -c on state) ;;\n"
                                "on | 'set power 1') turn on ;;\n"
                                "off | 'set power 0') turn off ;;\n"
                                "esac\n");
    g_assert_no_errno(chmod(script, 0755));
}

static char *scratch_text(const char *name)
{
    g_autofree char *path = path_join(g_get_home_dir(), name);
    return file_read_tail(path);
}

void assert_switched(const char *expected)
{
    g_autofree char *switched = scratch_text("switched");
    g_assert_cmpstr(switched, ==, expected);
}

Process *daemon_start(const char *const *argv, const char *log)
{
    g_autoptr(GPtrArray) whole = list_new(g_free);
    strings_add_all(whole, "env", "--chdir", g_get_home_dir(), NULL);
    for (; *argv; argv++)
        strings_add(whole, "%s", *argv);
    g_autofree char *path = scratch_file(log, "");
    g_autoptr(GError) error = NULL;
    Process *server = process_start(&(Command){.argv = argv_of(whole), .log = path}, &error);
    g_assert_no_error(error);
    return server;
}

char *await_text(const char *name, const char *pattern)
{
    for (Wait wait = wait_for(60);;) {
        g_autofree char *text = scratch_text(name);
        if (g_pattern_match_simple(pattern, text))
            return g_steal_pointer(&text);
        if (!wait_more_regardless(&wait))
            g_error("expected %s to be like \"%s\", not: %s", name, pattern, text);
    }
}

void assert_identified(const Switches *switches, const char *uuid)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *reported = NULL;
    power_identify(&switches->power, &reported, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(reported, ==, uuid);
}

void assert_cycles(const Switches *switches)
{
    g_autoptr(GError) error = NULL;
    const bool cycled = power_cycle(&switches->power, &error);
    g_assert_no_error(error);
    g_assert_true(cycled);
}

static void assert_not_ready(const GError *error, const char *pattern)
{
    g_assert_error(error, LAB_ERROR, ERROR_NOT_READY);
    if (!g_pattern_match_simple(pattern, error->message))
        g_error("expected an error like \"%s\", not: %s", pattern, error->message);
    g_assert_nonnull(strstr(error->message, HINT));
    g_assert_null(strstr(error->message, "s3cret"));
}

void assert_unusable(const Switches *switches, const char *pattern)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *uuid = NULL;
    g_assert_false(power_identify(&switches->power, &uuid, &error));
    assert_not_ready(error, pattern);
    g_clear_error(&error);
    g_assert_false(power_cycle(&switches->power, &error));
    assert_not_ready(error, pattern);
    assert_switched("");
}
