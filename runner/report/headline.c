#include "report/headline.h"

#include <math.h>

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/selection.h"

/* How the headline's comparisons came out. */
typedef struct {
    unsigned all;
    unsigned open;
    unsigned withheld;
    unsigned with_interval;
    unsigned with_zero;
    unsigned differences;
    const Comparison *largest; /* of the differences, or NULL */
} Tally;

static Tally tally_of(const GPtrArray *headline)
{
    Tally tally = {.all = headline->len};
    FOR_EACH (const Comparison, effect, headline) {
        tally.open += effect->verdict == VERDICT_INCONCLUSIVE && !effect->reason;
        tally.withheld += effect->reason != NULL;
        tally.with_interval += effect->estimate.log_ratios.n > 1;
        tally.with_zero += effect->has_zero;
        if (!verdict_is_difference(effect->verdict))
            continue;
        tally.differences++;
        if (!tally.largest ||
            fabs(effect->estimate.log_ratios.mean) > fabs(tally.largest->estimate.log_ratios.mean))
            tally.largest = effect;
    }
    return tally;
}

static const Comparison *gravest_fault(const Results *results)
{
    const Comparison *gravest = NULL;
    const GPtrArray *const families[] = {results->factor_effects, results->comparisons};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        FOR_EACH (const Comparison, comparison, families[i])
            if (comparison->fault.kind > (gravest ? gravest->fault.kind : FAULT_NONE))
                gravest = comparison;
    return gravest;
}

static void add_fault(GPtrArray *sentences, const Results *results)
{
    const Comparison *gravest = gravest_fault(results);
    if (!gravest)
        return;
    const Fault *fault = &gravest->fault;
    g_autofree char *cell = gravest->cell ? cell_name(gravest->cell) : NULL;
    const char *lead = fault->kind == FAULT_RATE_MISSED ? "The rate was not held"
                       : fault->kind == FAULT_CRASHES   ? "The sides differ in crashes"
                                                        : "The sides differ in failures";
    strings_add(sentences, "%s (%s): %s.", lead, cell ?: gravest->factor, fault->text);
    if (fault->hurts_baseline && (fault->hurts_subject || fault->kind != FAULT_RATE_MISSED))
        strings_add(sentences, "No verdict can favour either.");
    else
        strings_add(sentences, "No verdict can favour %s.",
                    fault->hurts_subject ? gravest->subject : gravest->baseline);
}

static void add_divergence(GPtrArray *sentences, const Results *results)
{
    const Divergence *widest = NULL;
    FOR_EACH_VALUE (const Divergence, divergence, results->divergences)
        if (!widest || comparison_gain_pct(divergence->worst) < comparison_gain_pct(widest->worst))
            widest = divergence;
    if (widest)
        g_ptr_array_add(sentences, divergence_sentence(widest));

    const Comparison *hidden = NULL;
    FOR_EACH (const Comparison, cell, results->comparisons)
        if (cell->coverage == COVERAGE_HIDES_LOSS && (!hidden || is_more_notable(cell, hidden)))
            hidden = cell;
    if (!hidden || (widest && widest->worst->coverage == COVERAGE_HIDES_LOSS))
        return;
    g_autofree char *found = finding_in_cell(hidden);
    strings_add(sentences, "The averages %s a loss: %s.",
                hidden->verdict == VERDICT_SLOWER ? "hide" : "may hide", found);
}

/* NULL where there are figures to judge. */
static char *lack_of_figures(const Results *results, const Tally *tally)
{
    const char *metric = judged_label(results);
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
    if (results_variant(results, results->baseline->name)->good_rounds == 0)
        return g_strdup_printf("No answer: the baseline, %s, has no good trial.",
                               results->baseline->name);
    return g_strdup("No answer yet: a comparison needs at least two good rounds.");
}

static void add_largest(GPtrArray *sentences, const Results *results, const Tally *tally)
{
    const Comparison *largest = tally->largest;
    g_autofree char *claim = finding_claim(largest);
    g_autofree char *place = largest->cell ? cell_name(largest->cell) : g_strdup(largest->workload);
    const bool say_where = largest->cell || results->workloads->len > 1;
    g_autofree char *lead =
        !largest->factor ? g_strdup(tally->differences > 1 ? "The largest difference: " : "")
        : tally->differences > 1
            ? g_strdup_printf("The largest difference is in %s: ", largest->factor)
            : g_strdup_printf("The factor %s matters: ", largest->factor);
    strings_add(sentences, "%s%s%s%s.", lead, claim, say_where ? " on " : "",
                say_where ? place : "");
    if (results->interactions->len > 0)
        strings_add(sentences, "That is an average, and the factors interact.");
    else if (largest->factor && cells_pull_apart(results, largest->workload))
        strings_add(sentences, "That is an average over the cells.");
}

