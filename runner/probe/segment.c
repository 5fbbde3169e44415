#include "probe/segment.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"

#define SYSV_LOCKED_FLAG 02000
#define STAT_BLOCK_BYTES 512
/* The ends of a segment are on small pages in any case. */
#define LEAST_THP_SHARE 0.8
/* The kernel unmaps a page that it moves, and the postmaster never touches that page again. */
#define LEAST_WHOLE_SHARE 0.95

static GStrv columns_of(const char *text)
{
    g_autofree char *line = g_strstrip(g_strndup(text, strcspn(text, "\n")));
    return g_regex_split_simple("\\s+", line, G_REGEX_RAW, 0);
}

/* The columns of /proc/sysvipc/shm start with: key, id, permissions. */
static bool is_locked(const Facts *facts, const char *id)
{
    g_auto(GStrv) rows = g_strsplit(facts_text(facts, FACT_SYSV_SEGMENTS) ?: "", "\n", -1);
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) columns = columns_of(*row);
        if (g_strv_length(columns) > 2 && streq(columns[1], id))
            return g_ascii_strtoll(columns[2], NULL, 8) & SYSV_LOCKED_FLAG;
    }
    return false;
}

/* Returns how much of the segment is in use, which the kernel tells only root, or else 0. */
static int64_t bytes_in_use(const Facts *facts, const Segment *segment)
{
    g_autofree char *start = g_strdup_printf("%" PRIx64 "-", segment->address);
    g_autofree char *line = line_after(facts_text(facts, FACT_MAPPED_FILES) ?: "", start);
    g_auto(GStrv) columns = columns_of(line ?: "");
    int64_t blocks;
    if (g_strv_length(columns) == 2 && parse_integer(columns[1], &blocks))
        return CLAMP(blocks, 0, segment->bytes / STAT_BLOCK_BYTES) * STAT_BLOCK_BYTES;
    return 0;
}

bool segment_is_mapped(const Segment *segment)
{
    return segment->mapped_share >= LEAST_WHOLE_SHARE;
}

static bool has_flag(const char *mapping, const char *flag)
{
    g_autofree char *flags = line_after(mapping, "VmFlags:");
    return flags && strstr(flags, flag);
}

/*
 * smaps shows only what the postmaster has touched. Where that is a mere part, the machine's total
 * of shared huge pages can still refute it: other servers only add to that total.
 */
static void find_thp(const Facts *facts, const char *mapping, Segment *segment)
{
    const double mapped = (double)meminfo_field_bytes(mapping, "Rss:");
    const double on_thp = (double)meminfo_field_bytes(mapping, "ShmemPmdMapped:");
    const double in_use = (double)bytes_in_use(facts, segment);
    segment->may_get_thp = facts_text(facts, FACT_SHMEM_THP) && !has_flag(mapping, "nh");
    if (mapped == 0 || segment->bytes == 0 || segment->page_kb == 0)
        return;

    const double thp_bytes = (double)thp_page_kb(segment->page_kb) * KIB;
    segment->mapped_share = mapped / (double)segment->bytes;
    segment->thp_share = on_thp / mapped;
    if (on_thp == 0 || segment_is_mapped(segment)) {
        segment->thp_pages = on_thp / thp_bytes;
    } else if (in_use > 0) {
        const double at_most = (double)facts_memory_bytes(facts, "ShmemHugePages:");
        segment->thp_share = MIN(segment->thp_share, at_most / in_use);
        segment->thp_pages = round(segment->thp_share * in_use / thp_bytes);
    } else {
        segment->thp_pages = NAN;
    }
}

/* A mapping's first line is: range, permissions, offset, device, inode, name. */
static Segment describe(const Facts *facts, const char *mapping)
{
    g_auto(GStrv) columns = columns_of(mapping);
    if (g_strv_length(columns) < 6 || !streq(columns[1], "rw-s"))
        return (Segment){0};

    Segment segment = {
        .bytes = meminfo_field_bytes(mapping, "Size:"),
        .address = g_ascii_strtoull(columns[0], NULL, 16),
        .page_kb = meminfo_field_bytes(mapping, "KernelPageSize:") / KIB,
        .is_in_pool = has_flag(mapping, "ht"),
    };
    find_thp(facts, mapping, &segment);
    const char *inode = columns[4];
    const char *name = columns[5];
    if (g_str_has_prefix(name, "/SYSV")) {
        segment.kind = segment_kind_name(SEGMENT_SYSV);
        segment.locked = is_locked(facts, inode);
    } else if (streq(name, "/dev/zero") || streq(name, "/anon_hugepage")) {
        segment.kind = segment_kind_name(SEGMENT_MMAP);
    }
    return segment;
}

Segment segment_find(const Facts *facts)
{
    g_auto(GStrv) mappings = g_regex_split_simple(
        "\\n(?=[0-9a-f]+-[0-9a-f]+ )", facts_text(facts, FACT_SMAPS) ?: "", G_REGEX_RAW, 0);
    Segment largest = {0};
    for (char **mapping = mappings; *mapping; mapping++) {
        const Segment segment = describe(facts, *mapping);
        if (segment.bytes > largest.bytes)
            largest = segment;
    }
    return largest;
}

static const char *yes_or_no(bool answer)
{
    return answer ? "yes" : "no";
}

/* A segment that labrun has faulted in is in the postmaster's smaps from end to end. */
static void prove_whole_segment(const Segment *segment, const Expected *expected, GPtrArray *proof)
{
    const bool is_thp = expected->segment_pages == SEGMENT_PAGES_THP;
    const double share = segment->mapped_share * (is_thp ? segment->thp_share : 1);
    g_autofree char *least = g_strdup_printf("at least %.0f%%", 100 * LEAST_WHOLE_SHARE);
    g_autofree char *observed = g_strdup_printf("%.0f%%", floor(100 * share));
    g_autofree char *mapped =
        g_strdup_printf("segment mapped by %s pages",
                        format_size(thp_page_kb(expected->segment_page_kb) * KIB).text);
    proof_add(proof, is_thp ? mapped : "segment faulted in", least, observed,
              share >= LEAST_WHOLE_SHARE);
    /* smaps does not count the transparent huge pages of the smaller sizes. */
    if (!is_thp)
        proof_compare(proof, "segment may get THP", "no", yes_or_no(segment->may_get_thp));
}

void prove_segment(const Segment *segment, const Expected *expected, GPtrArray *proof)
{
    proof_compare(proof, "segment kind", segment_kind_name(expected->segment_kind), segment->kind);
    proof_compare(proof, "segment page size", format_size(expected->segment_page_kb * KIB).text,
                  segment->bytes ? format_size(segment->page_kb * KIB).text : NULL);
    g_autofree char *partly = g_strdup_printf("%.0f%% of it", 100 * segment->thp_share);
    const bool is_mixed = segment->thp_share > 0 && segment->thp_share < LEAST_THP_SHARE;
    proof_compare(proof, CHECK_SEGMENT_ON_THP, yes_or_no(expected->segment_on_thp),
                  is_mixed ? partly : yes_or_no(segment->thp_share > 0));
    proof_compare(proof, "segment locked", yes_or_no(expected->segment_locked),
                  yes_or_no(segment->locked));
    if (expected->segment_pages != SEGMENT_PAGES_DEFAULT)
        prove_whole_segment(segment, expected, proof);
}
