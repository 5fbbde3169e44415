/* A cmdline file, what the kernel makes of it, and its way to a host's boot. */
#include "harness.h"

#include "base/text.h"
#include "host/test_boot.h"
#include "kernel/cmdline_effect.h"
#include "kernel/host_parameters.h"
#include "probe/kernel_proof.h"

static void check_boot(const char *line)
{
    g_autoptr(GPtrArray) controlled = list_new(g_free);
    g_autofree char *whole = boot_cmdline(&(BootParameters){"ro", controlled, line, "T"}, NULL);
    if (!whole)
        return;
    g_autoptr(GPtrArray) words = cmdline_words(whole);
    g_assert_true(strings_contain(words, TOKEN_PARAMETER "T"));

    g_autofree char *quoted = grub_quote_cmdline(whole);
    int count;
    g_assert_true(g_shell_parse_argv(quoted, &count, NULL, NULL));
    g_assert_cmpint(count, ==, words->len);
}

void fuzz(GBytes *input)
{
    g_autofree char *path = fuzz_file("any.cmdline", input);
    g_autoptr(Cmdline) cmdline = cmdline_new();
    g_autoptr(GError) error = NULL;
    const bool is_read = cmdline_add_file(cmdline, path, &error);
    assert_result_or_refusal(is_read, error);
    if (!is_read)
        return;

    for (Architecture architecture = 0; architecture < ARCH_COUNT; architecture++) {
        const PageSizes *sizes = usual_page_sizes(platform_of(architecture));
        g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, sizes);
        for (Pool pool = 0; pool < POOL_COUNT; pool++)
            g_assert_cmpint(effect.pages[pool], >=, PAGES_AUTO);
    }

    g_autofree char *line = cmdline_format(cmdline, 1);
    g_autoptr(GPtrArray) words = cmdline_words(line);
    g_assert_cmpuint(words->len, ==, cmdline->parameters->len);
    check_boot(line);

    g_autoptr(Facts) silent_kernel = facts_parse("");
    g_autoptr(GPtrArray) proof = proof_new();
    prove_parameters_known(silent_kernel, cmdline, proof);
    g_assert_true(proof_holds(proof, "a complaint", NULL));
}
