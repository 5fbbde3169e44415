#include "host/test_boot.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "kernel/cmdline.h"

#define ARM_SECONDS 300
#define SETTLE_SECONDS 1200
#define SYSTEMD_BOOT_SCRIPT "runner/host/systemd-boot.sh"
/* The exit code of SYSTEMD_BOOT_SCRIPT for a kernel that does not fit. */
#define EXIT_NO_ROOM 73
#define LOADER_VARIABLE(name)                                                                      \
    "/sys/firmware/efi/efivars/" name "-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"

static const char one_shot_variable[] = LOADER_VARIABLE("LoaderEntryOneShot");
static const char default_variable[] = LOADER_VARIABLE("LoaderEntryDefault");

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

static bool grub_record(Lease *lease, const HostFacts *facts, GError **error)
{
    return lease_record(lease, CHANGE_GRUB, facts->grub_folder, error);
}

static bool grub_arm(Shell *shell, const BootEntry *entry, GError **error)
{
    g_autofree char *arguments = grub_quote_cmdline(entry->cmdline);
    const RemoteCommand arm = {.argv =
                                   SCRIPT("runner/host/grub.sh", "arm", entry->facts->grub_folder,
                                          entry->kernel, entry->initramfs, arguments)};
    return shell_run(shell, "arming the GRUB entry", &arm, ARM_SECONDS, error);
}

static bool grub_check_disarmed(Shell *shell, const BootEntry *entry, GError **error)
{
    const RemoteCommand ask = {
        .argv = SCRIPT("runner/host/grub.sh", "list", entry->facts->grub_folder)};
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

const BootMethod grub_method = {.name = "GRUB",
                                .verb = "reboot",
                                .record = grub_record,
                                .arm = grub_arm,
                                .check_disarmed = grub_check_disarmed};

/* The default is held at the normal entry for as long as labrun's entry exists. */
static bool systemd_boot_record(Lease *lease, const HostFacts *facts, GError **error)
{
    g_autofree char *copies = path_join(facts->systemd_boot_folder, "labrun-once");
    g_autofree char *entry = path_join(facts->systemd_boot_folder, "loader/entries/labrun.conf");
    return lease_record(lease, CHANGE_EFI_VARIABLE, default_variable, error) &&
           lease_record(lease, CHANGE_NEW_PATH, copies, error) &&
           lease_record(lease, CHANGE_NEW_PATH, entry, error) &&
           lease_record(lease, CHANGE_EFI_VARIABLE, one_shot_variable, error);
}

static bool systemd_boot_run(Shell *shell, const char *action, const BootEntry *entry,
                             GError **error)
{
    const HostFacts *facts = entry->facts;
    const RemoteCommand command = {
        .argv = SCRIPT(SYSTEMD_BOOT_SCRIPT, action, facts->systemd_boot_folder, entry->kernel,
                       entry->initramfs, entry->cmdline, one_shot_variable, default_variable,
                       facts->systemd_boot_entry),
        .exit_errors = EXIT_ERRORS({EXIT_NO_ROOM, ERROR_NOT_READY})};
    if (shell_run(shell, "making an entry for systemd-boot", &command, ARM_SECONDS, error))
        return true;
    if (error_is(*error, ERROR_NOT_READY))
        error_append(error,
                     HINT "remove old kernels from %s, or set `boot: kexec` in the host file",
                     facts->systemd_boot_folder);
    return false;
}

static bool systemd_boot_check_room(Shell *shell, const BootEntry *entry, GError **error)
{
    return systemd_boot_run(shell, "fit", entry, error);
}

static bool systemd_boot_arm(Shell *shell, const BootEntry *entry, GError **error)
{
    return systemd_boot_run(shell, "arm", entry, error);
}

static bool systemd_boot_check_disarmed(Shell *shell, const BootEntry *entry G_GNUC_UNUSED,
                                        GError **error)
{
    const RemoteCommand ask = {.argv = ARGV("sh", "-c", "[ ! -e \"$1\" ] || echo one-shot=armed",
                                            "sh", one_shot_variable)};
    g_autofree char *state =
        shell_read(shell, "reading systemd-boot's variables", &ask, ARM_SECONDS, error);
    return state && (!strstr(state, "one-shot=armed") ||
                     fail(error, ERROR_NOT_READY,
                          "systemd-boot did not clear its one-shot entry, so a kernel that panics "
                          "would be booted forever" HINT "set `boot: kexec` in the host file"));
}

const BootMethod systemd_boot_method = {.name = "systemd-boot",
                                        .verb = "reboot",
                                        .record = systemd_boot_record,
                                        .check_room = systemd_boot_check_room,
                                        .arm = systemd_boot_arm,
                                        .check_disarmed = systemd_boot_check_disarmed};

static bool kexec_record(Lease *lease, const HostFacts *facts G_GNUC_UNUSED, GError **error)
{
    return lease_record(lease, CHANGE_KEXEC, "-", error);
}

static bool kexec_arm(Shell *shell, const BootEntry *entry, GError **error)
{
    const RemoteCommand load = {
        .argv = SCRIPT("runner/host/kexec.sh", entry->kernel, entry->initramfs, entry->cmdline)};
    return shell_run(shell, "loading the kernel for kexec", &load, ARM_SECONDS, error);
}

/* kexec needs no check: the loaded kernel lives in memory, so no later boot can find it. */
const BootMethod kexec_method = {
    .name = "kexec", .verb = "kexec", .record = kexec_record, .arm = kexec_arm};

bool test_boot_check_room(const BootMethod *method, Shell *shell, const BootEntry *entry,
                          GError **error)
{
    return !method->check_room || method->check_room(shell, entry, error);
}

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
        !boot->method->arm(connection->own_shell, &boot->entry, error))
        return false;

    const unsigned power_cycles = connection->power_cycles;
    if (!host_reboot(connection, boot->method->verb, error))
        return false;
    if (!host_is_in_test_boot(connection, boot->token))
        return explain_normal_boot(connection, connection->power_cycles > power_cycles, error);
    return !boot->method->check_disarmed ||
           boot->method->check_disarmed(connection->own_shell, &boot->entry, error);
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
