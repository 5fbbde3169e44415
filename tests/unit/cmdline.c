#include "kernel/cmdline_effect.h"
#include "matrix_fixture.h"
#include "suite.h"

#define X86_64 usual_page_sizes(platform_of(ARCH_AMD64))

static const Position start = {"test", 1};

static Cmdline *cmdline_of(const char *text)
{
    Cmdline *cmdline = cmdline_new();
    g_assert_true(cmdline_add_text(cmdline, text, start, NULL));
    return cmdline;
}

static void assert_formats_as(const char *text, const char *expected)
{
    g_autoptr(Cmdline) cmdline = cmdline_of(text);
    g_autofree char *line = cmdline_format(cmdline, 42);
    g_assert_cmpstr(line, ==, expected);
    g_assert_cmpuint(cmdline->unread->len, ==, 0);
}

TEST(cmdline, keeps_order_and_fills_in_auto)
{
    assert_formats_as("# why\nb a=\"x y\" # why\n\n  hugepages=auto b",
                      "b a=\"x y\" hugepages=42 b");
    assert_formats_as("sysctl.vm.nr_hugepages=auto", "sysctl.vm.nr_hugepages=42");
}

TEST(cmdline, takes_text_pasted_from_another_machine)
{
    assert_formats_as("BOOT_IMAGE=/vmlinuz root=UUID=1 ro rd.lvm=0 hugepages=3", "hugepages=3");
    assert_formats_as("GRUB_TIMEOUT=5\nGRUB_CMDLINE_LINUX=\"$old quiet nosmt\"", "quiet nosmt");
}

TEST(cmdline, leaves_out_what_is_copied_along)
{
    assert_formats_as("me@db1:~$ cat /proc/cmdline\nro nosmt", "nosmt");
    assert_formats_as("[    0.000000] Kernel command line: BOOT_IMAGE=/vmlinuz nosmt", "nosmt");
    assert_formats_as("\tlinux\t/boot/vmlinuz-6.1 root=/dev/sda1 nosmt", "nosmt");
    assert_formats_as("root@db1:~# cat /proc/cmdline\nro nosmt\nroot@db1:~# ", "nosmt");
    assert_formats_as("nosmt\n[me@db1 ~]$ ", "nosmt");
    assert_formats_as("$ grep CMDLINE /etc/default/grub\nGRUB_CMDLINE_LINUX=nosmt", "nosmt");
    assert_formats_as("nosmt # ask me@db1 about 5% of it", "nosmt");
    assert_formats_as("[ 0.0] Command line: a b\n[ 0.1] Kernel command line: a b\n", "a b");
    assert_formats_as("\tlinux\t/vmlinuz nosmt\n\tinitrd\t/initrd.img", "nosmt");
    assert_formats_as("[ 0.0] Linux version 6.1.0 (gcc 12)\n[ 0.0] Command line: a b\n"
                      "[ 0.2] Unknown kernel command line parameters \"b\", will be passed on.\n"
                      "c",
                      "a b c");
    assert_formats_as("Mar 03 10:00:01 db1 kernel: Command line: a\n"
                      "Mar 03 10:00:01 db1 kernel: BIOS-provided physical RAM map:",
                      "a");
    assert_formats_as("dyndbg=\"file a.c +p\" -- -v /bin/x", "dyndbg=\"file a.c +p\" -- -v /bin/x");
    assert_formats_as("a \\\n  b", "a b");
    assert_formats_as("net.ifnames=0 ip=dhcp vt.handoff=7 earlyprintk=ttyS0 ipv6.disable=1",
                      "ipv6.disable=1");
}

TEST(cmdline, grubs_variables_mean_what_they_do_to_grub)
{
    assert_formats_as("GRUB_CMDLINE_LINUX_DEFAULT=\"hugepages=2\"\n"
                      "GRUB_CMDLINE_LINUX='hugepagesz=1G' # it's first",
                      "hugepagesz=1G hugepages=2");
    assert_formats_as("GRUB_CMDLINE_LINUX=a\nGRUB_CMDLINE_LINUX=b", "b");
    assert_formats_as("GRUB_CMDLINE_LINUX=a\nGRUB_CMDLINE_LINUX=\"b ${GRUB_CMDLINE_LINUX}\"\n"
                      "GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX c\"",
                      "b a c");
    assert_formats_as("export GRUB_CMDLINE_LINUX=\"a \\\n  b\n  c\"", "a b c");
    assert_formats_as("GRUB_CMDLINE_LINUX=a\nGRUB_CMDLINE_LINUX="
                      "\"${GRUB_CMDLINE_LINUX:+$GRUB_CMDLINE_LINUX }\\$tuned_params\"",
                      "a");
    assert_formats_as("GRUB_CMDLINE_LINUX=\"a=\\\"b c\\\" memmap=1G\\\\\\$4G\"",
                      "a=\"b c\" memmap=1G$4G");
    assert_formats_as("GRUB_DISTRIBUTOR=`lsb_release -i -s 2> /dev/null || echo Debian`\n"
                      "GRUB_CMDLINE_LINUX=\"\"\nGRUB_CMDLINE_XEN=\"a\"",
                      "");
}

