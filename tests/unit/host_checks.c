#include "host/host_checks.h"

#include "base/requirements.h"
#include "host/own_system.h"
#include "kernel/cpu_list.h"
#include "suite.h"
#include "yaml/yaml_file.h"

#define SOUND_HOST                                                                                 \
    "architecture=x86_64\nkernel=/k\ninitramfs=/i\ngrub_folder=/boot/grub\nbindir=/bin\n"          \
    "turbo_feature=ida\ncpus=0-7\ngovernors=performance powersave\n"

static HostSettings *host_of(const char *keys)
{
    g_autofree char *text = g_strconcat("ssh: a@b\narchitecture: amd64\n", keys, NULL);
    g_autoptr(Node) document = yaml_parse(text, (Position){"h.yaml", 1}, NULL);
    return host_settings_read(document, "h.yaml", NULL);
}

/* The first line of a name counts, so `findings` override the sound host's. NULL: no lack. */
static void assert_lack(const char *keys, const char *findings, const char *pattern)
{
    g_autoptr(HostSettings) host = host_of(keys);
    g_autofree char *output = g_strconcat(findings, "\n" SOUND_HOST, NULL);
    g_autoptr(HostFacts) facts = host_facts_parse(output);
    g_autoptr(GPtrArray) requirements = host_check(host, facts);
    own_system_check(host, facts, requirements);
    g_autoptr(GError) error = NULL;
    requirements_are_met(requirements, "h", &error);
    if (pattern ? !error || !g_pattern_match_simple(pattern, error->message) : error != NULL)
        g_test_fail_printf("%s with %s: %s", keys, findings, error ? error->message : "no lack");
}

TEST(host, boot_method_is_never_swapped_silently)
{
    assert_lack("", "", NULL);
    assert_lack("", "grub_obstacle=on lvm", "*on lvm*set `boot: kexec`*");
    assert_lack("boot: kexec", "grub_obstacle=on lvm", NULL);
    assert_lack("", "grub_folder=\ngrub_obstacle=no GRUB", NULL);
    assert_lack("boot: grub", "grub_folder=\ngrub_obstacle=no GRUB", "*no GRUB*");
    assert_lack("boot: kexec", "kexec_obstacle=disabled", "*disabled*set `boot: grub`*");
    assert_lack("", "grub_obstacle=on lvm\nkexec_obstacle=disabled", "*on lvm, and disabled*");
}

TEST(host, the_loader_that_started_the_host_is_the_one_that_is_armed)
{
    const char *both = "systemd_boot_entry=debian.conf\ngrub_obstacle=GRUB did not start it";
    g_autoptr(HostSettings) host = host_of("");
    g_autoptr(HostFacts) facts = host_facts_parse(both);
    g_assert_true(host_boot_method(host, facts) == &systemd_boot_method);
    assert_lack("", both, NULL);
    assert_lack("boot: grub", both, "*GRUB did not start it*set `boot: systemd-boot`*");
    assert_lack("boot: systemd-boot", "systemd_boot_obstacle=not here", "*not here*`boot: grub`*");
    assert_lack("", "systemd_boot_entry=a\nsystemd_boot_obstacle=read-only",
                "*read-only*set `boot: kexec`*");
}

