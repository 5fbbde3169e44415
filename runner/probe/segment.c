#include "probe/segment.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"

#define SYSV_LOCKED_FLAG 02000
#define STAT_BLOCK_BYTES 512
/* The ends of a segment are on small pages in any case. */
#define LEAST_THP_SHARE 0.8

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

/*
 * The kernel tells root how much of a segment is in use. All that others can see is how the
 * machine's shared memory has grown.
 */
static int64_t bytes_in_use(const Facts *facts, const Segment *segment, int64_t idle_shared_bytes)
{
    g_autofree char *start = g_strdup_printf("%" PRIx64 "-", segment->address);
    g_autofree char *line = line_after(facts_text(facts, FACT_MAPPED_FILES) ?: "", start);
    g_auto(GStrv) columns = columns_of(line ?: "");
    int64_t blocks;
    if (g_strv_length(columns) == 2 && parse_integer(columns[1], &blocks))
        return CLAMP(blocks, 0, segment->bytes / STAT_BLOCK_BYTES) * STAT_BLOCK_BYTES;
    return MIN(facts_memory_bytes(facts, "Shmem:") - idle_shared_bytes, segment->bytes);
}

/* smaps shows only what the postmaster has touched, while meminfo covers its backends too. */
static double thp_share(const Facts *facts, const char *mapping, int64_t in_use)
{
    const int64_t resident = meminfo_field_bytes(mapping, "Rss:");
    if (resident == 0)
        return 0;
    return MIN((double)meminfo_field_bytes(mapping, "ShmemPmdMapped:") / (double)resident,
               (double)facts_memory_bytes(facts, "ShmemHugePages:") /
                   (double)MAX(in_use, resident));
}

/* A mapping's first line is: range, permissions, offset, device, inode, name. */
static Segment describe(const Facts *facts, const char *mapping, int64_t idle_shared_bytes)
{
    g_auto(GStrv) columns = columns_of(mapping);
    if (g_strv_length(columns) < 6 || !streq(columns[1], "rw-s"))
        return (Segment){0};

    Segment segment = {
        .bytes = meminfo_field_bytes(mapping, "Size:"),
        .address = g_ascii_strtoull(columns[0], NULL, 16),
        .page_kb = meminfo_field_bytes(mapping, "KernelPageSize:") / KIB,
    };
    segment.thp_share = thp_share(facts, mapping, bytes_in_use(facts, &segment, idle_shared_bytes));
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

Segment segment_find_beside(const Facts *facts, int64_t idle_shared_bytes)
{
    g_auto(GStrv) mappings = g_regex_split_simple(
        "\\n(?=[0-9a-f]+-[0-9a-f]+ )", facts_text(facts, FACT_SMAPS) ?: "", G_REGEX_RAW, 0);
    Segment largest = {0};
    for (char **mapping = mappings; *mapping; mapping++) {
        const Segment segment = describe(facts, *mapping, idle_shared_bytes);
        if (segment.bytes > largest.bytes)
            largest = segment;
    }
    return largest;
}

Segment segment_find(const Facts *facts)
{
    return segment_find_beside(facts, 0);
}

static const char *yes_or_no(bool answer)
{
    return answer ? "yes" : "no";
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
}