TEST(cmdline, text_that_is_not_understood_is_one_mistake_and_reserves_nothing)
{
    const struct {
        const char *text;
        int line;
        const char *says;
    } cases[] = {
        {"index=1\nargs=\"ro hugepages=7\"", 2, "args=* is one parameter to the kernel*"},
        {"args=\"quiet nosmt\"", 1, "*is one parameter to the kernel*"},
        {"\"hugepagesz=2M hugepages=7\"", 1, "*is one parameter to the kernel*"},
        {"hugepagesz=2M,hugepages=7", 1, "*is one parameter to the kernel*"},
        {"grub_cmdline_linux=\"nosmt\"", 1, "*is one parameter to the kernel*"},
        {"'nosmt hugepages=7'", 1, "\"'nosmt\" is not a kernel parameter*"},
        {"nosmt\noptions root=/dev/a hugepages=7", 2, "\"options\" is not a kernel parameter*"},
        {"sudo grubby --args=hugepages=7", 1, "\"sudo\" is not a kernel parameter*"},
        {"Use hugepages=7 here", 1, "\"Use\" is not a kernel parameter*"},
        {"vm.nr_hugepages = 7", 1, "\"=\" is not a kernel parameter*"},
        {"[ 0.3] HugeTLB: hugepages=7", 1, "\"[\" is not a kernel parameter*"},
        {"linux /a nosmt\nlinux /a hugepages=7", 2, "*a second cmdline*"},
        {"BOOT_IMAGE=/a nosmt\nBOOT_IMAGE=/b hugepages=7", 2, "*a second cmdline*"},
        {"GRUB_CMDLINE_LINUX=\"a\n b\" hugepages=7", 1, "hugepages=7 stands outside the quotes*"},
        {"GRUB_CMDLINE_LINUX=a hugepages=7", 1, "hugepages=7 stands outside the quotes*"},
        {"GRUB_CMDLINE_LINUX=\"a\n b\"\nhugepages=7", 3, "hugepages=7 is not a GRUB setting*"},
        {"more=\"hugepages=7\"\nGRUB_CMDLINE_LINUX=\"$more\"", 1, "more=* is not a GRUB setting*"},
        {"GRUB_CMDLINE_LINUX = \"hugepages=7\"", 1, "*not followed by a plain =*"},
        {"GRUB_CMDLINE_LINUX+=\" hugepages=7\"", 1, "*not followed by a plain =*"},
        {"GRUB_CMDLINE_LINUX=\"isolcpus=$cpus hugepages=7\"", 1, "*only a shell could*"},
        {"GRUB_CMDLINE_LINUX=\"$(cat more) hugepages=7\"", 1, "*only a shell could*"},
        {"GRUB_CMDLINE_LINUX=\"`cat more` hugepages=7\"", 1, "*only a shell could*"},
        {"GRUB_DEFAULT=0\nGRUB_CMD_LINUX=\"nosmt\"", 2, "GRUB_CMD_LINUX is not a variable that*"},
        {"GRUB_OPTIONS=\"hugepages=7\"", 1, "GRUB_OPTIONS is not a variable that*"},
        {"GRUB_DEFAULT=0", 1, "*hold no cmdline"},
        {"kernel.numa_balancing=0", 1, "*is a sysctl without its prefix*"},
        {"vm.nr_hugepages=7", 1, "*is a sysctl without its prefix*"},
        {"sysctl.vm.swappiness", 1, "*has no value*"},
        {"thp_anon=always", 1, "*is not a list of sizes*"},
        {"hugepagesz=32M hugepages=7", 1, "*on arm64 *, but not on x86-64*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].text);
        g_autoptr(Cmdline) cmdline = cmdline_of(cases[i].text);
        g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, X86_64);
        g_assert_cmpint(effect.pages[POOL_2M], ==, 0);
        g_assert_cmpuint(effect.mistakes->len, ==, 1);
        const Finding *mistake = effect.mistakes->pdata[0];
        g_test_message("%s", mistake->cause);
        g_assert_cmpint(mistake->at.line, ==, cases[i].line);
        g_assert_true(g_pattern_match_simple(cases[i].says, mistake->cause));
    }
}

