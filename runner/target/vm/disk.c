#include "target/vm/disk.h"

#include <inttypes.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/process.h"
#include "base/units.h"

#define TOOL_SECONDS 600
/* Room for bloat, and for WAL however max_wal_size is set. */
#define GROWTH_FACTOR 4
#define SPARE_BYTES (128 * GIB)
/* A cluster has few files. */
#define INODES "262144"
/* By default, a new mkfs.xfs turns on features that an older guest kernel will not mount. */
#define XFS_FEATURES "/usr/share/xfsprogs/mkfs/lts_5.10.conf"

static bool run_tool(const Command *command, GError **error)
{
    return process_run(command, TOOL_SECONDS, error) || error_reclassify(error, ERROR_NOT_READY);
}

bool disk_make_overlay(const char *path, const char *base, GError **error)
{
    const Command create = {
        .argv = ARGV("qemu-img", "create", "-q", "-f", "qcow2", "-F", "qcow2", "-b", base, path)};
    return run_tool(&create, error);
}

static bool make_ext4(const char *path, int64_t bytes, const char *scratch, GError **error)
{
    g_autofree char *configuration = path_join(scratch, "mke2fs.conf");
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "MKE2FS_CONFIG", configuration, true);
    g_autofree char *size = g_strdup_printf("%" PRId64 "M", bytes / MIB);
    /* Prezeroed, or the guest would zero the inode tables in the middle of a measurement. */
    const Command mke2fs = {.argv = ARGV("mke2fs", "-q", "-t", "ext4", "-L", "labrun-data", "-m",
                                         "0", "-N", INODES, "-O", "^resize_inode", "-E",
                                         "assume_storage_prezeroed=1", path, size),
                            .environment = (const char *const *)environment};
    return file_write(configuration, asset_text("runner/image/mke2fs.conf"), error) &&
           run_tool(&mke2fs, error);
}

static bool make_xfs(const char *path, int64_t bytes, GError **error)
{
    g_autofree char *size = g_strdup_printf("file,size=%" PRId64 "m", bytes / MIB);
    const char *features = "options=" XFS_FEATURES;
    const Command modest = {.argv = ARGV("mkfs.xfs", "-qf", "-d", size, "-c", features, path)};
    /* Older versions lack that file or, like 6.1, cannot read it. Their defaults are modest. */
    const Command plain = {.argv = ARGV("mkfs.xfs", "-qf", "-d", size, path)};
    return run_tool(&modest, NULL) || run_tool(&plain, error);
}

bool disk_check_tools(const char *filesystem, GError **error)
{
    g_autofree char *program = program_find("mkfs.xfs");
    return program || !streq(filesystem, "xfs") ||
           fail(error, ERROR_NOT_READY,
                "`filesystem: xfs` needs mkfs.xfs, which this machine lacks" HINT
                "install the package xfsprogs");
}

bool disk_make_blank(const char *path, const char *filesystem, int64_t data_bytes,
                     const char *scratch, GError **error)
{
    g_autofree char *raw = path_join(scratch, "blank.raw");
    const Command convert = {
        .argv = ARGV("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, path)};
    const int64_t bytes = GROWTH_FACTOR * data_bytes + SPARE_BYTES;
    const bool made = (streq(filesystem, "xfs") ? make_xfs(raw, bytes, error)
                                                : make_ext4(raw, bytes, scratch, error)) &&
                      run_tool(&convert, error);
    tree_remove(raw, NULL);
    return made;
}
