#include "target/vm/pgbench_disk.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "target/vm/disk.h"

#define COPY_SECONDS 300

CacheEntry *pgbench_disk_open(const System *system, GError **error)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, system->id);
    digest_add(digest, system->paths.bindir);
    digest_add(digest, asset_text(COPY_PGBENCH_SCRIPT));
    digest_add(digest, asset_text(START_PGBENCH_SCRIPT));
    g_autofree char *key = digest_key(digest, "pgbench");
    return cache_open(CACHE_BUILDS, key, false, error);
}

static bool check_has_pgbench(Shell *shell, const char *pgbench, GError **error)
{
    const RemoteCommand test = {.argv = ARGV("test", "-x", pgbench)};
    g_autoptr(Process) process = shell_start(shell, &test, error);
    g_auto(Output) output = {0};
    return process &&
           shell_finish(shell, process, "looking for pgbench", COPY_SECONDS, &output, error) &&
           (output.exit_code == 0 ||
            fail(error, ERROR_INPUT,
                 "the target has no %s" HINT
                 "the baseline's `bindir` must hold the pgbench for all variants",
                 pgbench));
}

bool pgbench_disk_fill(CacheEntry *entry, const System *system, Guest *guest, const char *scratch,
                       GError **error)
{
    Shell *shell = guest_shell(guest);
    g_autofree char *disk = cache_file(entry, DISK_FILE);
    g_autofree char *pgbench = path_join(system->paths.bindir, "pgbench");
    g_autoptr(GBytes) starter = asset_bytes(START_PGBENCH_SCRIPT);
    const RemoteCommand copy = {.argv = SCRIPT(COPY_PGBENCH_SCRIPT, pgbench, GUEST_DATA_MOUNT),
                                .input = starter};
    return check_has_pgbench(shell, pgbench, error) &&
           disk_make_blank(disk, "ext4", 0, scratch, error) &&
           guest_mount_disk(guest, disk, "ext4", error) &&
           shell_run(shell, "copying the baseline's pgbench", &copy, COPY_SECONDS, error) &&
           guest_release_disk(guest, error) && cache_publish(entry, error);
}

bool pgbench_disk_mount(const CacheEntry *entry, Guest *guest, GError **error)
{
    g_autofree char *disk = cache_file(entry, DISK_FILE);
    return guest_mount_software(guest, disk, PGBENCH_COPY_FOLDER, error);
}
