/* With the real ssh, and a port on which nothing listens. */
#include "host/host_connection.h"

#include "base/file.h"
#include "power_fixture.h"
#include "suite.h"
#include "yaml/yaml_file.h"

static void assert_silence_costs(const char *ssh_options, const char *switched, const char *pattern)
{
    chassis_make("on");
    g_autofree char *file = path_join(g_get_home_dir(), "h.yaml");
    g_autofree char *text = g_strdup_printf("ssh: ssh://root@127.0.0.1:1\n"
                                            "ssh_options: %s\n"
                                            "power: {command: ./chassis off && ./chassis on}\n",
                                            ssh_options);
    g_autoptr(Node) document = yaml_parse(text, (Position){file, 1}, NULL);
    g_autoptr(HostSettings) host = host_settings_read(document, file, NULL);
    host->boot_seconds = 0;
    g_autofree char *runtime = g_dir_make_tmp(NULL, NULL);
    g_autoptr(HostConnection) connection = host_connection_new(host, runtime);
    connection->may_power_cycle = true;

    g_autoptr(GError) error = NULL;
    g_assert_false(host_reach(connection, &error));
    tree_remove(runtime, NULL);
    g_assert_true(error_is(error, ERROR_NOT_READY));
    if (!g_pattern_match_simple(pattern, error->message))
        g_test_fail_printf("%s", error->message);
    assert_switched(switched);
}

TEST(host, a_silent_host_is_power_cycled_twice)
{
    assert_silence_costs("[-F, /dev/null]", "off on off on ", "*look at the host's console*");
}

TEST(host, a_host_behind_a_dead_jump_host_is_not_power_cycled)
{
    assert_silence_costs("[-F, /dev/null, -J, 'gate@127.0.0.1:1,inner@127.0.0.1:2']", "",
                         "*inner@127.0.0.1\n*port 1*was not power-cycled*");
    assert_silence_costs("[-F, /dev/null, -J, 'gate@[::ffff:127.0.0.1]:2']", "",
                         "*connect to host ::ffff:127.0.0.1 port 2*was not power-cycled*");
}
