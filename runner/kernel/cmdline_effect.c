#include "kernel/cmdline_effect.h"

#include "base/process.h"
#include "base/text.h"
#include "kernel/cmdline_pools.h"

/* Shared memory lies in the page cache, whose largest pages hold this many base pages. */
#define MOST_PAGES_IN_CACHED_PAGE 2048

static void set_mode(CmdlineParser *parser, const char *const *modes, const char **mode)
{
    if (!g_strv_contains(modes, parser->parameter->value)) {
        g_autofree char *all = g_strjoinv(", ", (char **)modes);
        g_autofree char *hint = g_strconcat("the modes are: ", all, NULL);
        parser_mistake(parser, "is not a mode, and is ignored", hint);
        return;
    }
    if (*mode && !streq(*mode, parser->parameter->value))
        parser_note(parser, "overrides an earlier mode", "for this parameter the last one wins");
    *mode = g_intern_string(parser->parameter->value);
}

static void on_thp(CmdlineParser *parser, const char *value G_GNUC_UNUSED)
{
    set_mode(parser, ARGV("always", "madvise", "never"), &parser->effect->thp);
}

static void on_shmem_thp(CmdlineParser *parser, const char *value G_GNUC_UNUSED)
{
    set_mode(parser, ARGV("always", "within_size", "advise", "never", "deny", "force"),
             &parser->effect->shmem_thp);
    parser_note(parser, "is ignored before Linux 6.13",
                "on any kernel, `sysfs` can set kernel/mm/transparent_hugepage/shmem_enabled");
}

/* What a parameter such as thp_anon takes. */
typedef struct {
    const char *modes;
    int64_t least_kb;
    int64_t most_kb;
} ModesBySize;

static bool is_thp_size(int64_t bytes, ModesBySize rule)
{
    return bytes >= rule.least_kb * KIB && bytes <= rule.most_kb * KIB && !(bytes & (bytes - 1));
}

static bool has_only_thp_sizes(const char *value, ModesBySize rule)
{
    g_auto(GStrv) ranges = g_regex_split_simple(",|:\\w+;?", value, 0, 0);
    for (char **range = ranges; *range && **range; range++) {
        const char *dash = strchr(*range, '-');
        const int64_t first = read_kernel_size(*range);
        const int64_t last = dash ? read_kernel_size(dash + 1) : first;
        if (!is_thp_size(first, rule) || !is_thp_size(last, rule) || first > last)
            return false;
    }
    return true;
}

/* Checks a list of sizes with their modes, such as 16K-64K:always;2M:inherit. */
static bool check_modes_by_size(CmdlineParser *parser, const char *value, ModesBySize rule)
{
    const ShortText least = spell_page_size(rule.least_kb, SPELLING_CMDLINE);
    const ShortText most = spell_page_size(rule.most_kb, SPELLING_CMDLINE);
    g_autofree char *pattern =
        g_strdup_printf("^(\\d\\w*(-\\d\\w*)?(,\\d\\w*(-\\d\\w*)?)*:(%s))(;(?1))*$", rule.modes);
    if (!g_regex_match_simple(pattern, value, 0, 0)) {
        g_autofree char *hint =
            g_strdup_printf("write sizes and a mode (%s), as in %s-1M:always;%s:never", rule.modes,
                            least.text, most.text);
        parser_mistake(parser, "is not a list of sizes with their modes, and is ignored", hint);
        return false;
    }
    if (has_only_thp_sizes(value, rule))
        return true;
    g_autofree char *cause = g_strdup_printf(
        "names a size or a range of THP that is not on %s, and is ignored", parser->sizes->title);
    g_autofree char *hint =
        g_strdup_printf("write powers of two from %s to %s, with the smaller end of a range first",
                        least.text, most.text);
    parser_mistake(parser, cause, hint);
    return false;
}

static void on_thp_anon(CmdlineParser *parser, const char *value)
{
    const int64_t base_kb = parser->sizes->base_kb;
    const ModesBySize rule = {"always|inherit|madvise|never", 4 * base_kb, thp_page_kb(base_kb)};
    if (!check_modes_by_size(parser, value, rule))
        return;
    const char *earlier = parser->effect->thp_anon;
    g_autofree char *all = g_strconcat(earlier ?: "", earlier ? ";" : "", value, NULL);
    parser->effect->thp_anon = g_intern_string(all);
    parser_note(
        parser,
        "sets anonymous THP for these sizes whatever transparent_hugepage says, and turns it off "
        "for the other sizes",
        "only the mode inherit follows transparent_hugepage; before Linux 6.12, thp_anon is "
        "ignored");
}

