#include "target/vm/pgbench_disk.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "target/vm/disk.h"

#define DISK_FILE "disk.qcow2"
#define CARRY_SCRIPT "images/postgres/carry-pgbench.sh"
#define START_SCRIPT "images/postgres/pgbench.sh"
#define CARRY_SECONDS 300

CacheEntry *pgbench_disk_open(const System *system, GError **error)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, system->id);
    digest_add(digest, system->paths.bindir);
    digest_add(digest, asset_text(CARRY_SCRIPT));
    digest_add(digest, asset_text(START_SCRIPT));
    g_autofree char *key = digest_key(digest, "pgbench");
    return cache_open(CACHE_BUILDS, key, false, error);
}

bool pgbench_disk_fill(CacheEntry *entry, const System *system, Guest *guest, const char *scratch,
                       GError **error)
{
    g_autofree char *disk = cache_file(entry, DISK_FILE);
    if (!disk_make_blank(disk, "ext4", 0, scratch, error) ||
        !guest_mount_disk(guest, disk, "ext4", error))
        return false;

    g_autofree char *pgbench = path_join(system->paths.bindir, "pgbench");
    g_autoptr(GBytes) starter = asset_bytes(START_SCRIPT);
    const RemoteCommand carry = {.argv = SCRIPT(CARRY_SCRIPT, pgbench, GUEST_DATA_MOUNT),
                                 .input = starter};
    if (shell_run(guest_shell(guest), "taking the baseline's pgbench", &carry, CARRY_SECONDS,
                  error))
        return guest_release_disk(guest, error) && cache_publish(entry, error);
    if (!strstr((*error)->message, "the target has no"))
        return false;
    error_append(error, HINT "the baseline's `bindir` must hold the pgbench for all variants");
    return error_reclassify(error, ERROR_INPUT);
}

bool pgbench_disk_mount(const CacheEntry *entry, Guest *guest, GError **error)
{
    g_autofree char *disk = cache_file(entry, DISK_FILE);
    return guest_mount_software(guest, disk, PGBENCH_MOUNT, error);
}
