/*
 * The cache: folders named by a hash of their inputs, under XDG_CACHE_HOME.
 *
 * An entry is filled under another name and published by one rename, so it is whole or absent.
 * Its builder holds a lock alone; its users share that lock, which keeps `labrun clean` away.
 */
#pragma once

#include "base/lab.h"

typedef enum {
    CACHE_IMAGES,
    CACHE_DATA,
    CACHE_BUILDS,
    CACHE_PACKAGES, /* the two shelves of plain files, which hold no entries */
    CACHE_FACTS,
    CACHE_SCRATCH, /* a folder for each running labrun */
} CacheKind;

char *cache_folder(void);
/*
 * LABRUN_NODE_DIR, or NULL: a folder on this machine's own disk, for when the home folder is
 * shared. It takes the shelves that a measurement touches, or that hold for one machine only.
 */
char *cache_node_folder(void);
char *cache_kind_folder(CacheKind kind);

typedef struct CacheEntry CacheEntry;

/* Whether an entry exists that looks sound, by its files' sizes and times. Changes nothing. */
bool cache_has(CacheKind kind, const char *key);

/*
 * Returns the entry, published and read through for damage; or else empty, for the caller to fill
 * and publish. Waits while another labrun fills it. With `renew`, it is always returned empty, and
 * what was there stays until the new one is published.
 */
CacheEntry *cache_open(CacheKind kind, const char *key, bool renew, GError **error);
/* The same, with only cache_has's look for damage: for a caller that will not use its files. */
CacheEntry *cache_open_unread(CacheKind kind, const char *key, bool renew, GError **error);
bool cache_is_published(const CacheEntry *entry);
/* The path changes when the entry is published. */
char *cache_file(const CacheEntry *entry, const char *name);
/* The hash of a file that is finished, which publishing then need not read again. */
const char *cache_seal(CacheEntry *entry, const char *name, GError **error);
bool cache_publish(CacheEntry *entry, GError **error);
/* The hash of a published file, as recorded then. */
const char *cache_sha256(const CacheEntry *entry, const char *name);
/* Discards an entry that was not published. */
void cache_close(CacheEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CacheEntry, cache_close)

/*
 * Removes half-built entries, and those not opened for `idle_seconds`; never one that is open.
 * Returns the bytes freed.
 */
int64_t cache_prune(CacheKind kind, double idle_seconds);

/* Small answers that are slow to find out. Recall gives NULL for none, or a damaged one. */
char *cache_recall(const char *key);
void cache_remember(const char *key, const char *answer);