static void add_conclusion(GPtrArray *sentences, const Results *results, const Tally *tally)
{
    const char *metric = judged_label(results);
    const double margin_pct = results->campaign->margin_pct;
    bool cell_differs = results->divergences->len > 0;
    FOR_EACH (const Comparison, cell, results->comparisons)
        cell_differs |= cell->coverage == COVERAGE_HIDES_LOSS;

    if (tally->largest)
        add_largest(sentences, results, tally);
    else if (tally->withheld > 0 && tally->withheld + tally->open == tally->all)
        return;
    else if (results->interactions->len > 0)
        strings_add(
            sentences,
            "No level wins on average, but there are differences in %s: the factors interact.",
            metric);
    else if (cell_differs)
        strings_add(sentences, "No level wins on average.");
    else if (tally->open == tally->all)
        strings_add(
            sentences,
            "No answer yet: this campaign can neither show a difference in %s nor rule one out.",
            metric);
    else if (tally->open + tally->withheld > 0)
        strings_add(sentences,
                    "A partial answer: the effects on %s that are settled lie within %g%%.", metric,
                    margin_pct);
    else
        strings_add(sentences, "No difference in %s that matters: every effect is within %g%%.",
                    metric, margin_pct);
}

static void add_best(GPtrArray *sentences, const Results *results, const Best *best)
{
    g_autofree char *lead = results->workloads->len > 1
                                ? g_strdup_printf("On %s, the", best->workload)
                                : g_strdup("The");
    const char *scope = cells_pull_apart(results, best->workload) ? " on average" : "";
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
            strings_add(sentences, "The machines disagree on %s against %s, which is %s on one.",
                        effect->subject, effect->baseline,
                        format_effect(effect->on_worst_machine->effect_pct).text);
            break;
        }
    }
    int crashes = 0;
    FOR_EACH (const VariantResult, variant, results->variants)
        crashes += variant->attempts.crashed;
    if (crashes > 0 && !gravest_fault(results))
        strings_add(sentences, "%s crashed, about as often with each variant.",
                    format_count(crashes, "attempt").text);
}

static void add_outlook(GPtrArray *sentences, const Results *results, const Tally *tally)
{
    if (tally->withheld > 0 && tally->withheld < tally->all)
        strings_add(sentences, "%u of %u verdicts %s withheld.", tally->withheld, tally->all,
                    tally->withheld == 1 ? "is" : "are");
    if (tally->open > 0 && tally->open < tally->all)
        strings_add(sentences, "%u of %u comparisons %s still open.", tally->open, tally->all,
                    tally->open == 1 ? "is" : "are");

    const Sizing *sizing = &results->sizing;
    if (!sizing->rounds_are_estimated || !isfinite(sizing->seconds))
        return;
    const Comparison *easiest = sizing->open->pdata[0];
    if (easiest->rounds_needed == sizing->rounds)
        strings_add(sentences, "To know would take about %d rounds (%s).", sizing->rounds,
                    format_hours(sizing->seconds).text);
    else
        strings_add(sentences,
                    "To settle the easiest would take about %d rounds (%s), and the hardest about "
                    "%d (%s).",
                    easiest->rounds_needed,
                    format_hours(easiest->rounds_needed * sizing->round_seconds).text,
                    sizing->rounds, format_hours(sizing->seconds).text);
}

char *headline_text(const Results *results)
{
    const Tally tally = tally_of(results_headline(results));
    g_autoptr(GPtrArray) sentences = list_new(g_free);
    add_fault(sentences, results);
    char *lack = lack_of_figures(results, &tally);
    if (lack) {
        g_ptr_array_add(sentences, lack);
        return strings_join(sentences, " ");
    }
    add_divergence(sentences, results);
    add_conclusion(sentences, results, &tally);
    FOR_EACH_VALUE (const Best, best, results->best)
        add_best(sentences, results, best);
    add_caveats(sentences, results);
    add_outlook(sentences, results, &tally);
    return strings_join(sentences, " ");
}
