#include "host/lease.h"

#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/journal.h"
#include "base/message.h"
#include "base/text.h"
#include "base/wait.h"
#include "host/host_login.h"

#define COMMAND_SECONDS 120
/* An undo may wait for an installation to end, and then remove a large data set. */
#define UNDO_SECONDS 3600
#define RESTORE_ATTEMPTS 3
/* The token of a client's lease starts with this, since nobody has verified a client's BMC. */
#define CLIENT_MARK "client-"
#define LEASE_SCRIPT(...) SCRIPT("runner/host/lease.sh", LEASE_FOLDER, __VA_ARGS__)

/* The controller's half of a lease: a file with the token, locked while the campaign lives. */
typedef struct {
    char *path;
    Fd fd;
    char *token; /* NULL unless a campaign of this controller holds the host, or died holding it */
} LeaseToken;

static void lease_token_close(LeaseToken *token_file)
{
    fd_close(&token_file->fd);
    g_free(token_file->path);
    g_free(token_file->token);
    g_free(token_file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeaseToken, lease_token_close)

/* Fails while a campaign that still runs has the file open. */
static LeaseToken *lease_token_open(const HostSettings *host, GError **error)
{
    g_autofree char *folder = host_state_folder();
    if (!folder_make(folder, error))
        return NULL;

    g_autoptr(LeaseToken) token_file = g_new0(LeaseToken, 1);
    token_file->path = host_state_file(host, "");
    token_file->fd = file_open_for_lock(token_file->path, 0600, error);
    if (token_file->fd < 0)
        return NULL;
    if (!file_try_lock(token_file->fd, FILE_LOCK_EXCLUSIVE)) {
        error_set(error, ERROR_NOT_READY,
                  "a campaign that still runs on this machine holds %s" HINT
                  "wait for that campaign, or interrupt it, which restores the host",
                  host->name);
        return NULL;
    }
    file_sync(folder, NULL);
    g_autofree char *token = g_strstrip(file_read_tail(token_file->path));
    token_file->token = *token ? g_steal_pointer(&token) : NULL;
    return g_steal_pointer(&token_file);
}

/* Writes the token to the disk. A NULL token says that the host is free. */
static bool lease_token_set(LeaseToken *token_file, const char *token, GError **error)
{
    g_free(token_file->token);
    token_file->token = g_strdup(token);
    const ssize_t length = token ? (ssize_t)strlen(token) : 0;
    return (pwrite(token_file->fd, token ?: "", length, 0) == length &&
            ftruncate(token_file->fd, length) == 0 && fsync(token_file->fd) == 0) ||
           fail_errno(error, "write", token_file->path);
}

struct Lease {
    HostConnection *connection;
    LeaseToken *token_file;
};

/* The lease as the host records it. All fields are NULL if the host is free. */
typedef struct {
    char *token;
    char *owner;
    char *cmdline; /* the cmdline of the normal boot in which the lease was taken */
} Holder;

static void holder_clear(Holder *holder)
{
    g_free(holder->token);
    g_free(holder->owner);
    g_free(holder->cmdline);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Holder, holder_clear)

static bool read_holder(const HostConnection *connection, Holder *holder, GError **error)
{
    const RemoteCommand show = {.argv = LEASE_SCRIPT("show", "")};
    g_autofree char *text =
        shell_read(connection->own_shell, "reading the host's lock", &show, COMMAND_SECONDS, error);
    if (text)
        *holder = (Holder){line_after(text, "token="), line_after(text, "owner="),
                           line_after(text, "cmdline=")};
    return text != NULL;
}

static char *describe_owner(const char *purpose)
{
    g_autoptr(GDateTime) moment = g_date_time_new_now_utc();
    g_autofree char *since = g_date_time_format(moment, "%F %R UTC");
    return g_strdelimit(g_strdup_printf("%s@%s (process %d, %s) since %s", g_get_user_name(),
                                        g_get_host_name(), getpid(), purpose, since),
                        "\n", ' ');
}

Lease *lease_take(HostConnection *connection, const char *purpose, GError **error)
{
    g_autoptr(LeaseToken) token_file = lease_token_open(connection->host, error);
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *token = g_strconcat(connection->is_client ? CLIENT_MARK : "", uuid, NULL);
    if (!token_file || !lease_token_set(token_file, token, error))
        return NULL;

    Lease *lease = g_new(Lease, 1);
    *lease = (Lease){connection, g_steal_pointer(&token_file)};
    g_autofree char *owner = describe_owner(purpose);
    const RemoteCommand take = {.argv = LEASE_SCRIPT("take", token, owner)};
    if (shell_run(connection->shell, "locking the host", &take, COMMAND_SECONDS, error))
        return lease;
    /* The lock may have been taken just before a signal came. */
    lease_release(lease, NULL);
    return NULL;
}

bool lease_record(Lease *lease, Change change, const char *path, GError **error)
{
    static const char *const kinds[] = {[CHANGE_NEW_PATH] = "path",
                                        [CHANGE_KERNEL_PART] = "kernel-part",
                                        [CHANGE_SERVER] = "server",
                                        [CHANGE_GRUB] = "grub",
                                        [CHANGE_EFI_VARIABLE] = "efi-variable",
                                        [CHANGE_KEXEC] = "kexec"};
    const RemoteCommand record = {
        .argv = LEASE_SCRIPT("record", lease->token_file->token, kinds[change], path)};
    return shell_run(lease->connection->own_shell, "recording a change to the host", &record,
                     COMMAND_SECONDS, error);
}

static bool is_ours(const Lease *lease, const Holder *holder)
{
    return holder->token && streq(holder->token, lease->token_file->token);
}

bool lease_check(Lease *lease, GError **error)
{
    g_auto(Holder) holder = {0};
    if (!read_holder(lease->connection, &holder, error))
        return false;
    if (is_ours(lease, &holder))
        return true;
    lease->connection->may_power_cycle = false;
    return fail(error, ERROR_NOT_READY,
                "this campaign's lock on %s was broken; it is now held by %s",
                lease->connection->host->name, holder.owner ?: "nobody");
}

bool lease_run(Lease *lease, const char *what, const RemoteCommand *command, double seconds,
               GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    for (const char *const *word = LEASE_SCRIPT("run", lease->token_file->token); *word; word++)
        strings_add_all(argv, *word, NULL);
    for (const char *const *word = command->argv; *word; word++)
        strings_add_all(argv, *word, NULL);
    RemoteCommand locked = *command;
    locked.argv = argv_of(argv);
    return shell_run(lease->connection->own_shell, what, &locked, seconds, error);
}

static bool return_to_normal_boot(HostConnection *connection, const Holder *holder, GError **error)
{
    const char *name = connection->host->name;
    if (host_is_in_test_boot(connection, NULL)) {
        progress("restoring %s: rebooting it into its normal boot", name);
        if (!host_reboot(connection, "reboot", error))
            return false;
    }
    if (host_is_in_test_boot(connection, NULL))
        return fail(error, ERROR_FAILED, "%s came back in a test boot", name);
    if (!streq(connection->cmdline, holder->cmdline))
        say_warning(
            "the normal boot of %s has changed since the campaign began\n  then: %s\n  now:  %s",
            name, holder->cmdline, connection->cmdline);
    return true;
}

/* Undoes the changes from the last one back to the path `earliest`, or all if that is empty. */
static bool undo_changes(Lease *lease, const char *earliest, GError **error)
{
    const RemoteCommand undo = {.argv = SCRIPT("runner/host/undo.sh", LEASE_FOLDER,
                                               asset_text(UNDO_CLUSTER_SCRIPT), earliest)};
    return lease_run(lease, "undoing the changes", &undo, UNDO_SECONDS, error);
}

/* An image still uses its builds and data, so only the changes to the boot are undone in it. */
static bool undo_and_reboot(Lease *lease, const Holder *holder, GError **error)
{
    if (!host_runs_image(lease->connection))
        return undo_changes(lease, "", error) &&
               return_to_normal_boot(lease->connection, holder, error);
    return undo_changes(lease, KERNELS_FOLDER, error) &&
           return_to_normal_boot(lease->connection, holder, error) &&
           undo_changes(lease, "", error);
}

static bool undo_and_unlock(Lease *lease, GError **error)
{
    HostConnection *connection = lease->connection;
    progress("restoring %s: undoing the changes", connection->host->name);
    g_auto(Holder) holder = {0};
    if (!host_reach(connection, error) || !read_holder(connection, &holder, error))
        return false;
    if (!is_ours(lease, &holder))
        return true;

    const bool was_client = g_str_has_prefix(holder.token, CLIENT_MARK);
    const RemoteCommand release = {.argv = LEASE_SCRIPT("release", holder.token)};
    if (!(was_client ? undo_changes(lease, "", error) : undo_and_reboot(lease, &holder, error)) ||
        !shell_run(connection->shell, "unlocking the host", &release, COMMAND_SECONDS, error))
        return false;
    say("%s is restored%s", connection->host->name, was_client ? "" : ", and runs its normal boot");
    return true;
}

bool lease_release(Lease *lease, GError **error)
{
    const char *name = lease->connection->host->name;
    if (interrupt_signal())
        say("restoring %s; interrupt again to leave that to `labrun host restore %s`", name, name);
    interrupt_acknowledge();

    /* Each step can be repeated, so a connection that drops costs only an attempt. */
    g_autoptr(GError) failure = NULL;
    for (int attempt = 1; !undo_and_unlock(lease, &failure); attempt++) {
        if (attempt == RESTORE_ATTEMPTS || !error_is(failure, ERROR_FAILED))
            break;
        g_clear_error(&failure);
    }
    if (!failure) {
        lease_token_set(lease->token_file, NULL, NULL);
        campaign_key_remove(lease->connection->host);
    }
    lease_token_close(lease->token_file);
    g_free(lease);
    return !failure || fail(error, ERROR_NOT_READY,
                            "%s has NOT been restored: %s" HINT
                            "once the host answers, run `labrun host restore %s`",
                            name, failure->message, name);
}

bool lease_restore(HostConnection *connection, bool force, bool *was_held, GError **error)
{
    g_autoptr(LeaseToken) token_file = lease_token_open(connection->host, error);
    if (!token_file)
        return false;

    /* Another campaign may have had this client as its server, and only that one may reboot it. */
    *was_held = false;
    if (connection->is_client && !g_str_has_prefix(token_file->token ?: "", CLIENT_MARK))
        return true;

    /* The campaign that left the token had verified the BMC, and may have hung the host. */
    connection->may_power_cycle = token_file->token &&
                                  !g_str_has_prefix(token_file->token, CLIENT_MARK) &&
                                  connection->host->power.kind != POWER_NONE;
    progress("reaching %s", connection->host->name);
    g_auto(Holder) holder = {0};
    if (!(token_file->token ? host_reach(connection, error) : host_connect(connection, error)) ||
        !read_holder(connection, &holder, error))
        return false;
    *was_held = holder.token != NULL;
    if (!holder.token) {
        campaign_key_remove(connection->host);
        return lease_token_set(token_file, NULL, error);
    }

    if (!streq(holder.token, token_file->token)) {
        connection->may_power_cycle = false;
        if (!force)
            return fail(error, ERROR_NOT_READY,
                        "%s is held by %s, which may still be running" HINT
                        "restore the host from that controller; if that campaign is surely dead, "
                        "add --force",
                        connection->host->name, holder.owner);
        /* The token is not saved, or a later restore would take the BMC as verified. */
        g_free(token_file->token);
        token_file->token = g_strdup(holder.token);
    }
    Lease *lease = g_new(Lease, 1);
    *lease = (Lease){connection, g_steal_pointer(&token_file)};
    return lease_release(lease, error);
}
