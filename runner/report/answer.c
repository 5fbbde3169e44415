#include "report/answer.h"

#include <math.h>

#include "base/text.h"
#include "report/figures.h"

static char *finding_of(const Comparison *effect, double margin_pct)
{
    const Estimate *estimate = &effect->estimate;
    const ShortText interval = format_interval(estimate->low_pct, estimate->high_pct);
    if (estimate->log_ratios.n == 0)
        return g_strdup_printf("no round has good trials of both %s and %s", effect->subject,
                               effect->baseline);
    if (estimate->log_ratios.n == 1)
        return g_strdup_printf("%s against %s came out at %s, but one round cannot tell that from "
                               "noise",
                               effect->subject, effect->baseline,
                               format_effect(estimate->effect_pct).text);
    if (effect->lost_to_correction)
        return g_strdup_printf("%s looks %s than %s (%s), but that may be chance", effect->subject,
                               estimate->effect_pct > 0 ? "faster" : "slower", effect->baseline,
                               interval.text);
    if (effect->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup_printf("%s against %s is still open, anywhere from %s", effect->subject,
                               effect->baseline, interval.text);
    if (effect->verdict == VERDICT_EQUIVALENT)
        return g_strdup_printf("%s is equivalent to %s, within %g%% (%s)", effect->subject,
                               effect->baseline, margin_pct, interval.text);
    return g_strdup_printf("%s is %s %s than %s (%s)", effect->subject,
                           format_percent(estimate->effect_pct).text, verdict_name(effect->verdict),
                           effect->baseline, interval.text);
}

static void add_findings(Answer *answer, const Results *results, bool settled)
{
    FOR_EACH (const Comparison, effect, results_headline(results)) {
        if ((effect->verdict != VERDICT_INCONCLUSIVE) != settled)
            continue;
        g_autoptr(GString) topic = g_string_new(effect->factor ?: effect->workload);
        if (effect->cell)
            g_string_append_printf(topic, ", scale %d, %s", effect->cell->scale,
                                   format_count(effect->cell->clients, "client").text);
        else if (results->workloads->len > 1)
            g_string_append_printf(topic, ", on %s", effect->workload);
        g_autofree char *finding = finding_of(effect, results->campaign->margin_pct);
        strings_add(answer->findings, "%s: %s.", topic->str, finding);
    }
}

static char *summary_of(const Results *results)
{
    const GPtrArray *headline = results_headline(results);
    unsigned open = 0;
    unsigned equivalent = 0;
    unsigned measured = 0;
    FOR_EACH (const Comparison, effect, headline) {
        open += effect->verdict == VERDICT_INCONCLUSIVE;
        equivalent += effect->verdict == VERDICT_EQUIVALENT;
        measured += effect->estimate.log_ratios.n > 1;
    }

    if (results->good_trials == 0)
        return g_strdup_printf("No answer: there is no good trial.");
    else if (headline->len == 0)
        return g_strdup_printf("There is nothing to compare %s with.", results->baseline->name);
    else if (measured == 0)
        return g_strdup_printf("No answer yet: a comparison needs at least two good rounds.");
    else if (open == headline->len)
        return g_strdup_printf(
            "No answer yet: this campaign can neither show a difference nor rule "
            "one out.");
    else if (equivalent == headline->len)
        return g_strdup_printf("No difference that matters: every effect is within %g%%.",
                               results->campaign->margin_pct);
    else if (open == 0)
        return g_strdup_printf("There is a difference in throughput.");
    else
        return g_strdup_printf("A partial answer: %u of %u comparisons %s a verdict.",
                               headline->len - open, headline->len,
                               headline->len - open == 1 ? "has" : "have");
}

static void add_sizing(Answer *answer, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    if (!isfinite(sizing->seconds) || results_headline(results)->len == 0)
        return;

    if (sizing->rounds_are_estimated)
        strings_add(answer->sizing,
                    "At this noise, about %d rounds would give each open factor effect an 80%% "
                    "chance of a verdict. At %s a round, that is %s.",
                    sizing->rounds, format_duration(sizing->round_seconds).text,
                    format_hours(sizing->seconds).text);
    else
        strings_add(answer->sizing, "A round takes %s, so a campaign of %d rounds takes %s.",
                    format_duration(sizing->round_seconds).text, sizing->rounds,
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
    *answer = (Answer){summary_of(results), list_new(g_free), list_new(g_free), list_new(g_free)};
    if (results->good_trials > 0) {
        add_findings(answer, results, true);
        add_findings(answer, results, false);
    }
    if (results->good_trials == results->planned_trials)
        strings_add(answer->notes,
                    "Every trial (%d of %d) proved that its configuration took effect.",
                    results->good_trials, results->planned_trials);
    else
        strings_add(answer->notes,
                    "The campaign is incomplete, with good trials for %d of %d planned.",
                    results->good_trials, results->planned_trials);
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
