/* The rules are those of mm/hugetlb.c. tests/long/cmdline-boots.bats holds them against boots. */
#include "kernel/cmdline_pools.h"

#include "base/text.h"

#define REMOVE_ONE "the first count wins: remove one of the two"

void parser_mistake(CmdlineParser *parser, const char *cause, const char *hint)
{
    const KernelParameter *parameter = parser->parameter;
    finding_list_add(parser->effect->mistakes, parameter->at, parameter->text, cause, hint);
}

void parser_note(CmdlineParser *parser, const char *cause, const char *hint)
{
    const KernelParameter *parameter = parser->parameter;
    finding_list_add(parser->effect->notes, parameter->at, parameter->text, cause, hint);
}

int64_t read_kernel_size(const char *text)
{
    static const char letters[] = "KMG";
    char *end;
    const uint64_t number = g_ascii_isdigit(*text) ? g_ascii_strtoull(text, &end, 0) : 0;
    if (number == 0)
        return 0;
    const char *letter = *end ? strchr(letters, g_ascii_toupper(*end)) : NULL;
    const int shift = letter ? 10 * (int)(letter - letters + 1) : 0;
    return (int64_t)(MIN(number, (uint64_t)G_MAXINT64 >> shift) << shift);
}

/*
 * From 6.15 on, Linux sets these parameters aside to read them later. It has room for a default
 * size, and for a size and a count of as many pools as any kernel of the architecture has.
 */
static void count_parameter(CmdlineParser *parser)
{
    int room = 1;
    FOR_EACH_POOL (pool, usual_page_sizes(platform_of(parser->sizes->architecture)))
        room += 2;
    if (++parser->parameter_count <= room)
        return;
    g_autofree char *cause = g_strdup_printf(
        "is ignored from Linux 6.15 on, which reads only %d sizes and counts of huge pages", room);
    parser_mistake(parser, cause, "name each size once, with one count after it");
}

static bool read_page_size(CmdlineParser *parser, const char *value, Pool *pool)
{
    const int64_t bytes = read_kernel_size(value);
    parser->skip_next_count = !page_sizes_find_pool(parser->sizes, bytes, pool);
    if (!parser->skip_next_count)
        return true;

    const bool is_bare = value[strspn(value, "0123456789")] == '\0';
    g_autofree char *lack = explain_missing_size(parser->sizes, bytes);
    g_autofree char *cause = g_strconcat(lack, "; it and the count after it are ignored", NULL);
    g_autofree char *sizes = list_huge_page_sizes(parser->sizes, SPELLING_CMDLINE);
    g_autofree char *hint =
        g_strconcat("write ", sizes, is_bare ? "; a bare number means bytes" : "", NULL);
    parser_mistake(parser, cause, hint);
    return false;
}

static void name_size(CmdlineParser *parser, Pool pool)
{
    parser->next = &parser->counts[pool];
    if (!parser->named_by[pool])
        parser->named_by[pool] = parser->parameter;
}

void pools_on_size(CmdlineParser *parser, const char *value)
{
    count_parameter(parser);
    Pool pool;
    if (!read_page_size(parser, value, &pool))
        return;

    const bool is_empty_default = parser->default_named && pool == parser->effect->default_pool &&
                                  parser->counts[pool].pages == 0;
    if (parser->named_by[pool] && !is_empty_default) {
        parser->skip_next_count = true;
        parser_mistake(parser, "names a size a second time; it and the count after it are ignored",
                       REMOVE_ONE);
        return;
    }
    name_size(parser, pool);
}

/* Before 6.15, Linux took the largest pages as it read each count, and so took both counts. */
static void replace_count(CmdlineParser *parser, PoolCount *count, PoolCount winner)
{
    if (count->parameter && count->pages != 0) {
        g_autofree char *cause = g_strdup_printf(
            "overrides %s, which counts the same size; before Linux 6.15, the two may be added up",
            count->parameter->text);
        finding_list_add(parser->effect->mistakes, winner.parameter->at, winner.parameter->text,
                         cause, "remove one of the two");
    }
    *count = winner;
}

void pools_on_default_size(CmdlineParser *parser, const char *value)
{
    count_parameter(parser);
    Pool pool;
    if (parser->default_named) {
        parser->skip_next_count = true;
        parser_mistake(parser, "is a second default size; it and the count after it are ignored",
                       "the first wins: remove one of the two");
    } else if (read_page_size(parser, value, &pool)) {
        parser->default_named = true;
        parser->effect->default_pool = pool;
        if (!parser->named_by[pool])
            name_size(parser, pool);
        if (parser->early.pages)
            replace_count(parser, &parser->counts[pool], parser->early);
        parser->early = (PoolCount){0};
    }
}

static int64_t read_pages(const char *text, char **end)
{
    const uint64_t pages = g_ascii_strtoull(text, end, 10);
    return (int64_t)MIN(pages, G_MAXUINT32);
}

