/* Against tests/redfish-server. */
#include "suite.h"

#include "base/file.h"
#include "base/text.h"
#include "power_fixture.h"

#define NO_OPTIONS ((const char *const[]){NULL})
#define WITH_TLS ARGV("--certificate", "bmc.pem", "--key", "bmc.key")

typedef struct {
    Process *process;
    char *url;
} Service;

static void service_stop(Service *service)
{
    process_free(service->process);
    g_free(service->url);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Service, service_stop)

static Service service_start_logging(const char *const *options, const char *log)
{
    g_autofree char *program = g_canonicalize_filename("tests/redfish-server", NULL);
    if (!file_exists(program))
        g_error("run the unit tests from the project's root");
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, program, "--password-file", "password", "--power", "./chassis", "--uuid",
                    SYSTEM_UUID, NULL);
    for (; *options; options++)
        strings_add(argv, "%s", *options);
    Process *process = daemon_start(argv_of(argv), log);
    return (Service){process, g_strchomp(await_text(log, "http*\n"))};
}

static Service service_start(const char *state, const char *const *options)
{
    chassis_make(state);
    return service_start_logging(options, "service.log");
}

static Switches switches_for(const Service *service, const char *more_keys)
{
    return switches_of("power: {redfish: '%s', " BMC_LOGIN ", %s}", service->url, more_keys);
}

/* Self-signed, as a BMC's is when it leaves the factory. */
static void make_certificate(const char *name, const char *subject)
{
    g_autofree char *key = scratch_file("bmc.key", "");
    g_autofree char *certificate = scratch_file(name, "");
    g_autofree char *names = g_strconcat("subjectAltName=", subject, NULL);
    const Command command = {.argv = ARGV("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes",
                                          "-subj", "/CN=bmc", "-addext", names, "-keyout", key,
                                          "-out", certificate)};
    g_assert_true(process_run(&command, 60, NULL));
}

TEST(redfish, identifies_without_switching_and_then_cycles)
{
    g_auto(Service) service = service_start("on", NO_OPTIONS);
    g_auto(Switches) switches = switches_for(&service, "");
    assert_identified(&switches, SYSTEM_UUID);
    assert_switched("");
    assert_cycles(&switches);
    assert_switched("off on ");
}

TEST(redfish, switches_on_a_host_that_is_off)
{
    g_auto(Service) service = service_start("off", ARGV("--listing", "none"));
    g_auto(Switches) switches = switches_for(&service, "");
    assert_cycles(&switches);
    assert_switched("on ");
}

TEST(redfish, keeps_to_the_allowed_values_wherever_they_are_listed)
{
    for (const char *const *listing = ARGV("inline", "action-info"); *listing; listing++) {
        g_auto(Service) service =
            service_start("on", ARGV("--listing", *listing, "--resets", "ForceOn,ForceOff"));
        g_auto(Switches) switches = switches_for(&service, "");
        assert_cycles(&switches);
        assert_switched("off on ");
    }
}

TEST(redfish, a_system_that_cannot_be_forced_off_is_found_out_beforehand)
{
    g_auto(Service) service = service_start("on", ARGV("--resets", "On,GracefulShutdown"));
    g_auto(Switches) switches = switches_for(&service, "");
    g_autoptr(GError) error = NULL;
    g_autofree char *uuid = NULL;
    g_assert_false(power_identify(&switches.power, &uuid, &error));
    g_assert_nonnull(strstr(error->message, "does not allow ForceOff, only On, GracefulShutdown"));
}

TEST(redfish, a_service_that_stays_busy_is_asked_until_the_host_is_on)
{
    g_auto(Service) service = service_start("on", ARGV("--busy", "5"));
    g_auto(Switches) switches = switches_for(&service, "");
    assert_cycles(&switches);
    assert_switched("off on ");
    g_free(await_text("service.log", "* 503 *"));
}

TEST(redfish, several_systems_need_a_choice)
{
    g_auto(Service) service = service_start("on", ARGV("--systems", "2"));
    g_auto(Switches) unchosen = switches_for(&service, "");
    assert_unusable(&unchosen, "*several systems*node1, node2");
    g_auto(Switches) unknown = switches_for(&service, "system: node3");
    assert_unusable(&unknown, "*no system \"node3\"*node1, node2");

    g_auto(Switches) first = switches_for(&service, "system: node1");
    assert_identified(&first, NULL);
    g_auto(Switches) second = switches_for(&service, "system: node2");
    assert_identified(&second, SYSTEM_UUID);
    assert_cycles(&second);
    assert_switched("off on ");
}

