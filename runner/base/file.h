/* Files, folders and file locks on the controller. */
#pragma once

#include "base/lab.h"

#define path_join(...) g_build_filename(__VA_ARGS__, NULL)

/*
 * Reads a file that a person wrote, or standard input for "-". Returns UTF-8 with Unix line ends,
 * even if the file has CRLF, a byte order mark or UTF-16. Fails with ERROR_INPUT.
 */
char *file_read_text(const char *path, GError **error);

/* Returns the end of a log, or an empty string if the log cannot be read. */
char *file_read_tail(const char *path);

/* These two functions write the whole file or none of it, and sync it. */
bool file_write(const char *path, const char *text, GError **error);
bool file_write_bytes(const char *path, GBytes *bytes, int mode, GError **error);
/* Writes an altered copy of `original`, readable only by those who can read the original. */
bool file_write_like(const char *path, GBytes *bytes, const char *original, GError **error);
/* Copies a file. The copy is readable only by those who can read the original. */
bool file_copy(const char *from, const char *to, GError **error);
/* Tightens the umask, so that files made in `folder` are as private as `original`. */
void umask_keep_private(const char *original, const char *folder);
/* Syncs a file or a folder. */
bool file_sync(const char *path, GError **error);
char *file_sha256(const char *path, GError **error);
/* Hashes `prefix` and then the file. The hash is fast, but detects only accidental damage. */
char *file_xxhash(const char *path, const char *prefix, GError **error);
bool file_exists(const char *path);
/* Tells whether two paths lead to the same file, through whatever links. */
bool file_is_same(const char *a, const char *b);

bool folder_make(const char *path, GError **error);
/* Returns the sorted names in a folder, or an empty list if the folder cannot be read. */
GPtrArray *folder_list(const char *path);
/* Copies a file, or the contents of one folder into another. */
bool tree_copy(const char *from, const char *to, GError **error);
/* Removes a file or a whole folder, following no link. A missing path is not an error. */
bool tree_remove(const char *path, GError **error);
/* Returns the disk space that a file or a folder takes. */
int64_t tree_bytes(const char *path);
/* Returns the free space on the filesystem of `path`, which need not exist yet. */
int64_t free_bytes(const char *path);

/* A file descriptor that is closed at the end of its scope: `g_auto(Fd) fd = open(...)`. */
typedef int Fd;
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)

/*
 * File locks are advisory locks on an open file or folder. A lock ends when its descriptor is
 * closed, so a process that dies leaves none behind.
 */
typedef enum {
    FILE_LOCK_SHARED,
    FILE_LOCK_EXCLUSIVE,
} FileLockMode;

/* Opens a file to lock, and creates it with `permissions` if need be. Returns -1 on failure. */
Fd file_open_for_lock(const char *path, int permissions, GError **error);
/*
 * Takes a lock, or changes its mode, without waiting. On failure, errno is EWOULDBLOCK if another
 * process has the lock.
 */
bool file_try_lock(Fd fd, FileLockMode mode);
/* Waits up to `seconds` for an exclusive lock. `what` names the wait, as for wait_more(). */
bool file_lock(Fd fd, const char *what, double seconds, GError **error);
void file_unlock(Fd fd);
