#include "probe/backing.h"

#include "base/text.h"
#include "base/units.h"

/* The first megabyte, with its holes for firmware, is on small pages in any case. */
#define LEAST_THP_SHARE 0.8

typedef enum {
    BACKING_SMALL,
    BACKING_MIXED,
    BACKING_THP,
    BACKING_2M,
    BACKING_1G,
} BackingKind;

static const struct {
    const char *name;
    int64_t page_kb;
} backings[] = {
    [BACKING_SMALL] = {"4 kB pages", 4},
    [BACKING_MIXED] = {"a mix of 4 kB and transparent huge pages", 4},
    [BACKING_THP] = {"transparent huge pages", 2048},
    [BACKING_2M] = {"2 MB pages", 2048},
    [BACKING_1G] = {"1 GB pages", 1048576},
};

static int64_t field_bytes(const char *mapping, const char *field)
{
    g_autofree char *text = line_after(mapping, field);
    int64_t bytes;
    return text && parse_size(text, &bytes) ? bytes : 0;
}

/* The size alone does not tell: the emulator's buffer of translated code can be as large. */
static bool is_guest_memory(const char *mapping, int64_t node_bytes)
{
    const int64_t excess = field_bytes(mapping, "Size:") - node_bytes;
    return excess >= 0 && excess <= MIB && g_str_has_prefix(strchrnul(mapping, ' '), " rw-");
}

const char *backing_find(const char *smaps, int64_t node_bytes)
{
    g_auto(GStrv) mappings =
        g_regex_split_simple("\\n(?=[0-9a-f]+-[0-9a-f]+ )", smaps, G_REGEX_RAW, 0);
    int64_t page_bytes = 0;
    int64_t resident = 0;
    int64_t on_thp = 0;
    for (char **mapping = mappings; *mapping; mapping++) {
        if (!is_guest_memory(*mapping, node_bytes))
            continue;
        const int64_t own_page_bytes = field_bytes(*mapping, "KernelPageSize:");
        page_bytes = page_bytes ? MIN(page_bytes, own_page_bytes) : own_page_bytes;
        resident += field_bytes(*mapping, "Rss:");
        on_thp += field_bytes(*mapping, "AnonHugePages:");
    }
    if (page_bytes == 0)
        return NULL;
    if (page_bytes >= 2 * MIB)
        return backings[page_bytes >= GIB ? BACKING_1G : BACKING_2M].name;
    if (on_thp == 0)
        return backings[BACKING_SMALL].name;
    const bool is_mixed = (double)on_thp < LEAST_THP_SHARE * (double)resident;
    return backings[is_mixed ? BACKING_MIXED : BACKING_THP].name;
}

int64_t backing_page_kb(const char *backing)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backings); i++)
        if (streq(backing, backings[i].name))
            return backings[i].page_kb;
    return 0;
}

const char *backing_named(int64_t page_kb)
{
    static const BackingKind plain[] = {BACKING_SMALL, BACKING_2M, BACKING_1G};
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        if (backings[plain[i]].page_kb == page_kb)
            return backings[plain[i]].name;
    return NULL;
}
