#include "host/test_boot.h"

#include "base/asset.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "kernel/cmdline.h"

#define ARM_SECONDS 300
#define SETTLE_SECONDS 1200

/*
 * Strips a word's own quoting first, because GRUB adds it again: quotes around a word with a space,
 * and a backslash before a quote or a backslash.
 */
static char *grub_word(const char *word)
{
    g_autoptr(GString) bare = g_string_new(NULL);
    for (const char *at = word; *at; at++) {
        if (*at == '\\' && at[1] && strchr("\\'\"", at[1]))
            g_string_append_c(bare, *++at);
        else if (*at != '"')
            g_string_append_c(bare, *at);
    }
    /* GRUB's single quotes work as a shell's do. */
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
    return shell_run(shell, "arming the GRUB entry", &arm, ARM_SECONDS, error);
}

static bool grub_check_disarmed(Shell *shell, const BootEntry *entry, GError **error)
{
    const RemoteCommand ask = {.argv = SCRIPT("runner/host/grub.sh", "list", entry->grub_folder)};
    g_autofree char *variables =
        shell_read(shell, "reading GRUB's environment", &ask, ARM_SECONDS, error);
    if (!variables)
        return false;
    g_autofree char *next = line_after(variables, "next_entry=");
    return !next || !*next ||
           fail(error, ERROR_NOT_READY,
                "GRUB did not clear its one-shot entry, so a kernel that panics would be booted "
                "forever" HINT "set `boot: kexec` in the host file");
}

const BootMethod grub_method = {"grub", "reboot", grub_arm, grub_check_disarmed};

static bool kexec_arm(Shell *shell, const BootEntry *entry, GError **error)
{
    const RemoteCommand load = {
        .argv = SCRIPT("runner/host/kexec.sh", entry->kernel, entry->initramfs, entry->cmdline)};
    return shell_run(shell, "loading the kernel for kexec", &load, ARM_SECONDS, error);
}

/* kexec needs no check: the loaded kernel lives in memory, so no later boot can find it. */
const BootMethod kexec_method = {"kexec", "kexec", kexec_arm, NULL};

static bool explain_normal_boot(const HostConnection *connection, bool was_cycled, GError **error)
{
    const HostSettings *host = connection->host;
    if (was_cycled)
        return fail(error, ERROR_FAILED, "the test boot hung: %s was power-cycled after %s",
                    host->name, format_duration(host->boot_seconds).text);
    return fail(error, ERROR_FAILED,
                "%s came back in its normal boot: the test boot panicked, or never started",
                host->name);
}

bool test_boot(HostConnection *connection, Lease *lease, const TestBoot *boot, GError **error)
{
    if (!host_reach(connection, error) || !lease_check(lease, error) ||
        !boot->method->arm(connection->shell, &boot->entry, error))
        return false;

    const unsigned power_cycles = connection->power_cycles;
    if (!host_reboot(connection, boot->method->verb, error))
        return false;
    if (!host_is_in_test_boot(connection, boot->token))
        return explain_normal_boot(connection, connection->power_cycles > power_cycles, error);
    return !boot->method->check_disarmed ||
           boot->method->check_disarmed(connection->shell, &boot->entry, error);
}

bool test_boot_settle(const HostConnection *connection, GError **error)
{
    static const char *const turbo[] = {[TURBO_AS_FOUND] = "", [TURBO_ON] = "1", [TURBO_OFF] = "0"};
    const HostSettings *host = connection->host;
    const RemoteCommand settle = {.argv = SCRIPT("runner/host/settle.sh", "/sys/devices/system/cpu",
                                                 host->governor ?: "", turbo[host->turbo])};
    g_autofree char *report = shell_read(connection->shell, "waiting for the host to become quiet",
                                         &settle, SETTLE_SECONDS, error);
    if (!report)
        return false;

    g_autofree char *other = line_after(report, "other_postgres=");
    if (other && *other && !host->allow_other_postgres)
        return fail(error, ERROR_NOT_READY,
                    "%s starts someone's PostgreSQL when it boots" HINT
                    "disable that server, or set `allow_other_postgres: true` in the host file",
                    host->name);
    g_autofree char *busy = line_after(report, "busy=");
    if (busy)
        say_warning("%s has not settled: %s%% of a CPU is still at work", host->name, busy);
    return true;
}
