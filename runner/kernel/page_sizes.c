#include "kernel/page_sizes.h"

#include <unistd.h>

#include "base/asset.h"
#include "base/process.h"
#include "base/text.h"

#define USUAL_BASE_KB 4
#define LARGEST_BASE_KB 64
#define TABLE_ENTRY_BYTES 8
#define READ_HEADER_SECONDS 120

/* Linux lists those of arm64 in Documentation/arch/arm64/hugetlbpage.rst. */
static const PageSizes known_sizes[] = {
    {"x86-64", 4, ARCH_AMD64, POOL_2M, {[POOL_2M] = true, [POOL_1G] = true}},
    {"arm64 with 4 kB base pages",
     4,
     ARCH_ARM64,
     POOL_2M,
     {[POOL_64K] = true, [POOL_2M] = true, [POOL_32M] = true, [POOL_1G] = true}},
    {"arm64 with 16 kB base pages",
     16,
     ARCH_ARM64,
     POOL_32M,
     {[POOL_2M] = true, [POOL_32M] = true, [POOL_1G] = true}},
    {"arm64 with 64 kB base pages",
     64,
     ARCH_ARM64,
     POOL_512M,
     {[POOL_2M] = true, [POOL_512M] = true, [POOL_16G] = true}},
};

#define FOR_EACH_KNOWN(sizes)                                                                      \
    for (const PageSizes *(sizes) = known_sizes;                                                   \
         (sizes) < known_sizes + G_N_ELEMENTS(known_sizes); (sizes)++)

int64_t pool_page_kb(Pool pool)
{
    static const int64_t page_bytes[POOL_COUNT] = {
        [POOL_64K] = 64 * KIB,   [POOL_2M] = 2 * MIB, [POOL_32M] = 32 * MIB,
        [POOL_512M] = 512 * MIB, [POOL_1G] = GIB,     [POOL_16G] = 16 * GIB};
    return page_bytes[pool] / KIB;
}

bool pool_of_size(int64_t page_bytes, Pool *pool)
{
    for (*pool = 0; *pool < POOL_COUNT; (*pool)++)
        if (pool_page_kb(*pool) * KIB == page_bytes)
            return true;
    return false;
}

ShortText page_size_text(Pool pool)
{
    return format_size(pool_page_kb(pool) * KIB);
}

ShortText spell_page_size(int64_t page_kb, SizeSpelling spelling)
{
    ShortText size = format_size(page_kb * KIB);
    char *space = strchr(size.text, ' ');
    if (spelling != SPELLING_PROSE)
        memmove(space, space + 1, strlen(space));
    if (spelling == SPELLING_CMDLINE) {
        space[0] = g_ascii_toupper(space[0]);
        space[1] = '\0';
    }
    return size;
}

Pool next_pool(const PageSizes *sizes, Pool start)
{
    while (start < POOL_COUNT && !sizes->has_pool[start])
        start++;
    return start;
}

const PageSizes *page_sizes_of(const Platform *platform, int64_t base_kb)
{
    FOR_EACH_KNOWN (sizes)
        if (sizes->architecture == platform->architecture && sizes->base_kb == base_kb)
            return sizes;
    return NULL;
}

const PageSizes *usual_page_sizes(const Platform *platform)
{
    return page_sizes_of(platform, USUAL_BASE_KB);
}

GPtrArray *page_sizes_choices(const PageSizes *first)
{
    GPtrArray *choices = g_ptr_array_new();
    g_ptr_array_add(choices, (PageSizes *)first);
    FOR_EACH_KNOWN (sizes)
        if (sizes != first && sizes->architecture == first->architecture)
            g_ptr_array_add(choices, (PageSizes *)sizes);
    return choices;
}

bool base_page_varies(const Platform *platform)
{
    g_autoptr(GPtrArray) choices = page_sizes_choices(usual_page_sizes(platform));
    return choices->len > 1;
}

const PageSizes *controller_page_sizes(void)
{
    return page_sizes_of(controller_platform(), sysconf(_SC_PAGESIZE) / KIB);
}

const PageSizes *page_sizes_of_kernel(const Platform *platform, const char *path, GError **error)
{
    if (!base_page_varies(platform))
        return usual_page_sizes(platform);
    const Command read = {
        .argv = ARGV("sh", "-c", asset_text("runner/kernel/read-base-page.sh"), "sh", path)};
    g_autofree char *base_kb = process_read(&read, READ_HEADER_SECONDS, error);
    if (!base_kb)
        return NULL;
    const PageSizes *sizes = page_sizes_of(platform, g_ascii_strtoll(base_kb, NULL, 10));
    if (!sizes)
        error_set(error, ERROR_INPUT,
                  "%s does not say what size its base pages have" HINT
                  "use a kernel for %s that is plain, or compressed with gzip or zstd",
                  path, platform->title);
    return sizes;
}

bool page_sizes_find_pool(const PageSizes *sizes, int64_t page_bytes, Pool *pool)
{
    return pool_of_size(page_bytes, pool) && sizes->has_pool[*pool];
}

/* Such a page takes the place of one page table, which fills one base page. */
int64_t thp_page_kb(int64_t base_kb)
{
    const int64_t kb = CLAMP(base_kb, 0, LARGEST_BASE_KB); /* The size may come from a file. */
    return kb * (kb * KIB / TABLE_ENTRY_BYTES);
}

/* Joins the words as in "a, b or c". */
static char *join_alternatives(GPtrArray *words)
{
    g_autofree char *last = g_ptr_array_steal_index(words, words->len - 1);
    g_autofree char *others = strings_join(words, ", ");
    return g_strconcat(others, *others ? " or " : "", last, NULL);
}

char *list_huge_page_sizes(const PageSizes *sizes, SizeSpelling spelling)
{
    g_autoptr(GPtrArray) words = list_new(g_free);
    FOR_EACH_POOL (pool, sizes)
        strings_add_once(words, spell_page_size(pool_page_kb(pool), spelling).text);
    return join_alternatives(words);
}

char *list_base_page_sizes(const Platform *platform, SizeSpelling spelling)
{
    g_autoptr(GPtrArray) words = list_new(g_free);
    FOR_EACH_KNOWN (sizes)
        if (sizes->architecture == platform->architecture)
            strings_add_once(words, spell_page_size(sizes->base_kb, spelling).text);
    return join_alternatives(words);
}

/* Names the platform's kernels that have such huge pages, or returns NULL if none has. */
static char *kernels_with_size(const Platform *platform, int64_t page_bytes)
{
    g_autoptr(GPtrArray) bases = list_new(g_free);
    Pool pool;
    FOR_EACH_KNOWN (sizes)
        if (sizes->architecture == platform->architecture &&
            page_sizes_find_pool(sizes, page_bytes, &pool))
            strings_add_once(bases, format_size(sizes->base_kb * KIB).text);
    if (bases->len == 0)
        return NULL;
    g_autofree char *list = join_alternatives(bases);
    return base_page_varies(platform)
               ? g_strdup_printf("%s with %s base pages", platform->title, list)
               : g_strdup(platform->title);
}

char *explain_missing_size(const PageSizes *sizes, int64_t page_bytes)
{
    g_autofree char *others = kernels_with_size(platform_of(sizes->architecture), page_bytes);
    for (Architecture other = 0; !others && other < ARCH_COUNT; other++)
        others = kernels_with_size(platform_of(other), page_bytes);
    return others
               ? g_strdup_printf("is a huge page size on %s, but not on %s", others, sizes->title)
               : g_strdup_printf("is not a huge page size on %s", sizes->title);
}