/* Reads a list such as 0:1,1:3, in which a node's last count wins. */
static int64_t read_pages_by_node(CmdlineParser *parser, const char *value, char **end)
{
    g_autoptr(GPtrArray) nodes = pairs_new();
    for (const char *rest = value; *rest; rest = *end + 1) {
        const ShortText node = format_integer(read_pages(rest, end));
        if (pairs_get(nodes, node.text))
            parser_mistake(parser, "counts the pages of one node twice", "name each node once");
        pairs_set(nodes, node.text, format_integer(read_pages(*end + 1, end)).text);
        if (**end != ',')
            break;
    }
    int64_t pages = 0;
    FOR_EACH (const Pair, node, nodes)
        pages += read_pages(node->value, NULL);
    parser_note(parser, "counts pages per NUMA node",
                "if one of these nodes does not exist, the kernel drops the whole count");
    return MIN(pages, G_MAXUINT32);
}

static bool read_count(CmdlineParser *parser, const char *value, int64_t *pages)
{
    *pages = PAGES_AUTO;
    if (streq(value, "auto"))
        return true;

    char *end = NULL;
    if (g_regex_match_simple("^\\d++:\\d++(,\\d++:\\d++)*+(,?$|[^,])", value, 0, 0))
        *pages = read_pages_by_node(parser, value, &end);
    else if (g_regex_match_simple("^\\d++(?!:)", value, 0, 0))
        *pages = read_pages(value, &end);
    if (!end) {
        parser_mistake(parser, "is not a count, and reserves nothing",
                       "write a number of pages, or auto");
    } else if (*end) {
        g_autofree char *cause =
            g_strconcat("is read as ", format_count(*pages, "page").text, NULL);
        parser_mistake(parser, cause, "hugepages takes a number of pages, not a size");
    }
    return end != NULL;
}

void pools_on_count(CmdlineParser *parser, const char *value)
{
    count_parameter(parser);
    PoolCount *count = parser->next ?: &parser->early;
    int64_t pages;
    if (parser->skip_next_count) {
        parser->skip_next_count = false;
    } else if (count == parser->last) {
        parser_mistake(parser, "is a second count for the same size, and is ignored",
                       "the first count wins; put each count right after its own hugepagesz");
    } else if (read_count(parser, value, &pages)) {
        replace_count(parser, count, (PoolCount){parser->parameter, pages});
        parser->last = count;
    } else if (*value) {
        *count = (PoolCount){0};
    } else {
        /* The kernel accepts an empty count, and so ignores the next one. */
        parser->last = count;
    }
}

void pools_on_sysctl_count(CmdlineParser *parser, const char *value G_GNUC_UNUSED)
{
    parser->sysctl_count = parser->parameter;
}

void pools_on_cma(CmdlineParser *parser, const char *value)
{
    g_ptr_array_add(parser->effect->unjudged, parser->parameter->text);
    if (strpbrk(value, "123456789"))
        parser->cma = parser->parameter;
}

static void judge_named_size(CmdlineParser *parser, Pool pool)
{
    const PoolCount *count = &parser->counts[pool];
    const ShortText size = page_size_text(pool);
    if (!count->parameter && parser->early.parameter) {
        g_autofree char *cause =
            g_strdup_printf("comes after its count, which reserves %s pages instead",
                            page_size_text(parser->effect->default_pool).text);
        parser_mistake(parser, cause, "put hugepagesz before the hugepages that it applies to");
    } else if (!count->parameter) {
        parser_note(parser, "has no count after it, so it reserves no page",
                    "add hugepages=N or hugepages=auto, unless the pool is filled after boot");
    } else if (pool >= POOL_1G && count->pages != 0 && parser->cma) {
        g_autofree char *cause = g_strdup_printf(
            "reserves nothing at boot beside %s, on a kernel that has CMA", parser->cma->text);
        parser_note(parser, cause, "remove hugetlb_cma, or fill the pool after boot with `sysfs`");
    } else if (pool >= POOL_1G && count->pages > 0) {
        g_autofree char *cause = g_strdup_printf("needs a free, aligned %s for each page",
                                                 pool == POOL_1G ? "gigabyte" : size.text);
        parser_note(parser, cause,
                    "a pool that does not fit is silently smaller; every trial checks its size");
    }
}

void pools_finish(CmdlineParser *parser)
{
    CmdlineEffect *effect = parser->effect;
    PoolCount *standard = &parser->counts[effect->default_pool];
    if (parser->early.pages && standard->parameter) {
        g_autofree char *cause = g_strconcat("overrides the count that follows ",
                                             parser->named_by[effect->default_pool]->text, NULL);
        parser->parameter = parser->early.parameter;
        parser_mistake(parser, cause, REMOVE_ONE);
    }
    if (parser->early.pages)
        *standard = parser->early;

    int64_t pages;
    parser->parameter = parser->sysctl_count;
    if (parser->sysctl_count && read_count(parser, parser->sysctl_count->value, &pages))
        *standard = (PoolCount){parser->sysctl_count, pages};

    FOR_EACH_POOL (pool, parser->sizes) {
        const PoolCount *count = &parser->counts[pool];
        effect->pages[pool] = count->pages;
        if (count->parameter && strchr(count->parameter->value, ':'))
            effect->by_node[pool] = g_intern_string(count->parameter->value);
        parser->parameter = parser->named_by[pool];
        if (parser->parameter)
            judge_named_size(parser, pool);
    }
}
