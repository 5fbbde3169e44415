#include "config/base_disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"

/* The start of a qcow2 file. Its numbers are big-endian. */
typedef struct {
    char magic[4];
    uint32_t version;
    uint64_t backing_file_offset;
    char unused[56];
    uint64_t incompatible_features; /* present from version 3 on */
} Qcow2Header;

#define QCOW2_MAGIC "QFI\xfb"
#define QCOW2_EXTERNAL_DATA_FILE 4

static bool fail_to_read(const char *path, GError **error)
{
    fail_errno(error, "read", path);
    return error_reclassify(error, ERROR_INPUT);
}

const char *base_disk_format(const char *path, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    Qcow2Header header = {0};
    if (fd < 0 || read(fd, &header, sizeof header) < 0) {
        fail_to_read(path, error);
        return NULL;
    }
    if (memcmp(header.magic, QCOW2_MAGIC, sizeof header.magic) != 0)
        return "raw";

    const bool has_data_file =
        GUINT32_FROM_BE(header.version) >= 3 &&
        (GUINT64_FROM_BE(header.incompatible_features) & QCOW2_EXTERNAL_DATA_FILE);
    if (header.backing_file_offset == 0 && !has_data_file)
        return "qcow2";
    error_set(error, ERROR_INPUT,
              "%s depends on another file, whose changes labrun would not notice" HINT
              "make it one file, with `qemu-img convert -O qcow2 OLD NEW`",
              path);
    return NULL;
}

char *base_disk_sha256(const char *path, GError **error)
{
    struct stat status;
    if (!base_disk_format(path, error) || (stat(path, &status) != 0 && !fail_to_read(path, error)))
        return NULL;

    /* Unlike the mtime, the ctime cannot be set back. */
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, path);
    digest_add_integer(digest, (int64_t)status.st_ino);
    digest_add_integer(digest, status.st_size);
    digest_add_integer(digest, status.st_ctim.tv_sec);
    digest_add_integer(digest, status.st_ctim.tv_nsec);
    g_autofree char *key = digest_key(digest, "base");
    char *sha256 = cache_recall(key);
    if (sha256)
        return sha256;

    progress("reading %s for its checksum", path);
    sha256 = file_sha256(path, error);
    if (sha256)
        cache_remember(key, sha256);
    return sha256;
}