TEST(redfish, a_wrong_password_switches_nothing)
{
    g_auto(Service) service = service_start("on", NO_OPTIONS);
    g_auto(Switches) switches = switches_for(&service, "");
    g_free(scratch_file("password", "s3cret-not\n"));
    assert_unusable(&switches, "Redfish at http://127.0.0.1:*refused the login*");
}

TEST(redfish, a_certificate_is_verified_unless_the_host_file_says_otherwise)
{
    make_certificate("other.pem", "IP:127.0.0.1");
    make_certificate("bmc.pem", "IP:127.0.0.1");
    g_auto(Service) service = service_start("on", WITH_TLS);
    g_auto(Switches) by_default = switches_for(&service, "");
    assert_unusable(&by_default, "*certificate*ca_file*verify_tls*");
    g_auto(Switches) by_another = switches_for(&service, "ca_file: other.pem");
    assert_unusable(&by_another, "*certificate*");

    g_auto(Switches) trusted = switches_for(&service, "ca_file: bmc.pem");
    assert_cycles(&trusted);
    g_auto(Switches) unverified = switches_for(&service, "verify_tls: false");
    assert_cycles(&unverified);
    assert_switched("off on off on ");
}

TEST(redfish, the_bmcs_own_certificate_need_not_name_it)
{
    make_certificate("bmc.pem", "DNS:another.invalid");
    g_auto(Service) service = service_start("on", WITH_TLS);
    g_auto(Switches) switches = switches_for(&service, "ca_file: bmc.pem");
    assert_cycles(&switches);
    assert_switched("off on ");
}

/* A vendor's authority has signed the certificates of everybody else's BMCs too. */
TEST(redfish, a_certificate_from_a_trusted_authority_must_name_the_bmc)
{
    make_certificate("vendor.pem", "DNS:vendor.invalid");
    const Command issue = {.argv = ARGV("env", "--chdir", g_get_home_dir(), "openssl", "req",
                                        "-x509", "-key", "bmc.key", "-CA", "vendor.pem", "-CAkey",
                                        "bmc.key", "-subj", "/CN=factory", "-out", "bmc.pem")};
    g_assert_true(process_run(&issue, 60, NULL));
    g_auto(Service) service = service_start("on", WITH_TLS);
    g_auto(Switches) by_authority = switches_for(&service, "ca_file: vendor.pem");
    assert_unusable(&by_authority, "*subject name*the BMC's own certificate*");
    g_autofree char *heard = await_text("service.log", "*");
    g_assert_null(strstr(heard, "GET"));

    g_auto(Switches) pinned = switches_for(&service, "ca_file: bmc.pem");
    assert_identified(&pinned, SYSTEM_UUID);
}

TEST(redfish, no_link_redirect_or_proxy_leads_to_another_origin)
{
    chassis_make("on");
    g_auto(Service) other = service_start_logging(NO_OPTIONS, "other.log");
    for (const char *const *way = ARGV("--link-origin", "--redirect-origin"); *way; way++) {
        g_auto(Service) service = service_start("on", ARGV(*way, other.url));
        g_auto(Switches) switches = switches_for(&service, "");
        assert_unusable(&switches, "*no other address*");
    }

    g_auto(Service) service = service_start("on", NO_OPTIONS);
    g_auto(Switches) switches = switches_for(&service, "");
    g_auto(GStrv) before = g_get_environ();
    const char *const *variables = ARGV("http_proxy", "no_proxy", "NO_PROXY");
    for (const char *const *name = variables; *name; name++)
        g_setenv(*name, name == variables ? other.url : "", true);
    assert_identified(&switches, SYSTEM_UUID);
    for (const char *const *name = variables; *name; name++) {
        g_unsetenv(*name);
        if (g_environ_getenv(before, *name))
            g_setenv(*name, g_environ_getenv(before, *name), true);
    }

    g_autofree char *heard = await_text("other.log", "*");
    g_assert_cmpstr(g_strchomp(heard), ==, other.url);
}
