/* What an image takes over from a host, from the output of findmnt, lsblk and ip on such hosts. */
#include "host/handover.h"

#include "base/requirements.h"
#include "base/text.h"
#include "host/handover_parts.h"
#include "host/image_boot.h"
#include "kernel/host_parameters.h"
#include "suite.h"
#include "yaml/yaml_file.h"

/* The facts below write JSON's quotes as backquotes. */
#define MOUNT(target, source, type, folder, options)                                               \
    "{`target`:`" target "`,`source`:`" source "`,`fstype`:`" type "`,`fsroot`:`" folder           \
    "`,`options`:`" options "`}"
#define DEVICE(name, type, content, uuid, below)                                                   \
    "{`name`:`" name "`,`type`:`" type "`,`fstype`:`" content "`,`uuid`:`" uuid                    \
    "`,`children`:[" below "]}"
#define DISK(name) "{`name`:`/dev/" name "`,`type`:`disk`,`uuid`:null}"
#define STORAGE(mounts, disks)                                                                     \
    "mounts={`filesystems`:[" mounts "]}\ndisks={`blockdevices`:[" disks "]}\n"
#define NEEDS(path) "path=" path "\nreal_path=" path "\n"
#define ROOT_MOUNT MOUNT("/", "/dev/sda1", "ext4", "/", "rw,noatime")
#define ROOT_DISK DEVICE("/dev/sda1", "part", "ext4", "r", DISK("sda"))

#define LINK(name, rest) "{`ifname`:`" name "`,`link_type`:`ether`,`mtu`:1500," rest "}"
#define ADDRESS(local, rest) "`addr_info`:[{`local`:`" local "`," rest "}]"
#define WAY(rest) "way=[{`dst`:`192.0.2.9`,`from`:`198.51.100.5`," rest "}]\n"
#define OWN_ADDRESS ADDRESS("198.51.100.5", "`prefixlen`:24")
#define CARD LINK("eno1", "`ifindex`:2,`address`:`02:00:00:00:00:01`," OWN_ADDRESS)

#define SOUND_HOST                                                                                 \
    STORAGE(ROOT_MOUNT, ROOT_DISK)                                                                 \
    NEEDS("/var/cache/labrun")                                                                     \
    "links=[" CARD "]\n" WAY("`dev`:`eno1`") "address=198.51.100.5\nport=22\nhost_key=/etc/k\n"    \
                                             "device=sda pci:v00001000d00000097 "                  \
                                             "mpt3sas\ndevice=eno1 pci:v00008086d0000159B ice\n"

typedef bool PartMaker(const char *facts, HandoverPart *part, GError **error);

static char *with_quotes(const char *text)
{
    return g_strdelimit(g_strdup(text), "`", '"');
}

static void assert_commands(PartMaker *make, const char *text, const char *expected)
{
    g_autofree char *facts = with_quotes(text);
    g_auto(HandoverPart) part = handover_part_new();
    g_autoptr(GError) error = NULL;
    make(facts, &part, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(part.commands->str, ==, expected);
}

static void assert_matches(const GError *error, const char *pattern)
{
    if (!error || !g_pattern_match_simple(pattern, error->message))
        g_test_fail_printf("expected %s, but: %s", pattern, error ? error->message : "no error");
}

static void assert_refused(PartMaker *make, const char *text, const char *pattern)
{
    g_autofree char *facts = with_quotes(text);
    g_auto(HandoverPart) part = handover_part_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(make(facts, &part, &error));
    assert_matches(error, pattern);
}

// clang-format off
TEST(handover, only_the_filesystems_on_the_way_are_mounted_and_parents_come_first)
{
    assert_commands(handover_storage,
        STORAGE(MOUNT("/boot/efi", "systemd-1", "autofs", "/", "rw") ","
                MOUNT("/boot/efi", "/dev/sda2", "vfat", "/", "rw,fmask=0077") ","
                MOUNT("/home", "nas:/home", "nfs", "/", "rw") ","
                MOUNT("/fast disk", "/dev/sdb", "xfs", "/", "rw,noexec,seclabel,logbsize=256k") ","
                MOUNT("/fast", "none", "tmpfs", "/", "rw") "," ROOT_MOUNT,
                ROOT_DISK "," DEVICE("/dev/sda2", "part", "vfat", "E5", DISK("sda")) ","
                DEVICE("/dev/sdb", "disk", "xfs", "x", ""))
        NEEDS("/boot/efi") "path=/srv/link\nreal_path=/fast disk/pg\n",
        "filesystem r ext4 rw,noatime / /\n"
        "filesystem E5 vfat 'rw,fmask=0077' / /boot/efi\n"
        "filesystem x xfs 'rw,logbsize=256k' / '/fast disk'\n");
}

#define ARRAY DEVICE("/dev/md0", "raid1", "LVM2_member", "pv",                                     \
    DEVICE("/dev/sda2", "part", "linux_raid_member", "a1", DISK("sda")) ","                        \
    DEVICE("/dev/sdb2", "part", "linux_raid_member", "a1", DISK("sdb")))

