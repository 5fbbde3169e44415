#include "kernel/cmdline_effect.h"

#include <inttypes.h>

#include "base/process.h"
#include "base/text.h"
#include "base/units.h"

/* What the kernel remembers from one parameter to the next. */
typedef struct {
    CmdlineEffect effect;
    const KernelParameter *parameter;
    const KernelParameter *named_by[POOL_COUNT]; /* the parameter that first named each size */
    bool counted[POOL_COUNT];
    bool default_named;
    bool any_size_named;
    Pool current; /* the pool that the next count is for, once a size is named */
    bool skip_next_count;
    const KernelParameter *early_count; /* a count before any size, which is for the default size */
    int64_t early_pages;
    const KernelParameter *sysctl_count;
} Parser;

int64_t pool_page_kb(Pool pool)
{
    return (pool == POOL_2M ? 2 * MIB : GIB) / KIB;
}

bool pool_of_size(int64_t page_bytes, Pool *pool)
{
    for (*pool = 0; *pool < POOL_COUNT; (*pool)++)
        if (pool_page_kb(*pool) * KIB == page_bytes)
            return true;
    return false;
}

static void add_finding(GPtrArray *findings, const KernelParameter *parameter, const char *cause,
                        const char *hint)
{
    finding_list_add(findings, parameter->at, parameter->text, cause, hint);
}

static void mistake(Parser *parser, const char *cause, const char *hint)
{
    add_finding(parser->effect.mistakes, parser->parameter, cause, hint);
}

static void note(Parser *parser, const char *cause, const char *hint)
{
    add_finding(parser->effect.notes, parser->parameter, cause, hint);
}

/* The kernel reads a number and one letter, and ignores the rest: 1GB is 1G, but 2048 is bytes. */
static bool read_page_size(Parser *parser, const char *value, Pool *pool)
{
    static const char letters[] = "KMG";
    char *end;
    const uint64_t number = MIN(g_ascii_strtoull(value, &end, 0), G_MAXUINT32);
    const char *letter = *end ? strchr(letters, g_ascii_toupper(*end)) : NULL;
    const int shift = letter ? 10 * (int)(letter - letters + 1) : 0;

    parser->skip_next_count = !pool_of_size((int64_t)(number << shift), pool);
    if (parser->skip_next_count)
        mistake(parser, "is not a huge page size on x86-64; it and the count after it are ignored",
                letter ? "write 2M or 1G. Other architectures have other sizes, such as 512M on "
                         "arm64 with 64 kB pages, but labrun judges only x86-64"
                       : "write 2M or 1G; a bare number means bytes");
    return !parser->skip_next_count;
}

static void name_size(Parser *parser, Pool pool)
{
    parser->current = pool;
    parser->any_size_named = true;
    if (!parser->named_by[pool])
        parser->named_by[pool] = parser->parameter;
}

static void on_size(Parser *parser, const char *value)
{
    Pool pool;
    if (!read_page_size(parser, value, &pool))
        return;

    const bool is_uncounted_default = parser->default_named &&
                                      pool == parser->effect.default_pool &&
                                      parser->effect.pages[pool] == 0;
    if (parser->named_by[pool] && !is_uncounted_default) {
        parser->skip_next_count = true;
        mistake(parser, "names a size a second time; it and the count after it are ignored",
                "the first count wins: remove one of the two");
        return;
    }
    name_size(parser, pool);
}

static void set_count(Parser *parser, Pool pool, int64_t pages, const KernelParameter *count)
{
    parser->effect.pages[pool] = pages;
    parser->effect.by_node[pool] = strchr(count->value, ':') ? g_intern_string(count->value) : NULL;
    parser->counted[pool] = true;
}

static void on_default_size(Parser *parser, const char *value)
{
    Pool pool;
    if (parser->default_named) {
        parser->skip_next_count = true;
        mistake(parser, "is a second default size; it and the count after it are ignored",
                "the first wins: remove one of the two");
    } else if (read_page_size(parser, value, &pool)) {
        parser->default_named = true;
        parser->effect.default_pool = pool;
        if (!parser->named_by[pool])
            name_size(parser, pool);
        if (parser->early_count && parser->early_pages)
            set_count(parser, pool, parser->early_pages, parser->early_count);
        parser->early_count = NULL;
    }
}