TEST(host, what_a_reboot_would_break_is_refused_before_it)
{
    assert_lack("", "sshd_by_hand=ssh.service", "*ssh.service runs now*systemctl enable*");
    assert_lack("", "locked_volume=vault", "*the passphrase of vault*");
    assert_lack("", "pending_task=/.autorelabel", "*/.autorelabel*reboot the host once*");
    assert_lack("datadir: /mnt/d", "passing_mount=/mnt", "*/mnt/d is on /mnt*fstab*");
    assert_lack("datadir: /mnt/d", "absent_mount=/mnt", "*a disk for /mnt, which is not mounted*");
    assert_lack("datadir: /mnt/nvem", "datadir_is_new=yes\ndatadir_mount=/",
                "*nvem does not exist*");
    assert_lack("datadir: /mnt/nvme/new", "datadir_is_new=yes\ndatadir_mount=/mnt/nvme", NULL);
    assert_lack("", "datadir_is_new=yes\ndatadir_mount=/", NULL);
    assert_lack("", "postgres_at_boot=postgresql-17.service", "*postgresql-17.service starts*");
    assert_lack("allow_other_postgres: true", "postgres_at_boot=postgresql-17.service", NULL);
    assert_lack("", "ssh_sessions=2", NULL);
    assert_lack("system: own", "ssh_sessions=2", "*only 2 sessions*MaxSessions 10*");
    assert_lack("system: own",
                "ssh_sessions=4\nselinux=on\nown_pool=/etc/sysctl.conf\nsecure_boot=on", NULL);
}

TEST(host, what_cannot_be_rebooted_is_refused)
{
    assert_lack("", "holder=dba@lab since noon", "*held by dba@lab since noon*host restore h*");
    assert_lack("", "cmdline=ro labrun.trial=1", "*still runs a test boot*");
    assert_lack("", "container=lxc", "*is a container*");
    assert_lack("", "architecture=aarch64", "*architecture of h is aarch64*");
    assert_lack("", "initramfs=", "*lacks the kernel or the initramfs*");
}

TEST(host, postgres_is_found_or_can_be_installed)
{
    assert_lack("", "bindir=", NULL);
    assert_lack("system: own", "bindir=\napt=/usr/bin/apt-get", NULL);
    assert_lack("system: own", "bindir=", "*there is no apt*");
    assert_lack("bindir: /opt/pg", "bindir=\napt=/usr/bin/apt-get", "*/opt/pg lacks postgres*");
}

TEST(host, tuning_must_be_on_offer)
{
    assert_lack("governor: performance\nserver_cpus: [0-3, 6]", "", NULL);
    assert_lack("governor: ondemand", "", "*offers performance powersave*");
    assert_lack("turbo: off", "", "*no switch for turbo*");
    assert_lack("turbo: off", "turbo_feature=", NULL);
    assert_lack("turbo: on", "turbo_feature=\nturbo_switch=no_turbo",
                "*firmware has turned it off*");
    assert_lack("client_cpus: 6-8", "", "*6-8, of 0-7*");
}

TEST(host, cpu_lists)
{
    g_assert_cmpuint(cpu_list_count("0-3,8,2"), ==, 5);
    g_assert_cmpuint(cpu_list_count_shared("0-3", "2-9"), ==, 2);
    for (const char *const *bad = ARGV("", "3-1", "1,", "a", "-1", "10000", "1\n"); *bad; bad++)
        g_assert_cmpuint(cpu_list_count(*bad), ==, 0);
}

TEST(host, a_size_that_cannot_be_is_unknown)
{
    g_autoptr(HostFacts) facts = host_facts_parse("memory_kb=9000000000000000000\nfree_kb=-1\n");
    g_assert_cmpint(facts->memory_bytes, ==, 0);
    g_assert_cmpint(facts->free_bytes, ==, 0);
}

TEST(host, tuning_that_an_image_would_lose_is_pointed_out)
{
    g_autoptr(HostFacts) facts =
        host_facts_parse("governor=performance\nturbo_is_off=1\n" SOUND_HOST);
    const struct {
        const char *keys;
        size_t count;
    } cases[] = {{"", 2}, {"turbo: off", 1}, {"governor: powersave", 1}, {"system: own", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(HostSettings) host = host_of(cases[i].keys);
        g_autoptr(GPtrArray) requirements = host_check(host, facts);
        size_t count = 0;
        FOR_EACH (const Requirement, requirement, requirements)
            count += strstr(requirement->detail, "but an image runs with") != NULL;
        g_assert_cmpuint(count, ==, cases[i].count);
    }
}