TEST(handover, an_array_is_assembled_once_and_before_the_volumes_on_it)
{
    assert_commands(handover_storage,
        STORAGE(MOUNT("/", "/dev/mapper/vg-root", "xfs", "/", "rw") ","
                MOUNT("/data", "/dev/mapper/vg-thin", "ext4", "/", "rw"),
                DEVICE("/dev/mapper/vg-root", "lvm", "xfs", "r", ARRAY) ","
                DEVICE("/dev/mapper/vg-thin", "lvm", "ext4", "d",
                       DEVICE("/dev/mapper/vg-pool-tpool", "lvm", "", "", ARRAY)))
        NEEDS("/data"),
        "array a1\nvolume /dev/mapper/vg-root\nfilesystem r xfs rw / /\n"
        "volume /dev/mapper/vg-thin\nfilesystem d ext4 rw / /data\n");
}

TEST(handover, subvolumes_are_folders_of_one_btrfs)
{
    assert_commands(handover_storage,
        STORAGE(MOUNT("/", "/dev/sda1", "btrfs", "/@", "rw,subvolid=256,subvol=/@") ","
                MOUNT("/var", "/dev/sda1", "btrfs", "/@var", "rw,subvolid=257,subvol=/@var"),
                DEVICE("/dev/sda1", "part", "btrfs", "b", DISK("sda")))
        NEEDS("/var/cache/labrun"),
        "filesystem b btrfs 'rw,subvolid=5' '/@' /\nfilesystem b btrfs 'rw,subvolid=5' '/@var' /var\n");
}

TEST(handover, storage_that_an_image_cannot_mount_is_refused_with_the_fix)
{
    assert_refused(handover_storage,
        STORAGE(MOUNT("/", "/dev/mapper/vg-root", "ext4", "/", "rw"),
                DEVICE("/dev/mapper/vg-root", "lvm", "ext4", "r",
                       DEVICE("/dev/mapper/luks", "crypt", "LVM2_member", "pv", DISK("sda"))))
        NEEDS("/etc") NEEDS("/data"),
        "/ is on an encrypted disk*hint: set `system: own`*");
    assert_refused(handover_storage,
        STORAGE(ROOT_MOUNT "," MOUNT("/tank", "tank/pg", "zfs", "/", "rw"), ROOT_DISK)
        NEEDS("/etc") NEEDS("/tank/labrun"),
        "/tank is on zfs*hint: set `datadir` to*");
    assert_refused(handover_storage,
        STORAGE(MOUNT("/", "/dev/sdc", "ext4", "/", "rw"),
                "{`name`:`/dev/sdc`,`type`:`disk`,`uuid`:`r`,`tran`:`iscsi`}") NEEDS("/etc"),
        "/ is on a disk across the network*");
    assert_refused(handover_storage,
        STORAGE(MOUNT("/", "/dev/mapper/san", "ext4", "/", "rw"),
                DEVICE("/dev/mapper/san", "mpath", "ext4", "r", DISK("sda") "," DISK("sdb")))
        NEEDS("/etc"),
        "/ is on /dev/mapper/san, a device of the type mpath*");
    assert_refused(handover_storage,
        STORAGE(MOUNT("/", "/dev/md126", "ext4", "/", "rw"),
                DEVICE("/dev/md126", "raid1", "ext4", "r",
                       DEVICE("/dev/sda", "disk", "isw_raid_member", "", ""))) NEEDS("/etc"),
        "/ is on a RAID array of the firmware's*");
    assert_refused(handover_storage,
        STORAGE(ROOT_MOUNT, ROOT_DISK "," DEVICE("/dev/sdb1", "part", "ext4", "r", DISK("sdb")))
        NEEDS("/etc"),
        "*/dev/sdb1 has the same UUID*");
    assert_refused(handover_storage,
        STORAGE(ROOT_MOUNT, ROOT_DISK) "remote=/dev/sda\n" NEEDS("/etc"),
        "/ is on a disk across the network*");
    assert_refused(handover_storage,
        STORAGE(MOUNT("/", "/dev/mapper/vg-root", "xfs", "/", "rw"),
                DEVICE("/dev/mapper/vg-root", "lvm", "xfs", "r", ARRAY))
        "degraded=/dev/md0\n" NEEDS("/etc"),
        "/ is on a RAID array that lacks a disk*");
    assert_refused(handover_storage, "mounts=\ndisks=\n" NEEDS("/etc"), "*install util-linux*");
}

