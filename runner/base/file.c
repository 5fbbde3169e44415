#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"

#define LARGEST_TEXT_FILE (16 * MIB)
#define WRITER_SECONDS 2 /* the time that a named pipe has to get a writer */
#define POLL_MILLISECONDS 100
#define TAIL_BYTES (64 * KIB)
#define CHUNK_BYTES (64 * KIB)

void fd_close(Fd *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Reads to the end, or to just past `limit`. On failure, returns NULL and sets errno. */
static GString *read_up_to(int fd, size_t limit)
{
    g_autoptr(GString) contents = g_string_new(NULL);
    char chunk[CHUNK_BYTES];
    ssize_t length = 0;
    while (contents->len <= limit && (length = read(fd, chunk, sizeof chunk)) > 0)
        g_string_append_len(contents, chunk, length);
    return length < 0 ? NULL : g_steal_pointer(&contents);
}

static bool fail_to_read(const char *path, GError **error)
{
    if (errno == EISDIR)
        return fail(error, ERROR_INPUT, "%s is a folder" HINT "name a file in it", path);
    fail_errno(error, "read", path);
    return error_reclassify(error, ERROR_INPUT);
}

/* A pipe may be as slow as the benchmark that fills it, so this wait ends only with a signal. */
static bool read_to_end(int fd, const char *path, GString *contents, GError **error)
{
    const double writer_deadline = now() + WRITER_SECONDS;
    char chunk[CHUNK_BYTES];
    while (contents->len <= LARGEST_TEXT_FILE) {
        const bool ready =
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, POLL_MILLISECONDS) > 0;
        if (!ready && !interrupt_check(error))
            return false;
        if (!ready && streq(path, "-"))
            continue;

        const ssize_t length = read(fd, chunk, sizeof chunk);
        if (length > 0)
            g_string_append_len(contents, chunk, length);
        else if (length < 0 && errno != EAGAIN)
            return fail_to_read(path, error);
        else if (length == 0 && (ready || contents->len > 0))
            return true;
        else if (length == 0 && now() > writer_deadline)
            return fail(error, ERROR_INPUT,
                        "%s is a pipe that nothing writes to" HINT "start its writer first", path);
    }
    return fail(error, ERROR_INPUT,
                "%s is larger than the limit of %s" HINT "is it the right file?", path,
                format_size(LARGEST_TEXT_FILE).text);
}

/* Converts text to UTF-8. Only a byte order mark makes it UTF-16, and no encoding is guessed. */
static char *decode(const GString *raw, const char *path, GError **error)
{
    const bool is_utf16 =
        g_str_has_prefix(raw->str, "\xff\xfe") || g_str_has_prefix(raw->str, "\xfe\xff");
    size_t sound = 0, length = 0;
    g_autofree char *text = g_convert(raw->str, (gssize)raw->len, "UTF-8",
                                      is_utf16 ? "UTF-16" : "UTF-8", &sound, &length, NULL);
    if (text && sound == raw->len && g_utf8_validate_len(text, length, NULL))
        return g_steal_pointer(&text);

    int line = 1;
    for (size_t i = 0; i < sound && raw->str[i]; i++)
        line += raw->str[i] == '\n';
    if (memchr(raw->str, '\0', raw->len))
        error_set(error, ERROR_INPUT, "%s is not a text file" HINT "save it as UTF-8", path);
    else
        error_set(error, ERROR_INPUT, "%s:%d: this is not UTF-8" HINT "save the file as UTF-8",
                  path, line);
    return NULL;
}

char *file_read_text(const char *path, GError **error)
{
    g_auto(Fd) fd =
        streq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    g_autoptr(GString) raw = g_string_new(NULL);
    if (fd < 0 ? !fail_to_read(path, error) : !read_to_end(fd, path, raw, error))
        return NULL;
    char *text = decode(raw, path, error);
    if (!text)
        return NULL;

    char *end = text;
    for (const char *at = text + (g_str_has_prefix(text, "\ufeff") ? 3 : 0); *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            *end++ = *at == '\r' ? '\n' : *at;
    *end = '\0';
    return text;
}

char *file_read_tail(const char *path)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        lseek(fd, -TAIL_BYTES, SEEK_END); /* The seek fails harmlessly on a shorter file. */
    GString *tail = fd < 0 ? NULL : read_up_to(fd, TAIL_BYTES);
    if (!tail)
        return g_strdup("");
    for (size_t i = 0; i < tail->len; i++)
        if (!tail->str[i])
            tail->str[i] = ' ';
    return g_string_free(tail, false);
}

/* GLib's own messages name the file and the cause. */
static bool fail_not_ready(GError **error)
{
    return error_reclassify(error, ERROR_NOT_READY);
}

bool file_write_bytes(const char *path, GBytes *bytes, int mode, GError **error)
{
    size_t length;
    const char *data = g_bytes_get_data(bytes, &length);
    const GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    return g_file_set_contents_full(path, data ? data : "", (gssize)length, flags, mode, error) ||
           fail_not_ready(error);
}

bool file_write(const char *path, const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return file_write_bytes(path, bytes, 0666, error);
}

/* Returns the group that a new file in `folder` would get. The folder need not exist yet. */
static gid_t group_of_new_files(const char *folder)
{
    struct stat status;
    if (stat(folder, &status) == 0)
        return status.st_mode & S_ISGID ? status.st_gid : getegid();
    g_autofree char *parent = g_path_get_dirname(folder);
    return streq(parent, folder) ? getegid() : group_of_new_files(parent);
}

