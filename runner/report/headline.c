/* The opening paragraph of a report: the gravest fault, the conclusion, and what is left open. */
#include "report/answer.h"

#include <math.h>

#include "base/text.h"
#include "report/curve_report.h"
#include "report/figures.h"
#include "report/finding.h"

static void add_fault(GPtrArray *sentences, const Results *results)
{
    const Comparison *gravest = results->overview.gravest_fault;
    if (!gravest)
        return;
    const Fault *fault = &gravest->fault;
    g_autofree char *cell = gravest->cell ? cell_name(gravest->cell) : NULL;
    const char *lead = fault->kind == FAULT_RATE_MISSED ? "The requested rate was not held"
                       : fault->kind == FAULT_ANSWERS   ? "The variants differ in their answers"
                       : fault->kind == FAULT_CRASHES   ? "The variants differ in crashes"
                                                        : "The variants differ in failures";
    strings_add(sentences, "%s (%s): %s.", lead, cell ?: gravest->factor, fault->text);
    if (fault->hurts_baseline && (fault->hurts_subject || fault->kind != FAULT_RATE_MISSED))
        strings_add(sentences, "No verdict can favour either variant.");
    else
        strings_add(sentences, "No verdict can favour %s.",
                    fault->hurts_subject ? gravest->subject : gravest->baseline);
}

static void add_divergence(GPtrArray *sentences, const Overview *overview)
{
    const Divergence *widest = overview->widest_divergence;
    if (widest)
        g_ptr_array_add(sentences, divergence_sentence(widest));

    const Comparison *hidden = overview->hidden_loss;
    if (!hidden || (widest && widest->worst->coverage == COVERAGE_HIDES_LOSS))
        return;
    g_autofree char *found = finding_in_cell(hidden);
    strings_add(sentences, "The averages %s a loss: %s.",
                hidden->verdict == VERDICT_SLOWER ? "hide" : "may hide", found);
}

/* Says why nothing can be judged. Returns NULL where there are figures to judge. */
static char *lack_of_figures(const Results *results, const Overview *overview)
{
    const char *metric = judged_label(results);
    if (results->good_trials == 0)
        return g_strdup("No answer: there is no good trial, which is one that finishes and proves "
                        "its configuration.");
    if (!results->has_metric)
        return g_strdup_printf("No answer: the figure for %s is not available in these results.",
                               metric);
    if (overview->all == 0)
        return g_strdup_printf("There is nothing to compare %s with.", results->baseline->name);
    if (overview->with_zero > 0 && !overview->largest)
        return g_strdup_printf(
            "No full answer: the figure for %s is 0 in some trials, so no ratio can be "
            "taken. The tables below have its means.",
            metric);
    if (overview->with_interval > 0)
        return NULL;
    if (results_variant(results, results->baseline->name)->good_rounds == 0)
        return g_strdup_printf("No answer: the baseline, %s, has no good trial.",
                               results->baseline->name);
    return g_strdup_printf("No answer yet: a comparison needs at least %s good rounds, in which "
                           "both variants were measured.",
                           results->campaign->design == DESIGN_SEQUENTIAL ? "four" : "two");
}

static void add_largest(GPtrArray *sentences, const Results *results, const Overview *overview)
{
    const Comparison *largest = overview->largest;
    g_autofree char *claim = finding_claim(largest);
    g_autofree char *place = largest->cell ? cell_name(largest->cell) : g_strdup(largest->workload);
    const bool say_where = largest->cell || results->workloads->len > 1;
    g_autofree char *lead =
        !largest->factor ? g_strdup(overview->differences > 1 ? "The largest difference: " : "")
        : overview->differences > 1
            ? g_strdup_printf("The largest difference is in %s: ", largest->factor)
            : g_strdup_printf("The factor %s matters: ", largest->factor);
    strings_add(sentences, "%s%s%s%s.", lead, claim, say_where ? " on " : "",
                say_where ? place : "");
    if (results->interactions->len > 0)
        strings_add(sentences, "That figure is an average, and the factors interact.");
    else if (largest->factor && largest->cells_diverge)
        strings_add(sentences, "That figure is an average over the scales and client counts.");
}