TEST(handover, a_leased_address_is_asked_for_under_the_hosts_own_id)
{
    assert_commands(handover_network,
        "links=[" LINK("eno1", "`ifindex`:2,`address`:`02:00:00:00:00:01`,"
                       ADDRESS("198.51.100.5", "`prefixlen`:24,`dynamic`:true")) ","
                  LINK("docker0", "`linkinfo`:{`info_kind`:`bridge`}") "]\n"
        "routes=[{`dst`:`default`,`gateway`:`198.51.100.1`,`dev`:`eno1`,`metric`:100},"
                "{`dst`:`10.0.0.0/8`,`gateway`:`172.17.0.2`,`dev`:`docker0`}]\n"
        "dhcp_id=21 01aa\ndhcp_id=2 ff5de2\n" WAY("`dev`:`eno1`,`gateway`:`198.51.100.1`"),
        "card net0 '02:00:00:00:00:01'\n"
        "ip link set net0 mtu 1500 up\n"
        "lease net0 198.51.100.5 ff5de2\n"
        "ip address add 198.51.100.5/24 dev net0\n"
        "ip -4 route replace default dev net0 metric 100 via 198.51.100.1 onlink\n"
        "ip -4 route replace 192.0.2.9 dev net0 metric 0 via 198.51.100.1 onlink\n");
}

#define MEMBER(name, own_address) LINK(name, "`address`:`02:00:00:00:00:01`,`master`:`bond0`,"     \
    "`linkinfo`:{`info_slave_kind`:`bond`,`info_slave_data`:{`perm_hwaddr`:`" own_address "`}}")

TEST(handover, a_vlan_on_a_bond_is_built_from_the_cards_own_addresses)
{
    assert_commands(handover_network,
        "links=[" MEMBER("p1", "02:00:00:00:00:01") "," MEMBER("p2", "02:00:00:00:00:02") ","
        "{`ifname`:`bond0`,`mtu`:9000,`address`:`02:00:00:00:00:01`,`linkinfo`:{`info_kind`:`bond`,"
        "`info_data`:{`mode`:`802.3ad`,`miimon`:100,`xmit_hash_policy`:`layer3+4`,"
        "`ad_lacp_rate`:`fast`}}},"
        LINK("lab", "`link`:`bond0`,`address`:`02:00:00:00:00:01`,`linkinfo`:{`info_kind`:`vlan`,"
                    "`info_data`:{`protocol`:`802.1Q`,`id`:42}}," OWN_ADDRESS) "]\n"
        WAY("`dev`:`lab`"),
        "card net2 '02:00:00:00:00:01'\n"
        "card net3 '02:00:00:00:00:02'\n"
        "ip link add name net1 address 02:00:00:00:00:01 type bond mode 802.3ad "
            "xmit_hash_policy layer3+4 lacp_rate fast miimon 100\n"
        "ip link set net2 master net1\n"
        "ip link set net3 master net1\n"
        "ip link set net1 mtu 9000 up\n"
        "ip link add link net1 name net0 type vlan protocol 802.1Q id 42\n"
        "ip link set net0 address 02:00:00:00:00:01\n"
        "ip link set net0 mtu 1500 up\n"
        "ip address add 198.51.100.5/24 dev net0\n"
        "ip -4 route replace 192.0.2.9 dev net0 metric 0\n");
}