TEST(cmdline, refuses_open_quotes_and_typography)
{
    g_autoptr(Cmdline) cmdline = cmdline_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(cmdline_add_text(cmdline, "quiet\na=\"b", start, &error));
    assert_bad_input(error, "test:2: a quote is not closed*");
    g_clear_error(&error);
    g_assert_false(cmdline_add_text(cmdline, "quiet\u00a0nosmt", start, &error));
    assert_bad_input(error, "test:1: *not plain ASCII*");
}

TEST(cmdline, the_last_word_stays_ahead_of_inits_arguments)
{
    g_autofree char *plain = cmdline_compose("first", "a b", "last");
    g_autofree char *with_init = cmdline_compose("first", "a -- b", "last");
    g_assert_cmpstr(plain, ==, "first a b last");
    g_assert_cmpstr(with_init, ==, "first a last -- b");
}

TEST(cmdline, pools_follow_the_kernels_rules)
{
    const struct {
        const char *text;
        int pages_2m;
        int pages_1g;
        Pool default_pool;
        bool is_mistake;
    } cases[] = {
        {"", 0, 0, POOL_2M, false},
        {"hugepages=300", 300, 0, POOL_2M, false},
        {"hugepages=0:1,1:3", 4, 0, POOL_2M, false},
        {"hugepagesz=1G", 0, 0, POOL_2M, false},
        {"hugepagesz=1GB hugepages=3", 0, 3, POOL_2M, false},
        {"hugepagesz=1G hugepages=auto", 0, PAGES_AUTO, POOL_2M, false},
        {"hugepagesz=1G hugepages=1 hugepagesz=2M hugepages=9", 9, 1, POOL_2M, false},
        {"default-hugepagesz=1G hugepages=3", 0, 3, POOL_1G, false},
        {"default_hugepagesz=1G hugepagesz=1G hugepages=3", 0, 3, POOL_1G, false},
        {"hugepages=3 default_hugepagesz=1G", 0, 3, POOL_1G, false},
        {"hugepages=3 hugepagesz=1G", 3, 0, POOL_2M, true},
        {"hugepages=3 hugepages=9", 3, 0, POOL_2M, true},
        {"hugepages=3 hugepagesz=2M hugepages=9", 3, 0, POOL_2M, true},
        {"hugepagesz=2M hugepages=3 hugepagesz=2M hugepages=9", 3, 0, POOL_2M, true},
        {"hugepagesz=2048 hugepages=3", 0, 0, POOL_2M, true},
        {"hugepages=2G", 2, 0, POOL_2M, true},
        {"hugepages=many", 0, 0, POOL_2M, true},
        {"hugepages = 3", 0, 0, POOL_2M, true},
        {"huge_pages=3", 0, 0, POOL_2M, true},
        {"-- hugepages=3", 0, 0, POOL_2M, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].text);
        g_autoptr(Cmdline) cmdline = cmdline_of(cases[i].text);
        g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, X86_64);
        g_assert_cmpint(effect.pages[POOL_2M], ==, cases[i].pages_2m);
        g_assert_cmpint(effect.pages[POOL_1G], ==, cases[i].pages_1g);
        g_assert_cmpint(effect.default_pool, ==, cases[i].default_pool);
        g_assert_cmpint(effect.mistakes->len > 0, ==, cases[i].is_mistake);
    }
}

TEST(cmdline, the_last_valid_thp_mode_wins)
{
    g_autoptr(Cmdline) cmdline = cmdline_of(
        "transparent_hugepage=always\ntransparent_hugepage=madvise\ntransparent_hugepage=off");
    g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, X86_64);
    g_assert_cmpstr(effect.thp, ==, "madvise");
    g_assert_cmpuint(effect.notes->len, ==, 1);
    g_assert_cmpuint(effect.mistakes->len, ==, 1);
    g_assert_cmpint(((Finding *)effect.mistakes->pdata[0])->at.line, ==, 3);
}

TEST(cmdline, too_long_is_a_mistake)
{
    for (int excess = 0; excess <= 1; excess++) {
        g_autofree char *text = g_strnfill(LONGEST_CMDLINE + excess, 'x');
        g_autoptr(Cmdline) cmdline = cmdline_of(text);
        g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, X86_64);
        g_assert_cmpuint(effect.mistakes->len, ==, excess);
    }
}
