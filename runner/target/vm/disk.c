#include "target/vm/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <inttypes.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/process.h"
#include "base/units.h"

#define TOOL_SECONDS 600
/* A data disk leaves room for bloat, and for WAL however max_wal_size is set. */
#define GROWTH_FACTOR 4
#define SPARE_BYTES (128 * GIB)
/* A cluster has few files. */
#define INODES "262144"
#define ZFS_MAGIC 0x2fc12fc1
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
    /* Unless told that the disk is zeroed, the guest zeroes inode tables during a measurement. */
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
    /* An older mkfs.xfs lacks that file or, like 6.1, cannot read it. Its defaults are safe. */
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

static bool count_cached(Fd fd, size_t bytes, int64_t *cached_bytes)
{
    void *mapping = mmap(NULL, bytes, PROT_READ, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return false;
    const size_t page_bytes = sysconf(_SC_PAGESIZE);
    const size_t pages = (bytes + page_bytes - 1) / page_bytes;
    g_autofree unsigned char *states = g_malloc(pages);
    const bool counted = mincore(mapping, bytes, states) == 0;
    for (size_t page = 0; counted && page < pages; page++)
        *cached_bytes += states[page] & 1 ? (int64_t)page_bytes : 0;
    munmap(mapping, bytes);
    return counted;
}

bool page_cache_evict(const char *path, int64_t *cached_bytes, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    struct statfs filesystem;
    if (fd < 0 || fstat(fd, &file) != 0 || fstatfs(fd, &filesystem) != 0 || fdatasync(fd) != 0 ||
        (errno = posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)) != 0)
        return fail_errno(error, "evict from the cache", path);
    /* ZFS has a cache of its own, which no call empties or shows. */
    if (filesystem.f_type == ZFS_MAGIC) {
        *cached_bytes += file.st_size;
        return true;
    }
    return count_cached(fd, file.st_size, cached_bytes) ||
           fail_errno(error, "see what is cached of", path);
}