TEST(handover, a_bridge_keeps_its_card_and_loses_its_guests)
{
    assert_commands(handover_network,
        "links=[" LINK("eno1", "`address`:`02:00:00:00:00:01`,`master`:`br0`") ","
        LINK("vnet0", "`master`:`br0`,`linkinfo`:{`info_kind`:`tun`}") ","
        LINK("br0", "`address`:`02:00:00:00:00:07`,`linkinfo`:{`info_kind`:`bridge`},"
                    ADDRESS("2001:db8::5", "`prefixlen`:64,`dynamic`:true")) "]\n"
        "way=[{`dst`:`2001:db8:1::9`,`from`:`2001:db8::5`,`dev`:`br0`,`gateway`:`fe80::1`}]\n",
        "card net1 '02:00:00:00:00:01'\n"
        "ip link add name net0 address 02:00:00:00:00:07 type bridge\n"
        "ip link set net1 mtu 1500 up\n"
        "ip link set net1 master net0\n"
        "ip link set net0 mtu 1500 up\n"
        "ip address add 2001:db8::5/64 dev net0 nodad\n"
        "ip -6 route replace 2001:db8:1::9 dev net0 metric 0 via fe80::1 onlink\n");
}

TEST(handover, a_network_that_an_image_cannot_set_up_is_refused_with_the_fix)
{
    assert_refused(handover_network,
        "links=[" LINK("wg0", "`linkinfo`:{`info_kind`:`wireguard`}," OWN_ADDRESS) "]\n"
        WAY("`dev`:`wg0`"),
        "*through wg0, a link of the type wireguard*`system: own`*");
    assert_refused(handover_network, "links=[" CARD "]\nwireless=eno1\n" WAY("`dev`:`eno1`"),
                   "*through eno1, no Ethernet card*");
    assert_refused(handover_network, "links=\nway=\n", "*cannot tell*iproute2*");
}
// clang-format on

static HostSettings *host_of(const char *keys)
{
    g_autofree char *text = g_strconcat("ssh: a@b\n", keys, NULL);
    g_autoptr(Node) document = yaml_parse(text, (Position){"h.yaml", 1}, NULL);
    return host_settings_read(document, "h.yaml", NULL);
}

/* The first line of a name counts, so `findings` override the sound host's. */
static Handover *handover_of(const HostSettings *host, const char *findings, const char *user,
                             GError **error)
{
    g_autofree char *text = g_strconcat(findings, "\n" SOUND_HOST, NULL);
    g_autofree char *facts = with_quotes(text);
    g_autoptr(GPtrArray) requirements = requirements_new();
    g_autoptr(Handover) handover = handover_parse(host, facts, user, requirements);
    return requirements_are_met(requirements, "h", error) ? g_steal_pointer(&handover) : NULL;
}

TEST(handover, a_full_boot_folder_and_the_servers_own_user_are_refused)
{
    g_autoptr(HostSettings) host = host_of("");
    g_autoptr(GError) error = NULL;
    g_assert_null(handover_of(host, "boot_free_kb=20480", "postgres", &error));
    assert_matches(error, "*/boot has 20 MB free*remove old kernels*which postgres cannot be*");
}

TEST(handover, a_kernel_must_have_the_hosts_drivers)
{
    g_autoptr(HostSettings) host = host_of("");
    g_autoptr(Handover) handover = handover_of(host, "", "root", NULL);
    g_assert_cmpstr(handover_data_filesystem(handover), ==, "ext4");

    g_autoptr(ImageContents) enough =
        image_contents_parse("module loop\nmodule squashfs\nmodule overlay\nbuiltin ext4\n"
                             "builtin mpt3sas\nalias pci:v00008086d0000159*\n");
    g_assert_true(handover_check_kernel(handover, enough, "new", "6.1.0-50-amd64", NULL));

    /* A module of the right name is no help where it does not know the device. */
    g_autoptr(ImageContents) old =
        image_contents_parse("module loop\nmodule overlay\nmodule ext4\nmodule ice\n"
                             "alias pci:v00001000d*\nalias pci:v00008086d00001591*\n");
    g_autoptr(GError) error = NULL;
    g_assert_false(handover_check_kernel(handover, old, "old", "6.1.0-50-amd64", &error));
    assert_matches(error, "h cannot boot the image old, whose kernel lacks the module squashfs, a "
                          "driver for eno1 (the host's own is ice)\n*");
}

