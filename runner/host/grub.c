#include "host/boot_method.h"

#include "base/asset.h"
#include "base/text.h"
#include "kernel/cmdline.h"

#define GRUB_SECONDS 300

/* GRUB adds quotes around a word with a space, and a backslash before a quote or a backslash. */
static char *grub_word(const char *word)
{
    g_autoptr(GString) bare = g_string_new(NULL);
    for (const char *at = word; *at; at++) {
        if (*at == '\\' && at[1] && strchr("\\'\"", at[1]))
            g_string_append_c(bare, *++at);
        else if (*at != '"')
            g_string_append_c(bare, *at);
    }
    /* Its single quotes work as a shell's do. */
    return g_shell_quote(bare->str);
}

char *grub_quote_cmdline(const char *cmdline)
{
    g_autoptr(GPtrArray) words = cmdline_words(cmdline);
    g_autoptr(GPtrArray) quoted = list_new(g_free);
    FOR_EACH (const char, word, words)
        g_ptr_array_add(quoted, grub_word(word));
    return strings_join(quoted, " ");
}

static bool grub_arm(Shell *shell, const BootEntry *entry, GError **error)
{
    g_autofree char *arguments = grub_quote_cmdline(entry->cmdline);
    const RemoteCommand arm = {.argv = SCRIPT("runner/host/grub.sh", "arm", entry->grub_folder,
                                              entry->kernel, entry->initramfs, arguments)};
    return shell_run(shell, "arming the GRUB entry", &arm, GRUB_SECONDS, error);
}

static bool grub_check_disarmed(Shell *shell, const BootEntry *entry, GError **error)
{
    const RemoteCommand ask = {.argv = SCRIPT("runner/host/grub.sh", "list", entry->grub_folder)};
    g_autofree char *variables =
        shell_read(shell, "reading GRUB's environment", &ask, GRUB_SECONDS, error);
    if (!variables)
        return false;
    g_autofree char *next = line_after(variables, "next_entry=");
    return !next || !*next ||
           fail(error, ERROR_NOT_READY,
                "GRUB did not clear its one-shot entry, so a kernel that panics would be booted "
                "forever" HINT "set `boot: kexec` in the host file");
}

const BootMethod grub_method = {"grub", "reboot", grub_arm, grub_check_disarmed};
