/* Files and folders on the controller. */
#pragma once

#include "base/lab.h"

#define path_join(...) g_build_filename(__VA_ARGS__, NULL)

/*
 * Reads a file that a person wrote ("-" is standard input) as UTF-8 with Unix line ends,
 * whether it has CRLF, a byte order mark or UTF-16. Failures are ERROR_INPUT.
 */
char *file_read_text(const char *path, GError **error);

/* The end of a log; empty if it cannot be read. */
char *file_read_tail(const char *path);

/* Writes the whole file or none of it, and syncs it. */
bool file_write(const char *path, const char *text, GError **error);
bool file_write_bytes(const char *path, GBytes *bytes, int mode, GError **error);
/* The same for an altered copy of `original`, which nobody else may read than can read that. */
bool file_write_like(const char *path, GBytes *bytes, const char *original, GError **error);
/* Nobody else may read the copy than can read the original. */
bool file_copy(const char *from, const char *to, GError **error);
/* From now on, what this process and its children make in `folder` is as private as `original`. */
void umask_keep_private(const char *original, const char *folder);
/* Syncs a file or a folder. */
bool file_sync(const char *path, GError **error);
char *file_sha256(const char *path, GError **error);
/* Of `prefix` and then the file. It is as fast as the disk, and good only against accidents. */
char *file_xxhash(const char *path, const char *prefix, GError **error);
bool file_exists(const char *path);
/* Whether two paths lead to one file, by whatever links. */
bool file_is_same(const char *a, const char *b);

bool folder_make(const char *path, GError **error);
/* The names in a folder, sorted; none if it cannot be read. */
GPtrArray *folder_list(const char *path);
/* Copies a file, or what a folder holds into another. */
bool tree_copy(const char *from, const char *to, GError **error);
/* Removes a file, or a folder with all in it, following no link. A missing one is no error. */
bool tree_remove(const char *path, GError **error);
/* The disk space that a file or folder takes. */
int64_t tree_bytes(const char *path);
/* The space left on the filesystem that holds, or would hold, `path`. */
int64_t free_bytes(const char *path);

/* A file descriptor that closes itself: `g_auto(Fd) fd = open(...)`. */
typedef int Fd;
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)
