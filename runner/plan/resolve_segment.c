/* Works out a variant's server settings, and the shared segment that they must produce. */
#include "base/process.h"
#include "base/text.h"
#include "plan/resolve.h"

#define DEFAULT_SHARED_BUFFERS (128 * MIB)
/* No server reaches this cap, which keeps sums in range. */
#define LARGEST_SETTING (8192 * GIB)

const char *segment_kind_name(SegmentKind kind)
{
    return kind == SEGMENT_SYSV ? "sysv" : "mmap";
}

static int64_t size_setting(const Settings *asked, const char *name, int64_t unit_bytes)
{
    const char *text = pairs_get(asked->postgres, name);
    int64_t bytes;
    return text && parse_postgres_size(text, unit_bytes, &bytes) ? MIN(bytes, LARGEST_SETTING) : 0;
}

int64_t shared_buffers_bytes(const Settings *asked)
{
    return size_setting(asked, "shared_buffers", 8 * KIB) ?: DEFAULT_SHARED_BUFFERS;
}

/* The default wal_buffers is a 32nd of shared_buffers, up to one WAL segment. */
static int64_t wal_buffers_bytes(const Settings *asked, int64_t wal_segment_bytes)
{
    return size_setting(asked, "wal_buffers", 8 * KIB)
               ?: MIN(shared_buffers_bytes(asked) / 32, wal_segment_bytes);
}

/* The segment holds the buffers and their descriptors, the WAL buffers, and about 10 MB more. */
int64_t estimate_segment_bytes(const Settings *asked)
{
    const int64_t buffers = shared_buffers_bytes(asked);
    return buffers + buffers * 22 / 1000 + wal_buffers_bytes(asked, 16 * MIB) + 10 * MIB;
}

int64_t least_segment_bytes(const Variant *variant)
{
    if (!variant->segment_is_estimate)
        return variant->segment_bytes;
    const Settings *asked = variant->asked;
    const int64_t buffers = shared_buffers_bytes(asked);
    /* A build may have larger blocks, and so fewer descriptors. */
    if (asked->build || asked->bindir)
        return buffers + 1;
    /* initdb's options can shrink the WAL segments. */
    return buffers + buffers * 15 / 1000 +
           wal_buffers_bytes(asked, asked->initdb->len > 0 ? MIB : 16 * MIB);
}

/* Returns "on", "off" or "try", however the setting was spelt. */
static const char *huge_pages_asked(const Settings *asked)
{
    bool on;
    if (!parse_switch(pairs_get(asked->postgres, "huge_pages") ?: "off", &on))
        return "try";
    return on ? "on" : "off";
}

static Pool pool_asked(const Variant *variant)
{
    Pool pool;
    if (!pool_of_size(size_setting(variant->asked, "huge_page_size", KIB), &pool))
        pool_of_size(variant->expected.default_page_kb * KIB, &pool);
    return pool;
}

static Position position_of_huge_pages(const Variant *variant)
{
    return variant_position(variant, variant_setting(variant, "postgres", "huge_pages"));
}

static bool check_huge_page_size(const Variant *variant, GError **error)
{
    const char *name = "huge_page_size";
    const int64_t bytes = size_setting(variant->asked, name, KIB);
    const Position at = variant_position(variant, variant_setting(variant, "postgres", name));
    Pool pool;
    return bytes == 0 || page_sizes_find_pool(variant->page_sizes, bytes, &pool) ||
           fail_without_size(variant, at, name, bytes, error);
}

static bool fail_without_pool(const Variant *variant, Pool pool, GError **error)
{
    error_set_at(error, position_of_huge_pages(variant),
                 "%s asks for pages of %s, but reserves none", variant->name,
                 page_size_text(pool).text);
    FOR_EACH_POOL (other, variant->page_sizes)
        if (variant->expected.pages[other] != 0)
            return error_append(error, HINT "its pool has pages of %s: set `huge_page_size: %s`",
                                page_size_text(other).text,
                                spell_page_size(pool_page_kb(other), SPELLING_SETTING).text);
    if (pool == POOL_2M || pool == POOL_1G)
        return error_append(error, HINT "reserve them with `cmdline: %s`",
                            pool == POOL_2M ? "hugetlb-2m" : "hugetlb-1g");
    return error_append(error, HINT "reserve them with `append: hugepagesz=%s hugepages=auto`",
                        spell_page_size(pool_page_kb(pool), SPELLING_CMDLINE).text);
}

static bool check_pool(const Variant *variant, Pool pool, GError **error)
{
    const int64_t pages = variant->expected.pages[pool];
    if (pages == PAGES_UNKNOWN || pages >= pages_to_hold(least_segment_bytes(variant), pool) ||
        pool_may_grow(variant, pool))
        return true;
    if (pages == 0)
        return fail_without_pool(variant, pool, error);

    return fail_at(error, position_of_huge_pages(variant),
                   "the pool of %s is too small: it has %s of %s, and the segment needs %s%s" HINT
                   "reserve more, or let hugepages=auto work out the count",
                   variant->name, format_count(pages, "page").text, page_size_text(pool).text,
                   variant->segment_is_estimate ? "about " : "",
                   format_integer(pages_to_hold(variant->segment_bytes, pool)).text);
}

