#include "target/vm/page_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"

#define ZFS_MAGIC 0x2fc12fc1

static bool count_cached(Fd fd, size_t bytes, int64_t *cached_bytes)
{
    void *mapping = mmap(NULL, bytes, PROT_NONE, MAP_SHARED, fd, 0);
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
