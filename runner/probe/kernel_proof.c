#include "probe/kernel_proof.h"

#include "base/text.h"
#include "base/units.h"

static bool holds_words(const char *text, const char *words)
{
    g_autofree char *haystack = g_strconcat(" ", text, " ", NULL);
    g_autofree char *needle = g_strconcat(" ", words, " ", NULL);
    return text && strstr(haystack, needle);
}

void prove_fresh_boot(const Facts *facts, const BootIdentity *identity, GPtrArray *proof)
{
    const char *boot_id = facts_text(facts, FACT_BOOT_ID);
    proof_add(proof, "boot id", "a new one", boot_id,
              boot_id && *boot_id && !strings_contain(identity->earlier_boot_ids, boot_id));

    const char *cmdline = facts_text(facts, FACT_CMDLINE);
    g_autofree char *token = g_strconcat("labrun.trial=", identity->token, NULL);
    const bool has_token = holds_words(cmdline, token);
    proof_add(proof, "trial token", token, has_token ? token : cmdline, has_token);

    g_autofree char *parameters = g_strstrip(cmdline_compose("", identity->cmdline, token));
    const bool has_parameters = holds_words(cmdline, parameters);
    proof_add(proof, "cmdline", parameters, has_parameters ? parameters : cmdline, has_parameters);

    proof_compare(proof, "kernel", identity->kernel_release, facts_text(facts, FACT_RELEASE));
}

/* 0 where the kernel or the CPU lacks this page size. */
static int64_t pool_counter(const Facts *facts, Pool pool, const char *counter)
{
    g_autofree char *path = g_strdup_printf("/sys/kernel/mm/hugepages/hugepages-%skB/%s",
                                            format_integer(pool_page_kb(pool)).text, counter);
    int64_t pages;
    return parse_integer(facts_text(facts, path) ?: "", &pages) ? pages : 0;
}

static void prove_pools(const Facts *facts, const Expected *expected, GPtrArray *proof)
{
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        if (expected->pages[pool] == PAGES_UNKNOWN)
            continue;
        /* Surplus pages come and go with their users, where overcommit allows them. */
        const int64_t pages = pool_counter(facts, pool, "nr_hugepages") -
                              pool_counter(facts, pool, "surplus_hugepages");
        g_autofree char *subject =
            g_strdup_printf("pool of %s pages", format_size(pool_page_kb(pool) * KIB).text);
        proof_compare(proof, subject, format_integer(expected->pages[pool]).text,
                      format_integer(pages).text);
    }

    g_autofree char *line = line_after(facts_text(facts, FACT_MEMINFO), "Hugepagesize:");
    int64_t bytes = 0;
    const bool known = line && parse_size(line, &bytes);
    proof_compare(proof, "default huge page", format_size(expected->default_page_kb * KIB).text,
                  known ? format_size(bytes).text : NULL);
}

static void prove_mode(const Facts *facts, const char *subject, const char *path, const char *mode,
                       GPtrArray *proof)
{
    g_autofree char *observed = facts_value(facts, path);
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
           (parse_switch(written, &written_switch) && parse_switch(read, &read_switch) &&
            written_switch == read_switch);
}

void prove_kernel_state(const Facts *facts, const Expected *expected, const GPtrArray *kernel_files,
                        GPtrArray *proof)
{
    prove_pools(facts, expected, proof);
    prove_mode(facts, "THP mode", FACT_THP, expected->thp, proof);
    prove_mode(facts, "THP mode for shmem", FACT_SHMEM_THP, expected->shmem_thp, proof);

    FOR_EACH (const Pair, file, kernel_files) {
        g_autofree char *observed = facts_value(facts, file->name);
        proof_add(proof, file->name, file->value, observed,
                  observed && same_kernel_value(file->value, observed));
    }
}
