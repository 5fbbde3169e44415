#include "host/test_boot.h"

#include "base/text.h"
#include "kernel/host_parameters.h"
#include "suite.h"

static void assert_cmdline(const char *own, const char *variant, const char *expected)
{
    g_autoptr(GPtrArray) controlled = list_new(g_free);
    strings_add_all(controlled, "transparent_hugepage", "mitigations", NULL);
    g_autofree char *cmdline = boot_cmdline(&(BootParameters){own, controlled, variant, "T"}, NULL);
    g_assert_cmpstr(cmdline, ==, expected);
}

TEST(boot, host_keeps_its_own_parameters)
{
    assert_cmdline(
        "BOOT_IMAGE=/vmlinuz root=UUID=1 ro  console=tty0 console=ttyS0 \"a=b c\"", "x=1",
        "root=UUID=1 ro console=tty0 console=ttyS0 \"a=b c\" panic=5 x=1 labrun.trial=T");
}

TEST(boot, host_loses_its_pools_and_what_any_variant_sets)
{
    assert_cmdline("ro default-hugepagesz=1G hugepagesz=1G hugepages=64 panic=0 mitigations=off "
                   "transparent-hugepage=always sysctl.vm.nr_hugepages=9",
                   "", "ro panic=5 labrun.trial=T");
}

TEST(boot, arguments_for_init_stay_last)
{
    assert_cmdline("ro -- hugepages=1", "x", "ro panic=5 x labrun.trial=T -- hugepages=1");
    assert_cmdline("ro -- own", "x -- y", "ro panic=5 x labrun.trial=T -- y own");
}

TEST(boot, cmdline_that_would_be_cut_short_is_refused)
{
    g_autofree char *own = g_strnfill(1900, 'x');
    g_autoptr(GPtrArray) none = list_new(g_free);
    g_autoptr(GError) error = NULL;
    g_assert_null(boot_cmdline(&(BootParameters){own, none, "", "T"}, &error));
    g_assert_true(error_is(error, ERROR_INPUT));
}

TEST(boot, grub_gets_text_only)
{
    g_autofree char *quoted = grub_quote_cmdline("a=$root;halt } b=\"c d\" it's e=\\\"f");
    g_assert_cmpstr(quoted, ==, "'a=$root;halt' '}' 'b=c d' 'it'\\''s' 'e=\"f'");
}