static void on_thp_shmem(CmdlineParser *parser, const char *value)
{
    const int64_t base_kb = parser->sizes->base_kb;
    const ModesBySize rule = {"always|inherit|within_size|advise|never", 2 * base_kb,
                              MIN(thp_page_kb(base_kb), MOST_PAGES_IN_CACHED_PAGE * base_kb)};
    if (check_modes_by_size(parser, value, rule))
        parser_note(
            parser,
            "sets THP of shared memory for these sizes whatever transparent_hugepage_shmem says, "
            "and turns it off for the other sizes",
            "only the mode inherit follows transparent_hugepage_shmem; before Linux 6.13, both "
            "are ignored");
}

/* Which of these modes a kernel has, only a trial can tell. */
static void on_preempt(CmdlineParser *parser, const char *value G_GNUC_UNUSED)
{
    const char *mode = NULL;
    set_mode(parser, ARGV("none", "voluntary", "full", "lazy"), &mode);
}

static const struct {
    const char *name;
    void (*apply)(CmdlineParser *parser,
                  const char *value); /* NULL for a parameter that is not judged */
} known_parameters[] = {
    {"hugepages", pools_on_count},
    {"hugepagesz", pools_on_size},
    {"default_hugepagesz", pools_on_default_size},
    {"transparent_hugepage", on_thp},
    {"transparent_hugepage_shmem", on_shmem_thp},
    {"thp_anon", on_thp_anon},
    {"thp_shmem", on_thp_shmem},
    {"sysctl.vm.nr_hugepages", pools_on_sysctl_count},
    {"hugetlb_cma", pools_on_cma},
    {"preempt", on_preempt},
    {"transparent_hugepage_tmpfs", NULL},
    {"hugepage_alloc_threads", NULL},
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static void check_other_parameter(CmdlineParser *parser)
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
        parser_mistake(parser, "is a sysctl without its prefix, and is ignored", hint);
    } else if (matches("^[^.]*huge_?page[^.]*$", name) || closest_word(name, names)) {
        g_autofree char *hint = suggestion(name, names, "huge page parameters");
        parser_mistake(parser, "is not a kernel parameter, and is ignored", hint);
    } else if (g_str_has_prefix(name, "sysctl.") && !parameter->value) {
        parser_mistake(parser, "has no value, and is ignored", "write name=value, with no spaces");
    } else {
        g_ptr_array_add(parser->effect->unjudged, parameter->text);
    }
}

static void apply_parameter(CmdlineParser *parser, bool goes_to_init)
{
    const KernelParameter *parameter = parser->parameter;
    for (size_t i = 0; i < G_N_ELEMENTS(known_parameters); i++) {
        if (!streq(parameter->name, known_parameters[i].name))
            continue;
        if (goes_to_init)
            parser_mistake(parser, "stands after --, where the kernel stops reading",
                           "move it before --");
        else if (!parameter->value)
            parser_mistake(parser, "has no value, and is ignored",
                           "write name=value, with no spaces");
        else if (known_parameters[i].apply)
            known_parameters[i].apply(parser, parameter->value);
        else
            g_ptr_array_add(parser->effect->unjudged, parameter->text);
        return;
    }
    if (!goes_to_init && !streq(parameter->text, "--"))
        check_other_parameter(parser);
}

CmdlineEffect cmdline_effect(const Cmdline *cmdline, const PageSizes *sizes)
{
    CmdlineEffect effect = {.default_pool = sizes->default_pool,
                            .mistakes = finding_list_new(),
                            .notes = finding_list_new(),
                            .unjudged = g_ptr_array_new()};
    CmdlineParser parser = {.sizes = sizes, .effect = &effect};
    FOR_EACH (Finding, unread, cmdline->unread)
        g_ptr_array_add(effect.mistakes, g_rc_box_acquire(unread));

    bool goes_to_init = false;
    size_t length = 0;
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters) {
        parser.parameter = parameter;
        length += (length > 0) + strlen(parameter->text);
        if (length > LONGEST_CMDLINE) {
            parser_mistake(
                &parser, "ends beyond byte " G_STRINGIFY(LONGEST_CMDLINE) ", where Linux cuts off",
                "shorten the cmdline");
            break;
        }
        apply_parameter(&parser, goes_to_init);
        goes_to_init |= streq(parameter->text, "--");
    }
    pools_finish(&parser);
    return effect;
}

int count_auto_pools(const CmdlineEffect *effect)
{
    int count = 0;
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        count += effect->pages[pool] == PAGES_AUTO;
    return count;
}

void cmdline_effect_clear(CmdlineEffect *effect)
{
    g_clear_pointer(&effect->mistakes, g_ptr_array_unref);
    g_clear_pointer(&effect->notes, g_ptr_array_unref);
    g_clear_pointer(&effect->unjudged, g_ptr_array_unref);
}
