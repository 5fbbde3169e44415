#include "report/answer.h"

#include <math.h>

#include "analysis/levels.h"
#include "analysis/pairing.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/headline.h"
#include "report/selection.h"

#define MOST_FINDINGS 24
#define MOST_NOTES_OF_A_KIND 6
#define MOST_ADVICE 16

static void add_findings(Answer *answer, const Results *results)
{
    const GPtrArray *headline = results_headline(results);
    g_autoptr(GPtrArray) shown = most_notable(headline, MOST_FINDINGS);
    FOR_EACH (const Comparison, effect, shown)
        if (effect->verdict != VERDICT_INCONCLUSIVE || effect->reason)
            g_ptr_array_add(answer->findings, finding_sentence(results, effect));
    FOR_EACH (const Comparison, effect, shown)
        if (effect->verdict == VERDICT_INCONCLUSIVE && !effect->reason)
            g_ptr_array_add(answer->findings, finding_sentence(results, effect));
    if (shown->len < headline->len)
        strings_add(answer->findings, "These are the most notable of %u comparisons. JSON has all.",
                    headline->len);
}

static void note_exceptions(GPtrArray *notes, const Results *results)
{
    const unsigned interactions = results->interactions->len;
    for (unsigned i = 0; i < MIN(interactions, MOST_NOTES_OF_A_KIND); i++)
        g_ptr_array_add(notes, interaction_sentence(results, results->interactions->pdata[i]));
    if (interactions > MOST_NOTES_OF_A_KIND)
        strings_add(notes, "JSON has all %u interactions.", interactions);

    /* The headline has told of a single one. */
    const unsigned divergences = results->divergences->len;
    for (unsigned i = 0; divergences > 1 && i < MIN(divergences, MOST_NOTES_OF_A_KIND); i++)
        g_ptr_array_add(notes,
                        divergence_sentence(&g_array_index(results->divergences, Divergence, i)));
    if (divergences > MOST_NOTES_OF_A_KIND)
        strings_add(notes, "JSON has all %u cases in which cells pull apart.", divergences);
}

static void note_large_factors(GPtrArray *notes, const Results *results)
{
    FOR_EACH (const Pair, factor, results->baseline->levels) {
        g_autoptr(GPtrArray) levels = levels_from(results, factor);
        if (levels->len > MOST_LEVELS_IN_ALL_PAIRS)
            strings_add(
                notes, "The %u levels of %s are compared only with %s. --baseline chooses another.",
                levels->len, factor->name, factor->value);
    }
}

static char *proof_sentence(const Results *results)
{
    if (results->good_trials < results->planned_trials)
        return g_strdup_printf("The campaign is incomplete, with good trials for %d of %d planned.",
                               results->good_trials, results->planned_trials);
    double transactions = 0;
    FOR_EACH (const VariantResult, variant, results->variants)
        FOR_EACH_VALUE (const TransactionCounts, counts, variant->transactions)
            transactions += counts->failures.failed;
    g_autoptr(GPtrArray) failed = list_new(g_free);
    if (results->failed_attempts > 0)
        strings_add(failed, "%s", format_count(results->failed_attempts, "attempt").text);
    if (transactions > 0)
        strings_add(failed, "%.0f transaction%s", transactions, transactions == 1 ? "" : "s");
    if (failed->len == 0)
        return g_strdup_printf("Every trial (%d of %d) proved that its configuration took effect.",
                               results->good_trials, results->planned_trials);
    g_autofree char *list = strings_join(failed, " and ");
    return g_strdup_printf("The figures leave out %s that failed. They are from %s whose "
                           "configuration was proven.",
                           list, format_count(results->good_trials, "trial").text);
}

static void add_notes(Answer *answer, const Results *results)
{
    unsigned with_interval = 0;
    bool lost_to_correction = false;
    FOR_EACH (const Comparison, effect, results_headline(results)) {
        with_interval += effect->estimate.log_ratios.n > 1;
        lost_to_correction |= effect->lost_to_correction;
    }
    note_exceptions(answer->notes, results);
    note_large_factors(answer->notes, results);
    if (lost_to_correction)
        strings_add(answer->notes,
                    "An interval can exclude zero and still be inconclusive. Each is drawn as if "
                    "it were the only comparison, and among %u, chance alone does that too often. "
                    "Verdicts allow for this.",
                    with_interval);
    g_autofree char *proof = proof_sentence(results);
    strings_add(answer->notes, "%s%s", with_interval > 0 ? "Ranges are 95% intervals. " : "",
                proof);
}

