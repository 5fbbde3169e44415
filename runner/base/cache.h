/*
 * The cache: folders under XDG_CACHE_HOME, each named by a hash of the inputs that made it.
 *
 * An entry is filled under another name and published by one rename, so it is whole or absent. The
 * process that fills an entry locks it exclusively. Processes that use the entry share the lock, so
 * that `labrun clean` does not remove it.
 */
#pragma once

#include "base/lab.h"

typedef enum {
    CACHE_IMAGES,
    CACHE_DATA,
    CACHE_BUILDS,
    CACHE_PACKAGES, /* downloaded packages, as plain files rather than entries */
    CACHE_FACTS,    /* the answers of cache_remember(), also as plain files */
    CACHE_SCRATCH,  /* a folder for each running labrun */
} CacheKind;

char *cache_folder(void);
/*
 * Returns LABRUN_NODE_DIR, or NULL if it is not set. That folder is on this machine's own disk, for
 * clusters whose home folders are shared. It takes the parts of the cache that a measurement
 * touches or that are true of one machine only.
 */
char *cache_node_folder(void);
char *cache_kind_folder(CacheKind kind);

typedef struct CacheEntry CacheEntry;

/* Tells whether an entry exists and its files have their recorded sizes and times. */
bool cache_has(CacheKind kind, const char *key);

/*
 * Returns the published entry after reading its files to check for damage. If there is no sound
 * entry, returns an empty one for the caller to fill and publish. Waits while another labrun fills
 * the entry. With `renew`, always returns an empty entry, and the old one stays until it is
 * replaced.
 */
CacheEntry *cache_open(CacheKind kind, const char *key, bool renew, GError **error);
/* Works like cache_open(), but checks only sizes and times, for callers that use no file. */
CacheEntry *cache_open_unread(CacheKind kind, const char *key, bool renew, GError **error);
bool cache_is_published(const CacheEntry *entry);
/* Returns the path of a file in the entry. The path changes when the entry is published. */
char *cache_file(const CacheEntry *entry, const char *name);
/* Returns the SHA-256 of a finished file, and records it so that publishing need not reread it. */
const char *cache_seal(CacheEntry *entry, const char *name, GError **error);
bool cache_publish(CacheEntry *entry, GError **error);
/* Returns the SHA-256 that was recorded for a file when its entry was published. */
const char *cache_sha256(const CacheEntry *entry, const char *name);
/* Unlocks the entry, and discards it if it was not published. */
void cache_close(CacheEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CacheEntry, cache_close)

/*
 * Removes half-built entries, and entries that nobody has opened for `idle_seconds`. Skips entries
 * that are open. Returns the number of bytes freed.
 */
int64_t cache_prune(CacheKind kind, double idle_seconds);

/*
 * These two functions keep small answers that are slow to find out. cache_recall() returns NULL if
 * the answer is missing or damaged.
 */
char *cache_recall(const char *key);
void cache_remember(const char *key, const char *answer);
