#include "probe/kernel_proof.h"

#include "base/text.h"
#include "base/units.h"

/* GRUB turns a="b c" into "a=b c", which is the same to the kernel. */
static char *padded_without_quotes(const char *words)
{
    GString *padded = g_string_new(NULL);
    g_string_printf(padded, " %s ", words ?: "");
    g_string_replace(padded, "\"", "", 0);
    return g_string_free(padded, false);
}

static bool contains_words(const char *text, const char *words)
{
    g_autofree char *haystack = padded_without_quotes(text);
    g_autofree char *needle = padded_without_quotes(words);
    return text && strstr(haystack, needle);
}

void prove_fresh_boot(const Facts *facts, const BootIdentity *identity, GPtrArray *proof)
{
    const char *boot_id = facts_text(facts, FACT_BOOT_ID);
    proof_add(proof, "boot id", "a new one", boot_id,
              boot_id && *boot_id && !strings_contain(identity->earlier_boot_ids, boot_id));

    const char *cmdline = facts_text(facts, FACT_CMDLINE);
    g_autofree char *token = g_strconcat("labrun.trial=", identity->token, NULL);
    const bool has_token = contains_words(cmdline, token);
    proof_add(proof, "trial token", token, has_token ? token : cmdline, has_token);

    g_autofree char *parameters = g_strstrip(cmdline_compose("", identity->cmdline, token));
    const bool has_parameters = contains_words(cmdline, parameters);
    proof_add(proof, "cmdline", parameters, has_parameters ? parameters : cmdline, has_parameters);

    proof_compare(proof, "kernel", identity->kernel_release, facts_text(facts, FACT_RELEASE));
}

/* The kernel reads these parameters before the rest, and some versions then call them unknown. */
static const char *const read_early[] = {
    "nokaslr",
    "pti",
    "nopti",
    "no5lvl",
    "spectre_v2",
    "spectre_v2_user",
    "nospectre_v2",
    "spec_store_bypass_disable",
    "nospec_store_bypass_disable",
    "tsx",
    "split_lock_detect",
    "noxsave",
    "noxsaves",
    "noxsaveopt",
    "dis_ucode_ldr",
    "mem_encrypt",
    NULL,
};

/* A kernel that lacks these parameters has THP off anyway, and another check proves the mode. */
static bool turns_thp_off(const KernelParameter *parameter)
{
    return g_strv_contains(ARGV("transparent_hugepage", "transparent_hugepage_shmem"),
                           parameter->name) &&
           streq(parameter->value, "never");
}

static const char *complaint_about(const char *log, const KernelParameter *parameter)
{
    g_autofree char *escaped = g_regex_escape_string(parameter->name, -1);
    g_auto(GStrv) words = g_strsplit(escaped, "_", -1);
    g_autofree char *name = g_strjoinv("[-_]", words);
    g_autofree char *unknown =
        g_strdup_printf("Unknown (kernel )?command line parameters:?( .*)? \"?%s[=\" ]", name);
    g_autofree char *malformed = g_strdup_printf(
        "(Malformed early option|for parameter) .%s'|(Unsupported|Unable to parse) %s=", name,
        name);

    if (g_regex_match_simple(malformed, log, G_REGEX_RAW, 0))
        return "has a value that the kernel rejects";
    if (g_regex_match_simple(unknown, log, G_REGEX_RAW, 0) &&
        !g_strv_contains(read_early, parameter->name) && !turns_thp_off(parameter))
        return "is unknown to this kernel";
    return NULL;
}

static bool parse_kernel_switch(const char *text, bool *value)
{
    *value = g_ascii_strcasecmp(text, "Y") == 0;
    return *value || g_ascii_strcasecmp(text, "N") == 0 || parse_switch(text, value);
}

/* Only switches are compared: a module may adjust a number or respell a word, and still obey. */
static bool contradicts(const char *asked, const char *observed)
{
    bool on;
    return parse_kernel_switch(asked, &on) && streq(observed, on ? "N" : "Y");
}

/* If several parameters have the same name, the last one counts. */
static const char *final_value(const Cmdline *cmdline, const char *name)
{
    const char *value = NULL;
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters)
        if (streq(parameter->name, name))
            value = parameter->value;
    return value ?: "Y";
}

/*
 * The kernel passes over any MODULE.NAME that it does not know. Not every parameter has a file in
 * sysfs, so a missing file is a mistake only if the module says so, or has a similar name.
 */
static char *find_module_mistake(const Facts *facts, const Cmdline *cmdline,
                                 const KernelParameter *parameter)
{
    g_auto(GStrv) parts = g_strsplit(parameter->name, ".", 2);
    if (g_strv_length(parts) != 2)
        return NULL;
    g_autofree char *folder = g_strdup_printf("/sys/module/%s/parameters/", parts[0]);
    g_autofree char *path = g_strconcat(folder, parts[1], NULL);
    g_autofree char *observed = facts_value(facts, path);
    if (observed)
        return contradicts(final_value(cmdline, parameter->name), observed)
                   ? g_strdup_printf("reads back as %s", observed)
                   : NULL;

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Pair, file, facts->files)
        if (g_str_has_prefix(file->name, folder))
            g_ptr_array_add(names, file->name + strlen(folder));
    const char *meant = closest_word(parts[1], names);
    if (meant)
        return g_strdup_printf("is unknown to its module, which has %s", meant);
    g_autofree char *ignored = g_strdup_printf("%s: unknown parameter '%s'", parts[0], parts[1]);
    return strstr(facts_text(facts, FACT_COMPLAINTS) ?: "", ignored)
               ? g_strdup("is unknown to its module")
               : NULL;
}