/* Returns the permissions that a file in `folder` must lack to be as private as `original`. */
static mode_t permissions_to_withhold(const struct stat *original, const char *folder)
{
    if (original->st_mode & S_IROTH)
        return 0;
    const bool group_may_read =
        (original->st_mode & S_IRGRP) && original->st_gid == group_of_new_files(folder);
    return group_may_read ? S_IRWXO : S_IRWXG | S_IRWXO;
}

static mode_t mode_of_copy(const struct stat *original, const char *copy)
{
    g_autofree char *folder = g_path_get_dirname(copy);
    return original->st_mode & ACCESSPERMS & ~permissions_to_withhold(original, folder);
}

void umask_keep_private(const char *original, const char *folder)
{
    struct stat status;
    if (stat(original, &status) == 0 && S_ISREG(status.st_mode))
        umask(umask(ACCESSPERMS) | permissions_to_withhold(&status, folder));
}

bool file_write_like(const char *path, GBytes *bytes, const char *original, GError **error)
{
    struct stat status;
    const bool is_file = stat(original, &status) == 0 && S_ISREG(status.st_mode);
    const mode_t mode = is_file ? mode_of_copy(&status, path) | S_IWUSR : DEFFILEMODE;
    return file_write_bytes(path, bytes, (int)mode, error);
}

bool file_copy(const char *from, const char *to, GError **error)
{
    g_auto(Fd) source = open(from, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0)
        return fail_errno(error, "read", from);

    /* A file that is overwritten would keep its own mode. */
    unlink(to);
    g_auto(Fd) copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_of_copy(&status, to));
    ssize_t length = copy < 0 ? -1 : 1;
    while (length > 0)
        length = sendfile(copy, source, NULL, GIB);
    return length == 0 || fail_errno(error, "write the copy", to);
}

bool file_sync(const char *path, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    return (fd >= 0 && fsync(fd) == 0) || fail_errno(error, "sync", path);
}

/* Reads the next chunk and returns its length: 0 at the end, and -1 on failure or a signal. */
static ssize_t read_chunk(Fd fd, const char *path, guchar chunk[CHUNK_BYTES], GError **error)
{
    const ssize_t length = fd < 0 ? -1 : read(fd, chunk, CHUNK_BYTES);
    if (length < 0)
        fail_errno(error, "read", path);
    return length > 0 && !interrupt_check(error) ? -1 : length;
}

char *file_sha256(const char *path, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    guchar chunk[CHUNK_BYTES];
    ssize_t length;
    while ((length = read_chunk(fd, path, chunk, error)) > 0)
        g_checksum_update(checksum, chunk, length);
    return length < 0 ? NULL : g_strdup(g_checksum_get_string(checksum));
}

char *file_xxhash(const char *path, const char *prefix, GError **error)
{
    XXH3_state_t *state = XXH3_createState();
    XXH3_64bits_reset(state);
    XXH3_64bits_update(state, prefix, strlen(prefix));
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    guchar chunk[CHUNK_BYTES];
    ssize_t length;
    while ((length = read_chunk(fd, path, chunk, error)) > 0)
        XXH3_64bits_update(state, chunk, (size_t)length);
    const guint64 hash = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    return length < 0 ? NULL : g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool folder_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(error, "create the folder", path);
}

GPtrArray *folder_list(const char *path)
{
    GPtrArray *names = list_new(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    strings_sort(names);
    return names;
}

bool tree_copy(const char *from, const char *to, GError **error)
{
    struct stat status;
    if (stat(from, &status) != 0 || !S_ISDIR(status.st_mode))
        return file_copy(from, to, error);
    g_autofree char *parent = g_path_get_dirname(to);
    if (!folder_make(parent, error))
        return false;
    if (mkdir(to, mode_of_copy(&status, to) | S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno(error, "create the folder", to);

    g_autoptr(GPtrArray) names = folder_list(from);
    FOR_EACH (const char, name, names) {
        g_autofree char *source = path_join(from, name);
        g_autofree char *destination = path_join(to, name);
        if (!tree_copy(source, destination, error))
            return false;
    }
    return true;
}

bool tree_remove(const char *path, GError **error)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    if (errno != EISDIR)
        return fail_errno(error, "remove", path);

    g_autoptr(GPtrArray) names = folder_list(path);
    FOR_EACH (const char, name, names) {
        g_autofree char *child = path_join(path, name);
        if (!tree_remove(child, error))
            return false;
    }
    return rmdir(path) == 0 || fail_errno(error, "remove", path);
}

int64_t tree_bytes(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;

    int64_t bytes = status.st_blocks * 512;
    if (S_ISDIR(status.st_mode)) {
        g_autoptr(GPtrArray) names = folder_list(path);
        FOR_EACH (const char, name, names) {
            g_autofree char *child = path_join(path, name);
            bytes += tree_bytes(child);
        }
    }
    return bytes;
}

int64_t free_bytes(const char *path)
{
    struct statvfs status;
    if (statvfs(path, &status) == 0)
        return (int64_t)(status.f_bavail * status.f_frsize);
    g_autofree char *parent = g_path_get_dirname(path);
    return streq(parent, path) ? 0 : free_bytes(parent);
}

Fd file_open_for_lock(const char *path, int permissions, GError **error)
{
    const Fd fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, permissions);
    if (fd < 0)
        fail_errno(error, "create", path);
    return fd;
}

bool file_try_lock(Fd fd, FileLockMode mode)
{
    return flock(fd, (mode == FILE_LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
}

bool file_lock(Fd fd, const char *what, double seconds, GError **error)
{
    for (Wait wait = wait_for(seconds); !file_try_lock(fd, FILE_LOCK_EXCLUSIVE);)
        if (!wait_more(&wait, what, error))
            return false;
    return true;
}

void file_unlock(Fd fd)
{
    flock(fd, LOCK_UN);
}
