#include "report/answer.h"

#include <math.h>

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"

/* How the headline's comparisons came out. */
typedef struct {
    unsigned all;
    unsigned open;
    unsigned with_interval;
    unsigned with_zero;
    unsigned lost_to_correction;
    unsigned differences;
    const Comparison *largest; /* of the differences, or NULL */
} Tally;

static Tally tally_of(const GPtrArray *headline)
{
    Tally tally = {.all = headline->len};
    FOR_EACH (const Comparison, effect, headline) {
        tally.open += effect->verdict == VERDICT_INCONCLUSIVE;
        tally.with_interval += effect->estimate.log_ratios.n > 1;
        tally.with_zero += effect->has_zero;
        tally.lost_to_correction += effect->lost_to_correction;
        if (effect->verdict != VERDICT_FASTER && effect->verdict != VERDICT_SLOWER)
            continue;
        tally.differences++;
        if (!tally.largest ||
            fabs(effect->estimate.log_ratios.mean) > fabs(tally.largest->estimate.log_ratios.mean))
            tally.largest = effect;
    }
    return tally;
}

/* NULL where there are figures to judge. */
static char *lack_of_figures(const Results *results, const Tally *tally)
{
    const char *metric = results->metric->label;
    if (results->good_trials == 0)
        return g_strdup("No answer: there is no good trial.");
    if (!results->has_metric)
        return g_strdup_printf("No answer: the figure for %s is not available in these results.",
                               metric);
    if (tally->all == 0)
        return g_strdup_printf("There is nothing to compare %s with.", results->baseline->name);
    if (tally->with_zero > 0 && !tally->largest)
        return g_strdup_printf(
            "No full answer: the figure for %s is 0 in some trials, which gives no "
            "ratio. The tables have its means.",
            metric);
    if (tally->with_interval > 0)
        return NULL;
    FOR_EACH (const VariantResult, variant, results->variants)
        if (variant->record == results->baseline && variant->good_rounds == 0)
            return g_strdup_printf("No answer: the baseline, %s, has no good trial.",
                                   results->baseline->name);
    return g_strdup("No answer yet: a comparison needs at least two good rounds.");
}

/* A cell in which a variant loses, though it wins in another of the same workload; or NULL. */
static const Comparison *find_reversal(const Results *results)
{
    FOR_EACH (const Comparison, loss, results->comparisons) {
        if (loss->verdict != VERDICT_SLOWER)
            continue;
        FOR_EACH (const Comparison, gain, results->comparisons)
            if (gain->verdict == VERDICT_FASTER && streq(gain->subject, loss->subject) &&
                streq(gain->workload, loss->workload))
                return loss;
    }
    return NULL;
}

static void append_reversal(GString *text, const Results *results)
{
    const Comparison *loss = find_reversal(results);
    if (!loss)
        return;
    g_autofree char *claim = finding_claim(results, loss);
    g_autofree char *place = cell_name(loss->cell);
    g_string_append_printf(text, " Read the cells: %s on %s, but the reverse holds in another.",
                           claim, place);
}

static char *conclusion(const Results *results, const Tally *tally)
{
    const char *metric = results->metric->label;
    if (tally->largest) {
        g_autofree char *claim = finding_claim(results, tally->largest);
        g_autofree char *place = tally->largest->cell ? cell_name(tally->largest->cell)
                                                      : g_strdup(tally->largest->workload);
        const bool say_where = tally->largest->cell || results->workloads->len > 1;
        return g_strconcat(tally->differences > 1 ? "The largest difference: " : "", claim,
                           say_where ? " on " : "", say_where ? place : "", ".", NULL);
    }
    if (results->interactions->len > 0)
        return g_strdup_printf(
            "No level wins on average, but there are differences in %s: the factors interact.",
            metric);
    if (find_reversal(results))
        return g_strdup_printf("No level wins on average, but there are differences in %s: they "
                               "depend on the scale or the clients.",
                               metric);
    if (tally->open == tally->all)
        return g_strdup_printf(
            "No answer yet: this campaign can neither show a difference in %s nor rule one out.",
            metric);
    if (tally->open > 0)
        return g_strdup_printf(
            "A partial answer: the effects on %s that are settled lie within %g%%.", metric,
            results->campaign->margin_pct);
    return g_strdup_printf("No difference in %s that matters: every effect is within %g%%.", metric,
                           results->campaign->margin_pct);
}

static char *summary_of(const Results *results, const Tally *tally)
{
    char *lack = lack_of_figures(results, tally);
    if (lack)
        return lack;

    g_autofree char *found = conclusion(results, tally);
    GString *text = g_string_new(found);
    if (tally->largest && results->interactions->len > 0)
        g_string_append(text, " That is an average, and the factors interact.");
    append_reversal(text, results);
    if (tally->open > 0 && tally->open < tally->all)
        g_string_append_printf(text, " %u of %u comparisons %s still open.", tally->open,
                               tally->all, tally->open == 1 ? "is" : "are");
    if (results->sizing.rounds_are_estimated && isfinite(results->sizing.seconds))
        g_string_append_printf(text, " To know would take about %d rounds (%s).",
                               results->sizing.rounds, format_hours(results->sizing.seconds).text);
    return g_string_free(text, false);
}

static void add_findings(Answer *answer, const Results *results, bool settled)
{
    FOR_EACH (const Comparison, effect, results_headline(results))
        if ((effect->verdict != VERDICT_INCONCLUSIVE) == settled)
            g_ptr_array_add(answer->findings, finding_sentence(results, effect));
}

static void add_notes(Answer *answer, const Results *results, const Tally *tally)
{
    FOR_EACH (const Interaction, interaction, results->interactions)
        g_ptr_array_add(answer->notes, interaction_sentence(results, interaction));
    if (tally->lost_to_correction > 0)
        strings_add(answer->notes,
                    "An interval can exclude zero and still be inconclusive. Each is drawn as if "
                    "it were the only comparison, and among %u, chance alone does that too often. "
                    "Verdicts allow for this.",
                    tally->with_interval);

    const char *ranges = tally->with_interval > 0 ? "Ranges are 95% intervals. " : "";
    if (results->good_trials == results->planned_trials)
        strings_add(answer->notes,
                    "%sEvery trial (%d of %d) proved that its configuration took effect.", ranges,
                    results->good_trials, results->planned_trials);
    else
        strings_add(answer->notes,
                    "%sThe campaign is incomplete, with good trials for %d of %d planned.", ranges,
                    results->good_trials, results->planned_trials);
}

static void add_sizing(Answer *answer, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    if (!isfinite(sizing->seconds) || results_headline(results)->len == 0)
        return;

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
    const Tally tally = tally_of(results_headline(results));
    Answer *answer = g_new(Answer, 1);
    *answer =
        (Answer){summary_of(results, &tally), list_new(g_free), list_new(g_free), list_new(g_free)};
    if (results->has_metric) {
        add_findings(answer, results, true);
        add_findings(answer, results, false);
    }
    add_notes(answer, results, &tally);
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