/* A kernel that lacks a mode boots with its default. One with a fixed mode may have the right one.
 */
static void prove_preemption(const Facts *facts, const char *asked, GPtrArray *proof)
{
    const char *mode = facts_text(facts, FACT_PREEMPTION) ?: "";
    const bool is_lacking =
        *mode && !streq(mode, asked) &&
        strstr(facts_text(facts, FACT_COMPLAINTS) ?: "", "Preempt: unsupported mode") != NULL;
    g_autofree char *observed =
        g_strconcat(*mode ? mode : "a mode that the kernel does not show",
                    is_lacking ? ", since this kernel lacks that mode" : NULL, NULL);
    proof_add(proof, "preemption mode", asked, observed, *mode && streq(mode, asked));
}

void prove_parameters_known(const Facts *facts, const Cmdline *cmdline, GPtrArray *proof)
{
    const char *log = facts_text(facts, FACT_COMPLAINTS) ?: "";
    const char *preemption = NULL;
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters) {
        if (streq(parameter->text, "--"))
            break;
        if (streq(parameter->name, "preempt") && parameter->value) {
            preemption = parameter->value;
            continue;
        }
        g_autofree char *complaint = g_strdup(complaint_about(log, parameter))
                                         ?: find_module_mistake(facts, cmdline, parameter);
        proof_compare(proof, parameter->text, "draws no complaint",
                      complaint ?: "draws no complaint");
    }
    if (preemption)
        prove_preemption(facts, preemption, proof);
}

void prove_base_page(const Facts *facts, const Expected *expected, GPtrArray *proof)
{
    const int64_t bytes = facts_base_page_bytes(facts);
    proof_compare(proof, "base page size", format_size(expected->page_sizes->base_kb * KIB).text,
                  bytes ? format_size(bytes).text : NULL);
}

/* Returns 0 if the kernel or the CPU lacks this page size. */
static int64_t pool_counter(const Facts *facts, Pool pool, const char *counter)
{
    g_autofree char *path = g_strdup_printf("/sys/kernel/mm/hugepages/hugepages-%skB/%s",
                                            format_integer(pool_page_kb(pool)).text, counter);
    return facts_pages(facts, path);
}

static void prove_pools(const Facts *facts, const Expected *expected, GPtrArray *proof)
{
    FOR_EACH_POOL (pool, expected->page_sizes) {
        if (expected->pages[pool] == PAGES_UNKNOWN)
            continue;
        /* Surplus pages come and go with their users, where overcommit allows them. */
        const int64_t pages = pool_counter(facts, pool, "nr_hugepages") -
                              pool_counter(facts, pool, "surplus_hugepages");
        g_autofree char *subject = g_strdup_printf("pool of %s pages", page_size_text(pool).text);
        proof_compare(proof, subject, format_integer(expected->pages[pool]).text,
                      format_integer(pages).text);
    }

    /* A kernel without hugetlb has no default size. A variant that needs it fails on its pool. */
    const int64_t bytes = facts_memory_bytes(facts, "Hugepagesize:");
    if (bytes > 0)
        proof_compare(proof, "default huge page", format_size(expected->default_page_kb * KIB).text,
                      format_size(bytes).text);
}

/* A kernel without THP has no files for its modes, and never uses it. */
static char *read_value(const Facts *facts, const char *path)
{
    const bool lacks_thp = facts_text(facts, FACT_MEMINFO) && !facts_text(facts, FACT_THP);
    return lacks_thp && g_str_has_prefix(path, THP_FOLDER) ? g_strdup("never")
                                                           : facts_value(facts, path);
}

static void prove_mode(const Facts *facts, const char *subject, const char *path, const char *mode,
                       GPtrArray *proof)
{
    g_autofree char *observed = read_value(facts, path);
    if (mode)
        proof_compare(proof, subject, mode, observed);
}

/* The kernel prints lists with its own spacing, and switches in its own words. */
static bool same_kernel_value(const char *written, const char *read)
{
    g_auto(GStrv) written_words = g_regex_split_simple("\\s+", written, G_REGEX_RAW, 0);
    g_auto(GStrv) read_words = g_regex_split_simple("\\s+", read, G_REGEX_RAW, 0);
    bool written_switch, read_switch;
    return g_strv_equal((const char *const *)written_words, (const char *const *)read_words) ||
           (parse_kernel_switch(written, &written_switch) &&
            parse_kernel_switch(read, &read_switch) && written_switch == read_switch);
}

void prove_kernel_state(const Facts *facts, const Expected *expected, GPtrArray *proof)
{
    prove_pools(facts, expected, proof);
    prove_mode(facts, "THP mode", FACT_THP, expected->thp, proof);
    prove_mode(facts, "THP mode for shmem", FACT_SHMEM_THP, expected->shmem_thp, proof);

    FOR_EACH (const Pair, file, expected->kernel_files) {
        g_autofree char *observed = read_value(facts, file->name);
        proof_add(proof, file->name, file->value, observed,
                  observed && same_kernel_value(file->value, observed));
    }
}