/* `try` is never refused: the proof of each trial catches a fallback. */
static void warn_of_sure_fallback(Variant *variant, Pool pool)
{
    const bool is_sysv = variant->expected.segment_kind == SEGMENT_SYSV;
    if (!is_sysv && check_pool(variant, pool, NULL))
        return;
    g_autofree char *place = position_text(position_of_huge_pages(variant));
    g_autofree char *cause =
        is_sysv ? g_strdup("sysv needs `huge_pages: on` and `sysv_hugetlb: true`")
                : g_strdup_printf("it reserves too few pages of %s", page_size_text(pool).text);
    strings_add(variant->warnings,
                "%s: with `huge_pages: try`, %s will fall back to %s and fail its "
                "trials: %s",
                place, variant->name, base_pages_text(variant).text, cause);
}

static bool apply_sysv_hugetlb(Variant *variant, Pool pool, GError **error)
{
    if (!variant->asked->sysv_hugetlb)
        return fail_at(
            error, variant_setting(variant, "postgres", "shared_memory_type")->at,
            "%s combines shared_memory_type: sysv with huge_pages: on, which stock PostgreSQL "
            "refuses" HINT "add `sysv_hugetlb: true`, or put this combination under `exclude`",
            variant->name);
    pairs_set(variant->applied.postgres, "huge_pages", "off");
    variant->applied.sysv_page_shift = g_bit_nth_msf(pool_page_kb(pool) * KIB, -1);
    return true;
}

static bool resolve_kind(Variant *variant, GError **error)
{
    const Settings *asked = variant->asked;
    const char *type = pairs_get(asked->postgres, "shared_memory_type");
    const SegmentKind kind =
        type && g_ascii_strcasecmp(type, "sysv") == 0 ? SEGMENT_SYSV : SEGMENT_MMAP;
    if (asked->sysv_lock && kind != SEGMENT_SYSV)
        return fail_at(error, variant_setting(variant, NULL, "sysv_lock")->at,
                       "sysv_lock pins System V memory, but %s uses mmap" HINT
                       "set it beside `postgres: {shared_memory_type: sysv}`",
                       variant->name);
    if (type)
        pairs_set(variant->applied.postgres, "shared_memory_type", segment_kind_name(kind));
    variant->expected.segment_kind = kind;
    variant->expected.segment_locked = variant->applied.sysv_lock = asked->sysv_lock;
    return true;
}

static bool check_segment_pages(const Variant *variant, const char *huge_pages, GError **error)
{
    const SegmentPages pages = variant->asked->segment_pages;
    if (pages == SEGMENT_PAGES_DEFAULT)
        return true;
    const Position at = variant_setting(variant, NULL, "segment_pages")->at;
    const int64_t named_kb = variant->asked->segment_page_kb;
    if (named_kb && named_kb != variant->page_sizes->base_kb)
        return fail_at(error, at,
                       "%s has `segment_pages: %s`, but the base pages of its kernel have %s" HINT
                       "write `segment_pages: base`, which suits every kernel",
                       variant->name, spell_page_size(named_kb, SPELLING_SETTING).text,
                       format_size(variant->page_sizes->base_kb * KIB).text);
    if (!streq(huge_pages, "off"))
        return fail_at(error, at,
                       "%s has both `segment_pages: %s` and `huge_pages: %s`, which takes the "
                       "segment from a pool" HINT "set each of them in a level of its own",
                       variant->name, variant_setting(variant, NULL, "segment_pages")->text,
                       huge_pages);
    if (pages == SEGMENT_PAGES_THP && variant->asked->sysv_hugetlb)
        return fail_at(error, at,
                       "%s has both `segment_pages: thp` and `sysv_hugetlb`, which takes the "
                       "segment from a pool" HINT
                       "remove `sysv_hugetlb`; thp works for System V memory without it",
                       variant->name);
    if (pages == SEGMENT_PAGES_THP && streq(variant->expected.shmem_thp, "deny"))
        return fail_at(error, at,
                       "%s has `segment_pages: thp`, which the kernel forbids while its "
                       "shmem_enabled is deny" HINT
                       "any other value of /sys/kernel/mm/transparent_hugepage/shmem_enabled "
                       "will do, even never",
                       variant->name);
    return true;
}

static bool is_on_thp(const Expected *expected)
{
    if (expected->segment_pages != SEGMENT_PAGES_DEFAULT)
        return expected->segment_pages == SEGMENT_PAGES_THP;
    return expected->shmem_thp &&
           g_strv_contains(ARGV("always", "within_size", "force"), expected->shmem_thp);
}

bool resolve_segment(Variant *variant, GError **error)
{
    Expected *expected = &variant->expected;
    const char *huge_pages = huge_pages_asked(variant->asked);
    variant->applied.postgres = pairs_copy(variant->asked->postgres);
    pairs_set(variant->applied.postgres, "huge_pages", huge_pages);
    if (!check_huge_page_size(variant, error) || !resolve_kind(variant, error) ||
        !check_segment_pages(variant, huge_pages, error))
        return false;

    expected->segment_pages = variant->applied.segment_pages = variant->asked->segment_pages;
    expected->numa = variant->applied.numa = variant->asked->numa;
    if (expected->numa.policy == NUMA_BIND)
        expected->bound_bytes = least_segment_bytes(variant);

    if (streq(huge_pages, "off")) {
        expected->segment_page_kb = variant->page_sizes->base_kb;
        expected->segment_on_thp = is_on_thp(expected);
        return true;
    }

    const Pool pool = pool_asked(variant);
    expected->segment_page_kb = pool_page_kb(pool);
    expected->segment_is_in_pool = true;
    if (pool_may_grow(variant, pool))
        expected->bound_bytes = 0;
    if (streq(huge_pages, "try")) {
        warn_of_sure_fallback(variant, pool);
        return true;
    }
    if (expected->segment_kind == SEGMENT_SYSV && !apply_sysv_hugetlb(variant, pool, error))
        return false;
    return check_pool(variant, pool, error);
}