static bool read_count(Parser *parser, const char *value, int64_t *pages)
{
    *pages = PAGES_AUTO;
    if (streq(value, "auto"))
        return true;

    if (g_regex_match_simple("^\\d{1,9}:\\d{1,9}(,\\d{1,9}:\\d{1,9})*$", value, 0, 0)) {
        *pages = 0;
        for (const char *colon = value; (colon = strchr(colon, ':'));)
            *pages += g_ascii_strtoll(++colon, NULL, 10);
        *pages = MIN(*pages, G_MAXUINT32);
        note(parser, "counts pages per NUMA node",
             "if one of these nodes does not exist, the kernel drops the whole count");
        return true;
    }
    if (!g_ascii_isdigit(*value) || strchr(value, ':')) {
        mistake(parser, "is not a count, and is ignored", "write a number of pages, or auto");
        return false;
    }

    char *end;
    *pages = (int64_t)MIN(g_ascii_strtoull(value, &end, 10), G_MAXUINT32);
    if (*end) {
        g_autofree char *cause = g_strdup_printf("is read as %" PRId64 " pages", *pages);
        mistake(parser, cause, "hugepages takes a number of pages, not a size");
    }
    return true;
}

static void on_count(Parser *parser, const char *value)
{
    int64_t pages;
    if (parser->skip_next_count) {
        parser->skip_next_count = false;
    } else if (parser->any_size_named ? parser->counted[parser->current] : !!parser->early_count) {
        mistake(parser, "is a second count for the same size, and is ignored",
                "the first count wins; put each count right after its own hugepagesz");
    } else if (!read_count(parser, value, &pages)) {
        return;
    } else if (parser->any_size_named) {
        set_count(parser, parser->current, pages, parser->parameter);
    } else {
        parser->early_count = parser->parameter;
        parser->early_pages = pages;
    }
}

static void on_sysctl_count(Parser *parser, const char *value G_GNUC_UNUSED)
{
    parser->sysctl_count = parser->parameter;
}

static void set_mode(Parser *parser, const char *const *modes, const char **mode)
{
    if (!g_strv_contains(modes, parser->parameter->value)) {
        g_autofree char *all = g_strjoinv(", ", (char **)modes);
        g_autofree char *hint = g_strconcat("the modes are: ", all, NULL);
        mistake(parser, "is not a mode, and is ignored", hint);
        return;
    }
    if (*mode && !streq(*mode, parser->parameter->value))
        note(parser, "overrides an earlier mode", "for this parameter the last one wins");
    *mode = g_intern_string(parser->parameter->value);
}

static void on_thp(Parser *parser, const char *value G_GNUC_UNUSED)
{
    set_mode(parser, ARGV("always", "madvise", "never"), &parser->effect.thp);
}

static void on_shmem_thp(Parser *parser, const char *value G_GNUC_UNUSED)
{
    set_mode(parser, ARGV("always", "within_size", "advise", "never", "deny", "force"),
             &parser->effect.shmem_thp);
    note(parser, "is ignored before Linux 6.13",
         "on any kernel, `sysfs` can set kernel/mm/transparent_hugepage/shmem_enabled");
}

/* Checks a list of sizes with their modes, such as 16K-64K:always;2M:inherit. */
static bool check_modes_by_size(Parser *parser, const char *value, const char *modes)
{
    g_autofree char *pattern = g_strdup_printf("^(\\d+[KMG]([-,]\\d+[KMG])*:(%s)(;|$))+$", modes);
    if (g_regex_match_simple(pattern, value, G_REGEX_CASELESS, 0))
        return true;
    g_autofree char *hint =
        g_strdup_printf("write sizes and a mode (%s), as in 16K-64K:always;2M:never", modes);
    mistake(parser, "is not a list of sizes with their modes, and is ignored", hint);
    return false;
}

static void on_thp_anon(Parser *parser, const char *value)
{
    if (!check_modes_by_size(parser, value, "always|inherit|madvise|never"))
        return;
    parser->effect.thp_anon = g_intern_string(value);
    note(parser,
         "sets anonymous THP for these sizes whatever transparent_hugepage says, and turns it off "
         "for the other sizes",
         "only the mode inherit follows transparent_hugepage; before Linux 6.12, thp_anon is "
         "ignored");
}

static void on_thp_shmem(Parser *parser, const char *value)
{
    if (check_modes_by_size(parser, value, "always|inherit|within_size|advise|never"))
        note(parser,
             "sets THP of shared memory for these sizes whatever transparent_hugepage_shmem says, "
             "and turns it off for the other sizes",
             "only the mode inherit follows transparent_hugepage_shmem; before Linux 6.13, both "
             "are ignored");
}

