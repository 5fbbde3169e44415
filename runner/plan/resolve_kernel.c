/* Works out the kernel state that a variant's cmdline, sysctl and sysfs settings lead to. */
#include "base/text.h"
#include "plan/resolve.h"

#define BYTES_FOR_BOOTING 256 /* room for the root, the console and the trial's token */
#define SYSCTL_ROOT "/proc/sys/"
#define SYSFS_ROOT "/sys/"
#define THP_FOLDER SYSFS_ROOT "kernel/mm/transparent_hugepage/"

int64_t pages_to_hold(int64_t bytes, Pool pool)
{
    const int64_t page_bytes = pool_page_kb(pool) * KIB;
    return (bytes + page_bytes - 1) / page_bytes;
}

ShortText base_pages_text(const Variant *variant)
{
    ShortText text = variant->base_page_is_guess ? (ShortText){"base"}
                                                 : format_size(variant->page_sizes->base_kb * KIB);
    g_strlcat(text.text, " pages", sizeof text.text);
    return text;
}

bool fail_without_size(const Variant *variant, Position at, const char *subject, int64_t page_bytes,
                       GError **error)
{
    g_autofree char *lack = explain_missing_size(variant->page_sizes, page_bytes);
    g_autofree char *sizes = list_huge_page_sizes(variant->page_sizes, SPELLING_SETTING);
    return fail_at(error, at, "%s: %s %s, where %s runs" HINT "choose %s", subject,
                   format_size(page_bytes).text, lack, variant->name, sizes);
}

/* Tells whether `path` is the pool's `file`, in sysfs or as a sysctl of the default pool. */
static bool is_pool_file(const Variant *variant, const char *path, Pool pool, const char *file)
{
    g_autofree char *in_sysfs = g_strdup_printf("/hugepages/hugepages-%skB/%s",
                                                format_integer(pool_page_kb(pool)).text, file);
    g_autofree char *sysctl = g_strconcat(SYSCTL_ROOT "vm/", file, NULL);
    return g_str_has_suffix(path, in_sysfs) ||
           (streq(path, sysctl) && pool_page_kb(pool) == variant->expected.default_page_kb);
}

bool pool_may_grow(const Variant *variant, Pool pool)
{
    FOR_EACH (const Pair, file, variant->expected.kernel_files)
        if (is_pool_file(variant, file->name, pool, "nr_overcommit_hugepages"))
            return !streq(file->value, "0");
    return false;
}

static Position position_of_file(const Variant *variant, const char *path)
{
    const bool is_sysctl = g_str_has_prefix(path, SYSCTL_ROOT);
    g_autofree char *key = g_strdup(path + strlen(is_sysctl ? SYSCTL_ROOT : SYSFS_ROOT));
    if (is_sysctl)
        g_strdelimit(key, "/", '.');
    return variant_position(variant, variant_setting(variant, is_sysctl ? "sysctl" : "sysfs", key));
}

static bool expect_file(Variant *variant, const Pair *file, GError **error)
{
    Expected *expected = &variant->expected;
    if (streq(file->name, THP_FOLDER "enabled"))
        expected->thp = g_intern_string(file->value);
    if (streq(file->name, THP_FOLDER "shmem_enabled"))
        expected->shmem_thp = g_intern_string(file->value);

    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        if (!is_pool_file(variant, file->name, pool, "nr_hugepages") &&
            !is_pool_file(variant, file->name, pool, "nr_hugepages_mempolicy"))
            continue;
        if (!variant->page_sizes->has_pool[pool])
            return fail_without_size(variant, position_of_file(variant, file->name), "sysfs",
                                     pool_page_kb(pool) * KIB, error);
        int64_t pages;
        if (!parse_integer(file->value, &pages) || pages < 0 || pages > G_MAXINT32)
            return fail_at(error, position_of_file(variant, file->name),
                           "\"%s\" is no count of huge pages" HINT
                           "write a number of pages; auto works only on the cmdline",
                           file->value);
        const bool is_of_one_node = g_str_has_prefix(file->name, SYSFS_ROOT "devices/system/node/");
        expected->pages[pool] = is_of_one_node ? PAGES_UNKNOWN : pages;
    }
    return true;
}

/* Returns the files set by parameters such as sysctl.vm.swappiness=1. Pools have their own proof.
 */
static GPtrArray *sysctls_of(const Cmdline *cmdline)
{
    GPtrArray *files = pairs_new();
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters) {
        if (streq(parameter->text, "--"))
            break;
        if (!g_str_has_prefix(parameter->name, "sysctl.") || !parameter->value ||
            streq(parameter->name, "sysctl.vm.nr_hugepages"))
            continue;
        g_autofree char *name = g_strdup(strchr(parameter->text, '.') + 1);
        name[strcspn(name, "=")] = '\0';
        g_autofree char *path = g_strconcat(SYSCTL_ROOT, g_strdelimit(name, ".", '/'), NULL);
        pairs_set(files, path, parameter->value);
    }
    return files;
}

