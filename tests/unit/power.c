#include "suite.h"

#include <signal.h>

#include "base/file.h"
#include "base/wait.h"
#include "matrix_fixture.h"
#include "power/serial_console.h"
#include "power_fixture.h"

TEST(power, settings_have_defaults_and_paths_follow_the_host_file)
{
    g_auto(Switches) none = switches_of("{}");
    g_assert_true(none.power.kind == POWER_NONE && none.console.kind == CONSOLE_NONE);

    g_autofree char *beside = path_join(g_get_home_dir(), "password");
    g_auto(Switches) ipmi = switches_of("power: {ipmi: '::1', " BMC_LOGIN "}\nconsole: ipmi");
    g_assert_true(ipmi.power.kind == POWER_IPMI && ipmi.console.kind == CONSOLE_IPMI);
    g_assert_cmpint(ipmi.power.port, ==, 623);
    g_assert_cmpstr(ipmi.power.password_file, ==, beside);
    g_assert_false(ipmi.power.confirmed);

    g_auto(Switches) redfish = switches_of("power: {redfish: 'https://[::1]:8443/redfish/v1/', "
                                           "user: u, password_file: ~/password, confirmed: true}");
    g_assert_cmpstr(redfish.power.address, ==, "https://[::1]:8443");
    g_assert_cmpstr(redfish.power.password_file, ==, beside);
    g_assert_true(redfish.power.verify_tls && redfish.power.confirmed);
}

TEST(power, bad_settings_are_refused_without_repeating_a_secret)
{
    static const char *const cases[][2] = {
        {"power: {ipmi: bmc, user: u, password: s3cret}", "may not hold a password"},
        {"power: {password: s3cret}", "may not hold a password"},
        {"power: {redfish: 'https://u:s3cret@bmc', " BMC_LOGIN "}", "holds credentials"},
        {"power: {redfish: 'https://bmc/?key=s3cret', " BMC_LOGIN "}", "not the URL"},
        {"power: {ipmi: 'u:s3cret@bmc', " BMC_LOGIN "}", "not a host's name"},
        {"power: {ipmi: bmc, user: u, password_env: s3cret!}", "not the name of a variable"},
        {"power: {redfish: bmc, " BMC_LOGIN "}", "not the URL"},
        {"power: {redfish: 'http://bmc', " BMC_LOGIN "}", "unencrypted"},
        {"power: {redfish: 'https://bmc', ca_file: a, verify_tls: no, " BMC_LOGIN "}", "no effect"},
        {"power: {redfish: 'https://bmc', port: 1, " BMC_LOGIN "}", "unknown key \"port\""},
        {"power: {ipmi: bmc, password_env: A}", "no user"},
        {"power: {ipmi: bmc, user: u}", "no password"},
        {"power: {ipmi: bmc, password_env: A, " BMC_LOGIN "}", "two passwords"},
        {"power: {ipmi: bmc, cipher_suite: 0, " BMC_LOGIN "}", "cipher_suite"},
        {"power: {ipmi: bmc, command: x}", "exactly one"},
        {"power:", "exactly one"},
        {"power: ipmi", "must be a map"},
        {"power: {command: ' '}", "empty"},
        {"console: ipmi", "not IPMI"},
        {"console: serial", "neither"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Switches) switches = {0};
        g_autoptr(GError) error = NULL;
        g_assert_false(switches_read(cases[i][0], &switches, &error));
        g_autofree char *pattern = g_strdup_printf("*host.yaml:1: *%s*" HINT "?*", cases[i][1]);
        assert_bad_input(error, pattern);
        g_assert_null(strstr(error->message, "s3cret"));
    }
}

TEST(power, uuids_match_in_any_vendors_order)
{
    g_assert_true(power_uuid_matches("00112233445566778899AABBCCDDEEFF", SYSTEM_UUID "\n"));
    g_assert_true(power_uuid_matches("33221100-5544-7766-8899-aabbccddeeff", SYSTEM_UUID));
    g_assert_true(power_uuid_matches("ffeeddcc-bbaa-9988-7766-554433221100", SYSTEM_UUID));
    g_assert_true(power_uuid_matches("ccddeeff-aabb-8899-7766-554433221100", SYSTEM_UUID));

    g_assert_false(power_uuid_matches("00112233-4455-6677-8899-aabbccddeefe", SYSTEM_UUID));
    g_assert_false(power_uuid_matches(SYSTEM_UUID "00", SYSTEM_UUID));
    g_assert_false(power_uuid_matches(NULL, SYSTEM_UUID));
}

TEST(power, a_placeholder_uuid_proves_nothing)
{
    for (const char *const *uuid =
             ARGV("", "Not Settable", "00000000-0000-0000-0000-000000000000",
                  "ffffffff-ffff-ffff-ffff-ffffffffffff", "03000200-0400-0500-0006-000700080009");
         *uuid; uuid++)
        g_assert_false(power_uuid_matches(*uuid, *uuid));
}

TEST(power, a_command_runs_beside_the_host_file_and_only_to_cycle)
{
    chassis_make("on");
    g_auto(Switches) switches = switches_of("power: {command: ./chassis off && ./chassis on}");
    assert_identified(&switches, NULL);
    assert_switched("");
    assert_cycles(&switches);
    assert_switched("off on ");
}

TEST(power, a_failed_command_is_not_quoted_but_its_output_is)
{
    g_auto(Switches) switches = switches_of("power: {command: KEY=s3cret; echo jammed; exit 4}");
    g_autoptr(GError) error = NULL;
    g_assert_false(power_cycle(&switches.power, &error));
    g_assert_error(error, LAB_ERROR, ERROR_NOT_READY);
    g_assert_true(g_pattern_match_simple("the power command:*code 4*jammed*", error->message));
    g_assert_null(strstr(error->message, "s3cret"));
}

TEST(power, an_interruption_does_not_leave_the_host_off)
{
    /* An interruption lasts for the life of the process. */
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
        g_test_trap_assert_passed();
        return;
    }
    interrupt_catch_signals();
    chassis_make("on");
    g_auto(Switches) switches = switches_of("power: {command: './chassis off; mkdir once && kill "
                                            "-INT $PPID && sleep 600; ./chassis on'}");
    g_autoptr(GError) error = NULL;
    g_assert_false(power_cycle(&switches.power, &error));
    g_assert_error(error, LAB_ERROR, ERROR_INTERRUPTED);
    g_assert_false(power_cycle(&switches.power, NULL));
    assert_switched("off off on ");

    interrupt_acknowledge();
    assert_cycles(&switches);
    assert_switched("off off on off on ");
}

static Console *open_console(const Switches *switches)
{
    g_autofree char *log = scratch_file("console.log", "before\n");
    Console *console = console_open(&switches->console, &switches->power, log, NULL);
    g_assert_nonnull(console);
    return console;
}

TEST(console, a_command_that_ends_is_started_again)
{
    g_auto(Switches) switches = switches_of("console: {command: echo session}");
    Console *console = open_console(&switches);
    g_free(await_text("console.log", "before\nsession\nsession\n*"));
    console_close(console);
}

TEST(console, closing_ends_all_that_the_command_started)
{
    g_auto(Switches) switches =
        switches_of("console: {command: flock held sh -c 'echo up; sleep 600' | cat}");
    Console *console = open_console(&switches);
    g_free(await_text("console.log", "before\nup\n"));
    console_close(console);

    g_autofree char *held = path_join(g_get_home_dir(), "held");
    g_assert_true(process_run(&(Command){.argv = ARGV("flock", held, "true")}, 60, NULL));
}
