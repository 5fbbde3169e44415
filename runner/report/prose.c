#include "report/prose.h"

#include <math.h>

#include "report/figures.h"
#include "report/page.h"

#define BULLET "  * "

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

/* Where no two variants differ in one factor alone, the cells are all there is. */
static const GPtrArray *headline_of(const Results *results)
{
    return results->factor_effects->len > 0 ? results->factor_effects : results->comparisons;
}

static void add_findings(GString *page, const Results *results, bool settled)
{
    FOR_EACH (const Comparison, effect, headline_of(results)) {
        if ((effect->verdict != VERDICT_INCONCLUSIVE) != settled)
            continue;
        g_autoptr(GString) topic = g_string_new(effect->factor ?: effect->workload);
        if (effect->cell)
            g_string_append_printf(topic, ", scale %d, %s", effect->cell->scale,
                                   format_count(effect->cell->clients, "client").text);
        else if (results->workloads->len > 1)
            g_string_append_printf(topic, ", on %s", effect->workload);
        g_autofree char *finding = finding_of(effect, results->campaign->margin_pct);
        page_line(page, BULLET, "%s: %s.", topic->str, finding);
    }
}

static void add_summary(GString *page, const Results *results)
{
    const GPtrArray *headline = headline_of(results);
    unsigned open = 0;
    unsigned equivalent = 0;
    unsigned measured = 0;
    FOR_EACH (const Comparison, effect, headline) {
        open += effect->verdict == VERDICT_INCONCLUSIVE;
        equivalent += effect->verdict == VERDICT_EQUIVALENT;
        measured += effect->estimate.log_ratios.n > 1;
    }

    if (results->good_trials == 0)
        page_paragraph(page, "No answer: there is no good trial.");
    else if (headline->len == 0)
        page_paragraph(page, "There is nothing to compare %s with.", results->baseline->name);
    else if (measured == 0)
        page_paragraph(page, "No answer yet: a comparison needs at least two good rounds.");
    else if (open == headline->len)
        page_paragraph(page, "No answer yet: this campaign can neither show a difference nor rule "
                             "one out.");
    else if (equivalent == headline->len)
        page_paragraph(page, "No difference that matters: every effect is within %g%%.",
                       results->campaign->margin_pct);
    else if (open == 0)
        page_paragraph(page, "There is a difference in throughput.");
    else
        page_paragraph(page, "A partial answer: %u of %u comparisons %s a verdict.",
                       headline->len - open, headline->len,
                       headline->len - open == 1 ? "has" : "have");
}

void prose_answer(GString *page, const Results *results)
{
    add_summary(page, results);
    if (results->good_trials > 0) {
        page_gap(page);
        add_findings(page, results, true);
        add_findings(page, results, false);
    }

    if (results->good_trials == results->planned_trials)
        page_paragraph(page, "Every trial (%d of %d) proved that its configuration took effect.",
                       results->good_trials, results->planned_trials);
    else
        page_paragraph(page, "The campaign is incomplete, with good trials for %d of %d planned.",
                       results->good_trials, results->planned_trials);
    if (results->emulated)
        page_line(page, "", "The VMs were emulated: these timings do not carry over to hardware.");
}

void prose_sizing(GString *page, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    if (!isfinite(sizing->seconds) || headline_of(results)->len == 0)
        return;

    page_heading(page, "Sizing a real study");
    if (sizing->rounds_are_estimated)
        page_line(page, BULLET,
                  "At this noise, about %d rounds would give each open factor effect an 80%% "
                  "chance of a verdict. At %s a round, that is %s.",
                  sizing->rounds, format_duration(sizing->round_seconds).text,
                  format_hours(sizing->seconds).text);
    else
        page_line(page, BULLET, "A round takes %s, so a campaign of %d rounds takes %s.",
                  format_duration(sizing->round_seconds).text, sizing->rounds,
                  format_hours(sizing->seconds).text);
    if (isfinite(sizing->long_round_seconds))
        page_line(page, BULLET,
                  "Longer measurements are steadier, and need fewer rounds. A pilot with "
                  "--duration=%ds --rounds=%d takes about %s, and its report sizes the study.",
                  STUDY_MEASUREMENT_SECONDS, STUDY_ROUNDS,
                  format_hours(sizing->long_pilot_seconds).text);
    if (results->emulated)
        page_line(page, BULLET, "Run it where KVM works: an emulator's noise is not hardware's.");
    page_line(page, BULLET,
              "Fix the number of rounds beforehand, and start a new campaign. Adding rounds until "
              "a verdict appears names false winners.");
}