static void add_conclusion(GPtrArray *sentences, const Results *results, const Overview *overview)
{
    const char *metric = judged_label(results);
    const double margin_pct = overview->margin_pct;

    if (overview->largest)
        add_largest(sentences, results, overview);
    else if (overview->withheld > 0 && overview->withheld + overview->open == overview->all)
        return;
    else if (results->interactions->len > 0)
        strings_add(
            sentences,
            "No level wins on average, but there are differences in %s: the factors interact.",
            metric);
    else if (overview->widest_divergence || overview->hidden_loss)
        strings_add(sentences, "No level wins on average.");
    else if (overview->within_layout == overview->all)
        strings_add(sentences,
                    "No difference in %s can be put down to the change: the builds differ by "
                    "about %g%%, as code layout alone can make them.",
                    metric, CODE_LAYOUT_PCT);
    else if (overview->open == overview->all)
        strings_add(
            sentences,
            "No answer yet: this campaign can neither show a difference in %s nor rule one out.",
            metric);
    else if (overview->open + overview->withheld > 0)
        strings_add(sentences,
                    "A partial answer: every effect on %s that has a verdict is within %g%%.",
                    metric, margin_pct);
    else
        strings_add(sentences, "No difference in %s that matters: every effect is within %g%%.",
                    metric, margin_pct);
}

static void add_best(GPtrArray *sentences, const Results *results, const Best *best)
{
    g_autofree char *lead = results->workloads->len > 1
                                ? g_strdup_printf("On %s, the", best->workload)
                                : g_strdup("The");
    const char *scope = best->cells_diverge ? " on average" : "";
    const char *name = best->variant->record->name;
    if (best->rival)
        strings_add(sentences, "%s best variant%s seems to be %s, but it is not shown to beat %s.",
                    lead, scope, name, best->rival->record->name);
    else
        strings_add(sentences, "%s best variant%s is %s.", lead, scope, name);
}

static void add_caveats(GPtrArray *sentences, const Results *results)
{
    FOR_EACH (const Comparison, effect, results_headline(results)) {
        if (effect->on_worst_machine) {
            strings_add(sentences,
                        "The machines disagree on %s against %s, which is %s on one of them.",
                        effect->subject, effect->baseline,
                        format_effect(effect->on_worst_machine->effect_pct).text);
            break;
        }
    }
    const int crashes = results->overview.crashes;
    if (crashes > 0 && !results->overview.gravest_fault)
        strings_add(sentences, "%s crashed, about as often with each variant.",
                    format_count(crashes, "attempt").text);
}

static void add_outlook(GPtrArray *sentences, const Results *results, const Overview *overview)
{
    if (overview->withheld > 0 && overview->withheld < overview->all)
        strings_add(sentences, "%u of %u verdicts %s withheld.", overview->withheld, overview->all,
                    overview->withheld == 1 ? "is" : "are");
    if (overview->open > 0 && overview->open < overview->all)
        strings_add(sentences, "%u of %u comparisons %s inconclusive.", overview->open,
                    overview->all, overview->open == 1 ? "is" : "are");

    const Sizing *sizing = &results->sizing;
    /* `labrun extend` refuses a shard and an unfinished campaign, which have no options for it. */
    if (sizing->rounds_to_add == 0 || !sizing->extend_options)
        return;
    const Comparison *easiest = sizing->open->pdata[0];
    if (easiest->rounds_to_add == sizing->rounds_to_add)
        strings_add(sentences, "A verdict would take about %s (%s) with `labrun extend`.",
                    format_count(sizing->rounds_to_add, "more round").text,
                    format_hours(sizing->seconds_to_add).text);
    else
        strings_add(sentences,
                    "With `labrun extend`, to settle the easiest comparison would take about %s "
                    "(%s), and the hardest about %d (%s).",
                    format_count(easiest->rounds_to_add, "more round").text,
                    format_hours(easiest->seconds_to_add).text, sizing->rounds_to_add,
                    format_hours(sizing->seconds_to_add).text);
}

char *headline_text(const Results *results)
{
    const Overview *overview = &results->overview;
    g_autoptr(GPtrArray) sentences = list_new(g_free);
    add_fault(sentences, results);
    char *lack = lack_of_figures(results, overview);
    if (lack) {
        g_ptr_array_add(sentences, lack);
        return strings_join(sentences, " ");
    }
    add_divergence(sentences, overview);
    add_conclusion(sentences, results, overview);
    curves_add_sentences(sentences, results);
    FOR_EACH_VALUE (const Best, best, results->best)
        if (!results_curve_name(results, best->workload))
            add_best(sentences, results, best);
    add_caveats(sentences, results);
    add_outlook(sentences, results, overview);
    return strings_join(sentences, " ");
}
