/* With the real ipmitool, against OpenIPMI's simulator. */
#include "suite.h"

#include <gio/gio.h>

#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "power/power_backend.h"
#include "power/serial_console.h"
#include "power_fixture.h"

#define IPMI_POWER "power: {ipmi: 127.0.0.1, port: %d, cipher_suite: 3, "

typedef struct {
    Process *process;
    int port;
    GSocket *serial; /* listens for the BMC, as the host's serial port */
} Simulator;

static void simulator_stop(Simulator *simulator)
{
    process_free(simulator->process);
    g_object_unref(simulator->serial);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simulator, simulator_stop)

static GSocket *bind_free_port(GSocketType type, int *port)
{
    GSocket *socket = g_socket_new(G_SOCKET_FAMILY_IPV4, type, G_SOCKET_PROTOCOL_DEFAULT, NULL);
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_assert_true(g_socket_bind(socket, any, false, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
    *port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    g_socket_set_timeout(socket, 60);
    return socket;
}

static Simulator simulator_start(const char *state)
{
    chassis_make(state);
    Simulator simulator;
    int serial_port;
    simulator.serial = bind_free_port(G_SOCKET_TYPE_STREAM, &serial_port);
    g_assert_true(g_socket_listen(simulator.serial, NULL));
    g_object_unref(bind_free_port(G_SOCKET_TYPE_DATAGRAM, &simulator.port));

    g_free(scratch_file("password", "s3cret:x\n"));
    g_autofree char *settings = g_strdup_printf("name \"test\"\n"
                                                "set_working_mc 0x20\n"
                                                "startlan 1\n"
                                                "addr 127.0.0.1 %d\n"
                                                "priv_limit admin\n"
                                                "guid 33221100554477668899aabbccddeeff\n"
                                                "endlan\n"
                                                "chassis_control \"./chassis\"\n"
                                                "sol \"tcp:127.0.0.1:%d\" 115200\n"
                                                "user 2 true \"labrun\" \"s3cret:x\" admin 10\n",
                                                simulator.port, serial_port);
    g_free(scratch_file("bmc.conf", settings));
    g_free(scratch_file("bmc.commands", "mc_setbmc 0x20\n"
                                        "mc_add 0x20 0 no-device-sdrs 1 1 0 0x80 0 0\n"
                                        "mc_enable 0x20\n"));
    simulator.process = daemon_start(
        ARGV("ipmi_sim", "-n", "-c", "bmc.conf", "-f", "bmc.commands", "-s", "."), "bmc.log");

    g_autofree char *listening = g_strdup_printf("0100007F:%04X ", simulator.port);
    for (Wait wait = wait_for(60);;) {
        g_autofree char *sockets = file_read_text("/proc/net/udp", NULL);
        if (strstr(sockets, listening))
            return simulator;
        if (process_has_ended(simulator.process) || !wait_more_regardless(&wait))
            g_error("ipmi_sim did not start: %s", await_text("bmc.log", "*"));
    }
}

TEST(ipmi, identifies_without_switching_and_then_cycles)
{
    g_auto(Simulator) bmc = simulator_start("on");
    g_auto(Switches) switches = switches_of(IPMI_POWER BMC_LOGIN "}", bmc.port);
    assert_identified(&switches, SYSTEM_UUID);
    assert_switched("");
    assert_cycles(&switches);
    assert_switched("off on ");
}

TEST(ipmi, switches_on_a_host_that_is_off)
{
    g_auto(Simulator) bmc = simulator_start("off");
    g_auto(Switches) switches = switches_of(IPMI_POWER BMC_LOGIN "}", bmc.port);
    assert_cycles(&switches);
    assert_switched("on ");
}

TEST(ipmi, a_wrong_or_missing_password_switches_nothing)
{
    g_auto(Simulator) bmc = simulator_start("on");
    g_auto(Switches) switches = switches_of(IPMI_POWER BMC_LOGIN "}", bmc.port);
    g_autofree char *file = scratch_file("password", "s3cret-not\n");
    assert_unusable(&switches, "IPMI at 127.0.0.1: *Unable to establish*password*");
    g_assert_true(tree_remove(file, NULL));
    assert_unusable(&switches, "*password_file*missing*");
}

TEST(ipmi, a_password_from_the_environment_stays_out_of_the_arguments)
{
    g_auto(Simulator) bmc = simulator_start("on");
    g_auto(Switches) switches =
        switches_of(IPMI_POWER "user: labrun, password_env: TEST_BMC_PASSWORD}", bmc.port);
    assert_unusable(&switches, "*password_env*not set*");

    g_setenv("TEST_BMC_PASSWORD", "s3cret:x", true);
    assert_identified(&switches, SYSTEM_UUID);
    g_autoptr(GPtrArray) arguments = ipmi_arguments(&switches.power);
    g_autofree char *line = strings_join(arguments, " ");
    g_assert_null(strstr(line, "s3cret"));
    g_unsetenv("TEST_BMC_PASSWORD");
}

TEST(ipmi, the_console_is_kept_and_is_free_again_once_closed)
{
    g_auto(Simulator) bmc = simulator_start("on");
    g_autoptr(GSocket) serial = g_socket_accept(bmc.serial, NULL, NULL);
    g_assert_nonnull(serial);
    g_auto(Switches) switches = switches_of(IPMI_POWER BMC_LOGIN "}\nconsole: ipmi", bmc.port);

    for (int session = 0; session < 2; session++) {
        g_autofree char *log = scratch_file("console.log", "");
        Console *console = console_open(&switches.console, &switches.power, log, NULL);
        g_assert_nonnull(console);
        g_autofree char *text = NULL;
        /* What a host prints before the session is up is lost. */
        for (Wait wait = wait_for(60); !text || !strstr(text, "Kernel panic");) {
            g_assert_true(wait_more_regardless(&wait));
            g_socket_send(serial, "Kernel panic\n", strlen("Kernel panic\n"), NULL, NULL);
            g_free(text);
            text = file_read_tail(log);
        }
        console_close(console);
        g_assert_null(strstr(text, "already active"));
    }
}