static bool resolve_files(Variant *variant, GError **error)
{
    GPtrArray *files = variant->applied.kernel_files = pairs_copy(variant->asked->sysctl);
    FOR_EACH (const Pair, file, variant->asked->sysfs)
        pairs_set(files, file->name, file->value);

    variant->expected.kernel_files = sysctls_of(variant->asked->cmdline);
    FOR_EACH (const Pair, file, files) {
        pairs_set(variant->expected.kernel_files, file->name, file->value);
        if (!expect_file(variant, file, error))
            return false;
    }
    return true;
}

static Position position_of_cmdline(const Variant *variant)
{
    return variant_position(variant, variant_setting(variant, NULL, "cmdline")
                                         ?: variant_setting(variant, NULL, "append"));
}

static void warn_of_ignored_settings(Variant *variant, const CmdlineEffect *effect)
{
    const Settings *asked = variant->asked;
    if (asked->cmdline->dropped->len > 0) {
        g_autofree char *place = position_text(position_of_cmdline(variant));
        g_autofree char *dropped = strings_join(asked->cmdline->dropped, " ");
        strings_add(variant->warnings, "%s: left out, as each target boots in its own way: %s",
                    place, dropped);
    }

    const bool has_auto = count_auto_pools(effect) > 0;
    bool has_count = false;
    FOR_EACH_POOL (pool, variant->page_sizes)
        has_count |= effect->pages[pool] > 0;
    if (asked->hugepages >= 0 && !has_auto && has_count) {
        g_autofree char *place = position_text(variant_setting(variant, NULL, "hugepages")->at);
        strings_add(variant->warnings,
                    "%s: `hugepages` changes nothing where the cmdline has no hugepages=auto",
                    place);
    }

    /* PostgreSQL's own default for huge_pages is `try`, so users easily forget to set it. */
    if (!pairs_get(asked->postgres, "huge_pages") &&
        (has_auto || pairs_get(asked->postgres, "huge_page_size"))) {
        g_autofree char *place = position_text(position_of_cmdline(variant));
        strings_add(variant->warnings,
                    "%s: %s prepares for huge pages but runs on %s, since `huge_pages` is "
                    "off unless set",
                    place, variant->name, base_pages_text(variant).text);
    }
}

bool variant_check_cmdline(const Variant *variant, Mistakes *mistakes)
{
    g_auto(CmdlineEffect) effect = cmdline_effect(variant->asked->cmdline, variant->page_sizes);
    FOR_EACH (const Finding, mistake, effect.mistakes)
        error_set_at(mistakes_next(mistakes), mistake->at, "%s, in the cmdline of %s" HINT "%s",
                     mistake->cause, variant->name, mistake->hint);
    if (count_auto_pools(&effect) > 1)
        return fail_at(mistakes_next(mistakes), position_of_cmdline(variant),
                       "%s has hugepages=auto for two page sizes" HINT
                       "the segment uses one pool only: give the other a number",
                       variant->name);
    return effect.mistakes->len == 0;
}

/* A plain count is spread over all nodes, where a segment that is bound to one cannot reach it. */
static char *format_cmdline(const Settings *asked, int64_t auto_pages)
{
    if (asked->numa.policy != NUMA_BIND)
        return cmdline_format(asked->cmdline, auto_pages);

    g_autofree char *on_node =
        g_strdup_printf("hugepages=%d:%s", asked->numa.node, format_integer(auto_pages).text);
    g_autoptr(Cmdline) bound = cmdline_new();
    FOR_EACH (const KernelParameter, parameter, asked->cmdline->parameters) {
        const bool is_auto = streq(parameter->name, "hugepages") && streq(parameter->value, "auto");
        cmdline_add_line(bound, is_auto ? on_node : parameter->text, parameter->at, NULL);
    }
    return cmdline_format(bound, auto_pages);
}

bool resolve_kernel(Variant *variant, GError **error)
{
    const Settings *asked = variant->asked;
    g_auto(CmdlineEffect) effect = cmdline_effect(asked->cmdline, variant->page_sizes);
    warn_of_ignored_settings(variant, &effect);

    Expected *expected = &variant->expected;
    int64_t auto_pages = 0;
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        expected->pages[pool] = effect.pages[pool];
        if (effect.pages[pool] == PAGES_AUTO)
            expected->pages[pool] = auto_pages = asked->hugepages >= 0
                                                     ? asked->hugepages
                                                     : pages_to_hold(variant->segment_bytes, pool);
    }
    expected->default_page_kb = pool_page_kb(effect.default_pool);
    expected->thp = effect.thp;
    expected->shmem_thp = effect.shmem_thp;
    variant->applied.cmdline = format_cmdline(asked, auto_pages);
    if (strlen(variant->applied.cmdline) > LONGEST_CMDLINE - BYTES_FOR_BOOTING)
        return fail_at(error, position_of_cmdline(variant),
                       "the cmdline of %s leaves no room for the parameters that boot it" HINT
                       "shorten it to %d bytes",
                       variant->name, LONGEST_CMDLINE - BYTES_FOR_BOOTING);
    return resolve_files(variant, error);
}