TEST(handover, a_new_xfs_needs_a_new_kernel)
{
    g_autoptr(HostSettings) host = host_of("");
    g_autoptr(Handover) handover = handover_of(host, "xfs_parent=/dev/sda1", "root", NULL);
    g_autoptr(ImageContents) contents = image_contents_parse(
        "module loop\nmodule squashfs\nmodule overlay\nmodule ext4\nalias pci:*\n");
    g_assert_true(handover_check_kernel(handover, contents, "i", "6.12.9+deb13-amd64", NULL));
    g_autoptr(GError) error = NULL;
    g_assert_false(handover_check_kernel(handover, contents, "i", "6.9.0-1-amd64", &error));
    assert_matches(error, "*lacks the features of the host's XFS, which came with Linux 6.10*");
}

TEST(handover, a_lease_under_an_unknown_id_comes_with_advice)
{
    g_autofree char *facts = with_quotes(
        "links=[" LINK("eno1", "`ifindex`:2," ADDRESS("198.51.100.5", "`dynamic`:true")) "]\n" WAY(
            "`dev`:`eno1`"));
    g_auto(HandoverPart) part = handover_part_new();
    g_assert_true(handover_network(facts, &part, NULL));
    g_assert_nonnull(strstr(part.advice ?: "", "reserve the address"));
}

static char *unpack(GBytes *archive, const char *name)
{
    const Command cpio = {.argv = ARGV("cpio", "--extract", "--quiet", "--to-stdout", name),
                          .input = archive};
    return process_read(&cpio, 60, NULL);
}

TEST(handover, cpio_reads_the_archive_and_a_shell_its_settings)
{
    g_autoptr(HostSettings) host = host_of("datadir: /mnt/it's $here\nboot_timeout: 30min\n");
    g_autoptr(Handover) handover = handover_of(host, "", "dba", NULL);
    g_autoptr(GBytes) archive = handover_pack(handover, "disk", "ours");

    g_autofree char *keys = unpack(archive, "labrun/authorized_keys");
    g_assert_cmpstr(keys, ==, "ours\n");
    g_autofree char *login = unpack(archive, "labrun/login");
    g_assert_cmpstr(login, ==, "host_key HostKey /etc/k\nadmit dba '[198.51.100.5]:22'\n");
    g_autofree char *init = unpack(archive, "init");
    g_assert_true(g_str_has_prefix(init, "#!/bin/sh\n"));

    g_autofree char *settings = unpack(archive, "labrun/settings");
    g_autofree char *script = g_strconcat(settings, "echo \"$PATIENCE $IMAGE\"", NULL);
    g_autofree char *values = process_read(&(Command){.argv = ARGV("sh", "-c", script)}, 60, NULL);
    g_assert_cmpstr(values, ==, "600 /mnt/it's $here/disk\n");
}

TEST(handover, an_image_keeps_the_parameters_for_the_hardware_alone)
{
    const char *own = "BOOT_IMAGE=/vmlinuz root=/dev/mapper/rl-root ro rootflags=subvol=@ "
                      "crashkernel=1G resume=UUID=1 rd.lvm.lv=rl/root rdinit=/x systemd.unit=a "
                      "console=ttyS1,57600 intel_iommu=on rdrand=force rodata=off";
    g_autoptr(GPtrArray) dropped = list_new(g_free);
    image_drop_parameters(own, dropped);
    g_autofree char *cmdline = boot_cmdline(&(BootParameters){own, dropped, "nosmt", "t"}, NULL);
    g_assert_cmpstr(cmdline, ==,
                    "console=ttyS1,57600 intel_iommu=on rdrand=force rodata=off panic=5 nosmt "
                    "labrun.trial=t");
    g_autofree char *kept = boot_kept_parameters(own, dropped);
    g_assert_cmpstr(kept, ==, "intel_iommu=on rdrand=force rodata=off");
}
