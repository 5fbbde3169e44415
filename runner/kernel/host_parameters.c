#include "kernel/host_parameters.h"

#include "base/text.h"
#include "kernel/cmdline_effect.h"

/* After a panic, the host must reboot into its normal entry. The pause lets a console catch up. */
#define REBOOT_ON_PANIC "panic=5"
#define BYTES_FOR_BOOT_IMAGE 128

/*
 * These parameters of the host's are never kept. The boot loader writes BOOT_IMAGE and initrd anew,
 * and labrun sets panic. For huge page pools the first value wins, so the host's value would
 * override the variant's.
 */
static const char *const never_kept[] = {
    "BOOT_IMAGE",
    "initrd",
    "hugepages",
    "hugepagesz",
    "default_hugepagesz",
    "panic",
    "sysctl.vm.nr_hugepages",
    NULL,
};

static bool is_kept(const char *name, const GPtrArray *controlled)
{
    return !g_strv_contains(never_kept, name) && !strings_contain(controlled, name);
}

char *boot_kept_parameters(const char *own, const GPtrArray *controlled)
{
    g_autoptr(GPtrArray) kept = list_new(g_free);
    g_autoptr(GPtrArray) words = cmdline_words(own);
    FOR_EACH (const char, word, words) {
        if (streq(word, "--"))
            break;
        g_autofree char *name = cmdline_word_name(word);
        /* These only say where the root is, what starts, and what the screen shows. */
        if (is_kept(name, controlled) &&
            !g_regex_match_simple("^(r[ow]|root\\w*|resume\\w*|ip|console|quiet|rhgb|splash|"
                                  "(rd|systemd)\\..*)\\z",
                                  name, G_REGEX_RAW, 0))
            strings_add_all(kept, word, NULL);
    }
    return strings_join(kept, " ");
}

char *boot_cmdline(const BootParameters *parameters, GError **error)
{
    g_autoptr(GPtrArray) kept = list_new(g_free);
    g_autoptr(GPtrArray) for_init = list_new(g_free);
    g_autoptr(GPtrArray) own = cmdline_words(parameters->own);
    FOR_EACH (const char, word, own) {
        g_autofree char *name = cmdline_word_name(word);
        if (for_init->len > 0 || streq(word, "--"))
            strings_add_all(for_init, word, NULL);
        else if (is_kept(name, parameters->controlled))
            strings_add_all(kept, word, NULL);
    }
    strings_add_all(kept, REBOOT_ON_PANIC, NULL);

    g_autofree char *before = strings_join(kept, " ");
    g_autofree char *token = g_strconcat(TOKEN_PARAMETER, parameters->token, NULL);
    g_autofree char *composed = cmdline_compose(before, parameters->variant, token);
    g_autoptr(GPtrArray) words = cmdline_words(composed);
    const bool has_separator = strings_contain(words, "--");
    for (unsigned i = has_separator; i < for_init->len; i++)
        strings_add_all(words, for_init->pdata[i], NULL);

    g_autofree char *cmdline = strings_join(words, " ");
    const int excess = (int)strlen(cmdline) - (LONGEST_CMDLINE - BYTES_FOR_BOOT_IMAGE);
    if (excess <= 0)
        return g_steal_pointer(&cmdline);
    error_set(error, ERROR_INPUT,
              "with the host's own parameters, the cmdline is too long for the kernel" HINT
              "shorten it by %d bytes",
              excess);
    return NULL;
}