static const struct {
    const char *name;
    void (*apply)(Parser *parser, const char *value); /* NULL for a parameter that is not judged */
} known_parameters[] = {
    {"hugepages", on_count},
    {"hugepagesz", on_size},
    {"default_hugepagesz", on_default_size},
    {"transparent_hugepage", on_thp},
    {"transparent_hugepage_shmem", on_shmem_thp},
    {"thp_anon", on_thp_anon},
    {"thp_shmem", on_thp_shmem},
    {"sysctl.vm.nr_hugepages", on_sysctl_count},
    {"transparent_hugepage_tmpfs", NULL},
    {"hugepage_alloc_threads", NULL},
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static void check_other_parameter(Parser *parser)
{
    const KernelParameter *parameter = parser->parameter;
    const char *name = parameter->name;
    g_autoptr(GPtrArray) names = list_new(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(known_parameters); i++)
        strings_add_once(names, known_parameters[i].name);

    /*
     * Any other name with a dot may belong to a module or a sysctl, and no list has all of those.
     */
    if (matches("^(vm|kernel|fs|net[./](core|ipv4|ipv6|unix|netfilter))[./]", name)) {
        g_autofree char *hint = g_strconcat("write sysctl.", parameter->text, NULL);
        mistake(parser, "is a sysctl without its prefix, and is ignored", hint);
    } else if (matches("^[^.]*huge_?page[^.]*$", name) || closest_word(name, names)) {
        g_autofree char *hint = suggestion(name, names, "huge page parameters");
        mistake(parser, "is not a kernel parameter, and is ignored", hint);
    } else if (g_str_has_prefix(name, "sysctl.") && !parameter->value) {
        mistake(parser, "has no value, and is ignored", "write name=value, with no spaces");
    } else {
        g_ptr_array_add(parser->effect.unjudged, parameter->text);
    }
}

static void apply_parameter(Parser *parser, bool goes_to_init)
{
    const KernelParameter *parameter = parser->parameter;
    for (size_t i = 0; i < G_N_ELEMENTS(known_parameters); i++) {
        if (!streq(parameter->name, known_parameters[i].name))
            continue;
        if (goes_to_init)
            mistake(parser, "stands after --, where the kernel stops reading", "move it before --");
        else if (!parameter->value)
            mistake(parser, "has no value, and is ignored", "write name=value, with no spaces");
        else if (known_parameters[i].apply)
            known_parameters[i].apply(parser, parameter->value);
        else
            g_ptr_array_add(parser->effect.unjudged, parameter->text);
        return;
    }
    if (!goes_to_init && !streq(parameter->text, "--"))
        check_other_parameter(parser);
}

static void finish(Parser *parser)
{
    CmdlineEffect *effect = &parser->effect;
    const Pool standard = effect->default_pool;
    if (parser->early_count && parser->early_pages) {
        if (parser->counted[standard])
            add_finding(effect->mistakes, parser->early_count,
                        "overrides the count that follows hugepagesz=2M",
                        "the first count wins: remove one of the two");
        set_count(parser, standard, parser->early_pages, parser->early_count);
    }
    parser->parameter = parser->sysctl_count;
    if (parser->sysctl_count && read_count(parser, parser->parameter->value, &parser->early_pages))
        set_count(parser, standard, parser->early_pages, parser->sysctl_count);

    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        parser->parameter = parser->named_by[pool];
        if (parser->parameter && !parser->counted[pool] && parser->early_count)
            mistake(parser, "comes after its count, which reserves 2 MB pages instead",
                    "put hugepagesz before the hugepages that it applies to");
        else if (parser->parameter && !parser->counted[pool])
            note(parser, "has no count after it, so it reserves no page",
                 "add hugepages=N or hugepages=auto, unless the pool is filled after boot");
        else if (parser->parameter && pool == POOL_1G && effect->pages[pool] > 0)
            note(parser, "needs a free, aligned gigabyte for each page",
                 "a pool that does not fit is silently smaller; every trial checks its size");
    }
}

CmdlineEffect cmdline_effect(const Cmdline *cmdline)
{
    Parser parser = {
        .effect = {.mistakes = finding_list_new(),
                   .notes = finding_list_new(),
                   .unjudged = g_ptr_array_new()},
    };
    FOR_EACH (Finding, unread, cmdline->unread)
        g_ptr_array_add(parser.effect.mistakes, g_rc_box_acquire(unread));

    bool goes_to_init = false;
    size_t length = 0;
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters) {
        parser.parameter = parameter;
        length += (length > 0) + strlen(parameter->text);
        if (length > LONGEST_CMDLINE) {
            mistake(&parser,
                    "ends beyond byte " G_STRINGIFY(LONGEST_CMDLINE) ", where x86 cuts off",
                    "shorten the cmdline");
            break;
        }
        apply_parameter(&parser, goes_to_init);
        goes_to_init |= streq(parameter->text, "--");
    }
    finish(&parser);
    return parser.effect;
}

void cmdline_effect_clear(CmdlineEffect *effect)
{
    g_clear_pointer(&effect->mistakes, g_ptr_array_unref);
    g_clear_pointer(&effect->notes, g_ptr_array_unref);
    g_clear_pointer(&effect->unjudged, g_ptr_array_unref);
}
