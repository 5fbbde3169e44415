/*
 * The sizes of pages that a kernel has. They follow from its architecture and from the size of its
 * base page, which is chosen as the kernel is compiled.
 */
#pragma once

#include "base/platform.h"
#include "base/units.h"

/* The pools of huge pages that any kernel has, by rising size. No kernel has them all. */
typedef enum {
    POOL_64K,
    POOL_2M,
    POOL_32M,
    POOL_512M,
    POOL_1G,
    POOL_16G,
    POOL_COUNT,
} Pool;

int64_t pool_page_kb(Pool pool);
bool pool_of_size(int64_t page_bytes, Pool *pool);
/* Writes the size of a pool's pages for a sentence, as in "2 MB". */
ShortText page_size_text(Pool pool);

typedef enum {
    SPELLING_PROSE,   /* 64 kB */
    SPELLING_SETTING, /* 64kB */
    SPELLING_CMDLINE, /* 64K */
} SizeSpelling;

ShortText spell_page_size(int64_t page_kb, SizeSpelling spelling);

typedef struct {
    const char *title; /* such kernels in a sentence, as in "arm64 with 16 kB base pages" */
    int64_t base_kb;
    Architecture architecture;
    Pool default_pool; /* the default size of huge pages, unless the cmdline sets another */
    bool has_pool[POOL_COUNT];
} PageSizes;

/* Loops over the pools that a kernel has. */
#define FOR_EACH_POOL(pool, sizes)                                                                 \
    for (Pool pool = next_pool(sizes, 0); (pool) < POOL_COUNT;                                     \
         (pool) = next_pool(sizes, (pool) + 1))
/* Returns the kernel's first pool from `start` on, or POOL_COUNT. */
Pool next_pool(const PageSizes *sizes, Pool start);

/* Returns NULL if no kernel of the platform has such base pages. All have those of 4 kB. */
const PageSizes *page_sizes_of(const Platform *platform, int64_t base_kb);
/* Returns the sizes of the commonest kernels of a platform. */
const PageSizes *usual_page_sizes(const Platform *platform);
/* Lists the PageSizes that kernels of the same architecture can have, beginning with `first`. */
GPtrArray *page_sizes_choices(const PageSizes *first);
/* Tells whether kernels of the platform differ in their base pages. */
bool base_page_varies(const Platform *platform);
/* Returns the sizes of the kernel on which labrun runs. */
const PageSizes *controller_page_sizes(void);
/* Reads the sizes from a kernel's file on the controller, which may be compressed. */
const PageSizes *page_sizes_of_kernel(const Platform *platform, const char *path, GError **error);

/* Finds the kernel's pool of such pages. Returns false if it has none, as for its base pages. */
bool page_sizes_find_pool(const PageSizes *sizes, int64_t page_bytes, Pool *pool);
/* Returns the size of a whole transparent huge page, on any platform. */
int64_t thp_page_kb(int64_t base_kb);

/* Lists the kernel's huge page sizes, as in "2M or 1G". */
char *list_huge_page_sizes(const PageSizes *sizes, SizeSpelling spelling);
/* Lists the platform's base page sizes, as in "4kB, 16kB or 64kB". */
char *list_base_page_sizes(const Platform *platform, SizeSpelling spelling);
/* Returns a predicate for a huge page size that the kernel lacks, which says who has that size. */
char *explain_missing_size(const PageSizes *sizes, int64_t page_bytes);
