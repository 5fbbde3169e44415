#include "probe/backing.h"

#include "base/text.h"
#include "kernel/page_sizes.h"

/* The first megabyte, with its holes for firmware, is on small pages in any case. */
#define LEAST_THP_SHARE 0.8

#define THP_NAME "transparent huge pages"
/* The name of transparent huge pages gives their size only if it is not this one. */
#define USUAL_THP_KB 2048

static const char *name_of(const char *before, int64_t page_kb, const char *after)
{
    g_autofree char *name = g_strconcat(before, format_size(page_kb * KIB).text, after, NULL);
    return g_intern_string(name);
}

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
    const int64_t page_kb = page_bytes / KIB;
    if (on_thp == 0)
        return backing_named(page_kb);
    if ((double)on_thp < LEAST_THP_SHARE * (double)resident)
        return name_of("a mix of ", page_kb, " and " THP_NAME);
    const int64_t thp_kb = thp_page_kb(page_kb);
    return thp_kb == USUAL_THP_KB ? THP_NAME : name_of(THP_NAME " of ", thp_kb, "");
}

int64_t backing_page_kb(const char *backing)
{
    if (streq(backing, THP_NAME))
        return USUAL_THP_KB;
    const char *number = backing ? strpbrk(backing, "123456789") : NULL;
    g_autofree char *size = number ? g_strndup(number, strcspn(number, "B") + 1) : NULL;
    int64_t bytes;
    return size && parse_size(size, &bytes) ? bytes / KIB : 0;
}

const char *backing_named(int64_t page_kb)
{
    return page_kb ? name_of("", page_kb, " pages") : NULL;
}
