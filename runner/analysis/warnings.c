/* Gathers what a reader must know before trusting the figures of a campaign. */
#include "analysis/analysis_steps.h"

#include "base/units.h"
#include "target/kinds.h"

char *join_at_most(const GPtrArray *strings, const char *separator, unsigned most)
{
    GString *text = g_string_new(NULL);
    for (unsigned index = 0; index < MIN(strings->len, most); index++)
        g_string_append_printf(text, "%s%s", index ? separator : "",
                               (const char *)strings->pdata[index]);
    if (strings->len > most)
        g_string_append_printf(text, " and %u more", strings->len - most);
    return g_string_free(text, false);
}

static void warn_of_preloading(Results *results)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const VariantRecord, variant, results->campaign->variants)
        if (variant->preloads_hugetlb)
            g_ptr_array_add(names, variant->name);
    if (names->len == 0)
        return;

    g_autofree char *list = join_at_most(names, ", ", MOST_LISTED);
    strings_add(results->warnings,
                "sysv_hugetlb is not stock PostgreSQL, which cannot put System V memory on huge "
                "pages. In %s, a preloaded library added SHM_HUGETLB, with the server's own "
                "huge_pages off.",
                list);
}

static void warn_of_lost_trials(Results *results)
{
    const int bad = results->planned_trials - results->good_trials - results->missing_trials;
    if (bad > 0)
        strings_add(results->warnings, "%d of %s failed, and gave no number.", bad,
                    format_count(results->planned_trials, "planned trial").text);
    if (results->missing_trials > 0)
        strings_add(
            results->warnings,
            "%d of %s %s not finished: the campaign still runs, or stopped and awaits `labrun "
            "resume`%s.",
            results->missing_trials, format_count(results->planned_trials, "planned trial").text,
            results->missing_trials == 1 ? "has" : "have",
            results->campaign->machines->len > 0 && !results->campaign->shard.count
                ? ", or a shard was not merged"
                : "");
}

/* A variant that crashes in one attempt of two must not look as sound as the others. */
static void warn_of_retries(Results *results)
{
    g_autoptr(GPtrArray) counts = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants) {
        g_autoptr(GHashTable) failed_rounds = g_hash_table_new(NULL, NULL);
        unsigned count = 0;
        FOR_EACH (const TrialResult, attempt, variant->trials) {
            const TrialRecord *trial = attempt->record;
            if (trial->status == TRIAL_FAILED)
                g_hash_table_add(failed_rounds, GINT_TO_POINTER(trial->round));
            count += trial_counts(attempt) &&
                     g_hash_table_contains(failed_rounds, GINT_TO_POINTER(trial->round));
        }
        if (count > 0)
            strings_add(counts, "%s of %s", format_count(count, "trial").text,
                        variant->record->name);
    }
    g_autofree char *list = join_at_most(counts, ", ", MOST_LISTED);
    if (counts->len > 0)
        strings_add(results->warnings,
                    "%s succeeded only when tried again. The numbers leave out the failed "
                    "attempts, which may matter more.",
                    list);
}

static void warn_of_gaps(Results *results, const GPtrArray *family, const char *noun)
{
    int lacking_rounds = 0;
    int lacking_pairs = 0;
    FOR_EACH (const Comparison, comparison, family) {
        lacking_rounds += comparison->rounds_left_out > 0;
        lacking_pairs += comparison->pairs_left_out > 0;
    }
    if (lacking_rounds > 0)
        strings_add(results->warnings,
                    "Rounds in which a variant has no good trial are left out of %d of %s.",
                    lacking_rounds, format_count(family->len, noun).text);
    if (lacking_pairs > 0)
        strings_add(
            results->warnings,
            "Pairs of variants in which one has no good trial are left out of %d of %s. Such a "
            "round averages the remaining pairs, which misleads if the factors interact.",
            lacking_pairs, format_count(family->len, noun).text);
}

static void warn_of_missed_rate(Results *results, const Cell *cell)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) rates = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants) {
        const TransactionCounts *counts = variant_transactions(variant, cell);
        if (!counts->misses_rate || counts->skips_many)
            continue;
        g_ptr_array_add(names, variant->record->name);
        strings_add_once(rates, format_number(counts->rate).text);
    }
    g_autofree char *list = join_at_most(names, ", ", MOST_LISTED);
    g_autofree char *rate = join_at_most(rates, " or ", MOST_LISTED);
    g_autofree char *place = cell_name(cell);
    if (names->len > 0)
        strings_add(results->warnings,
                    "%s could not hold the rate of %s tps on %s. Latency is then mostly the wait "
                    "in a backlog, which grows with the duration. Lower the rate, or add clients.",
                    list, rate, place);
}

static void warn_of_rate(Results *results, const Cell *cell)
{
    /* A list of rates is meant to find the rate that is too high, and its table shows that. */
    if (!cell->curve)
        warn_of_missed_rate(results, cell);
    if (cell->rate > 0 && cell->metric->is_throughput)
        strings_add_once(
            results->warnings,
            "A workload with a rate limit is judged by throughput, as you asked. Every variant "
            "that holds the rate has the same tps, however slow it is, so judge " METRIC_LATENCY
            " instead.");
}

void add_warnings(Results *results)
{
    const TargetWords *words = target_words(results->campaign->target);
    if (results->emulated)
        strings_add(results->warnings,
                    "%s emulated: these timings do not carry over to hardware. The proof "
                    "of each configuration holds all the same.",
                    words->emulated_subject);
    if (words->caveat)
        strings_add(results->warnings, "%s", words->caveat);
    if (results->campaign->quick)
        strings_add(results->warnings, "This was a --quick run: it shows that the matrix works, "
                                       "but is too short for conclusions.");
    if (results->campaign->shard.count > 1)
        strings_add(results->warnings,
                    "This is shard %d of %d. Judge the whole campaign, which `labrun merge` joins.",
                    results->campaign->shard.number, results->campaign->shard.count);
    warn_of_preloading(results);
    warn_of_lost_trials(results);
    warn_of_retries(results);
    if (results->has_metric) {
        warn_of_gaps(results, results->factor_effects, "factor effect");
        warn_of_gaps(results, results->comparisons, "variant comparison");
    }
    FOR_EACH (const Cell, cell, results->cells)
        warn_of_rate(results, cell);
    warn_of_differing_work(results);
    warn_of_machine_differences(results);
    warn_of_environment(results);
    warn_of_conditions(results);
    warn_of_trends(results);
    FOR_EACH (const char, warning, results->campaign->warnings)
        strings_add_once(results->warnings, warning);
}