static void advise_on_open(GPtrArray *advice, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    for (unsigned i = 0; i < MIN(sizing->open->len, MOST_ADVICE); i++) {
        const Comparison *open = sizing->open->pdata[i];
        g_autofree char *topic = comparison_topic(results, open);
        strings_add(advice, "%s: %s against %s needs about %d rounds (%s).", topic, open->subject,
                    open->baseline, open->rounds_needed,
                    format_hours(open->rounds_needed * sizing->round_seconds).text);
    }
    if (sizing->open->len > MOST_ADVICE)
        strings_add(advice,
                    "Those are the easiest of %u open comparisons. JSON has each one's rounds.",
                    sizing->open->len);
}

/* The open comparisons for which no number of rounds can be given. */
static void advise_on_rest(GPtrArray *advice, const Results *results)
{
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    FOR_EACH (Comparison, effect, results_headline(results))
        if (effect->verdict == VERDICT_INCONCLUSIVE && effect->rounds_needed == 0 &&
            (effect->reason || effect->has_zero || effect->estimate.log_ratios.n > 1))
            g_ptr_array_add(rest, effect);
    g_autoptr(GPtrArray) shown = most_notable(rest, MOST_NOTES_OF_A_KIND);
    FOR_EACH (const Comparison, effect, shown) {
        g_autofree char *topic = comparison_topic(results, effect);
        const char *need = effect->fault.kind == FAULT_RATE_MISSED ? "a rate that both can hold"
                           : effect->reason   ? "the cause of the failures removed"
                           : effect->has_zero ? "a metric that is never 0"
                                              : "a wider margin";
        strings_add(advice, "%s: %s against %s needs %s, not more rounds.", topic, effect->subject,
                    effect->baseline, need);
    }
}

static void add_sizing(Answer *answer, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    if (!isfinite(sizing->seconds) || results_headline(results)->len == 0)
        return;

    advise_on_rest(answer->sizing, results);
    advise_on_open(answer->sizing, results);
    if (sizing->rounds_are_estimated)
        strings_add(answer->sizing,
                    "At this noise, about %d rounds would give each open comparison an 80%% "
                    "chance of a verdict. They would take %s.",
                    sizing->rounds, format_hours(sizing->seconds).text);
    else
        strings_add(answer->sizing, "A campaign of %d rounds takes about %s.", sizing->rounds,
                    format_hours(sizing->seconds).text);
    if (isfinite(sizing->long_round_seconds))
        strings_add(answer->sizing,
                    "Longer measurements are steadier, and need fewer rounds. A pilot with "
                    "--duration=%ds --rounds=%d takes about %s, and its report sizes the study.",
                    STUDY_MEASUREMENT_SECONDS, STUDY_ROUNDS,
                    format_hours(sizing->long_pilot_seconds).text);
    if (results->emulated)
        strings_add(answer->sizing,
                    "Run it where KVM works: an emulator's noise is not hardware's.");
    strings_add(
        answer->sizing,
        "Fix the number of rounds beforehand, and start a new campaign. Adding rounds until "
        "a verdict appears names false winners.");
}

Answer *answer_new(const Results *results)
{
    Answer *answer = g_new(Answer, 1);
    *answer =
        (Answer){headline_text(results), list_new(g_free), list_new(g_free), list_new(g_free)};
    if (results->has_metric)
        add_findings(answer, results);
    add_notes(answer, results);
    add_sizing(answer, results);
    return answer;
}

void answer_free(Answer *answer)
{
    g_free(answer->summary);
    g_ptr_array_unref(answer->findings);
    g_ptr_array_unref(answer->notes);
    g_ptr_array_unref(answer->sizing);
    g_free(answer);
}
