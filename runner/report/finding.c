#include "report/finding.h"

#include "analysis/levels.h"
#include "report/figures.h"

static const char *word_in(const MetricKind *metric, Verdict verdict)
{
    if (streq(metric->name, METRIC_TPS) || (verdict != VERDICT_FASTER && verdict != VERDICT_SLOWER))
        return verdict_name(verdict);
    if (metric->better == BETTER_NEITHER)
        return verdict == VERDICT_FASTER ? "higher" : "lower";
    return verdict == VERDICT_FASTER ? "better" : "worse";
}

const char *verdict_word(const Results *results, Verdict verdict)
{
    return word_in(results->metric, verdict);
}

const char *comparison_verdict(const Comparison *comparison)
{
    return word_in(comparison->metric, comparison->verdict);
}

static const char *direction(const Results *results, const Comparison *comparison)
{
    const bool up = comparison->estimate.effect_pct > 0;
    if (streq(results->metric->name, METRIC_TPS))
        return up ? "faster" : "slower";
    return up ? "higher" : "lower";
}

char *finding_claim(const Results *results, const Comparison *comparison)
{
    const bool of_tps = streq(results->metric->name, METRIC_TPS);
    return g_strdup_printf("%s is %s %s%s%s than %s", comparison->subject,
                           format_percent(comparison->estimate.effect_pct).text,
                           direction(results, comparison), of_tps ? "" : " in ",
                           of_tps ? "" : results->metric->label, comparison->baseline);
}

static char *open_finding(const Results *results, const Comparison *comparison, const char *range)
{
    const Estimate *estimate = &comparison->estimate;
    const char *subject = comparison->subject;
    const char *baseline = comparison->baseline;
    const ShortText effect = format_effect(estimate->effect_pct);
    if (comparison->has_zero)
        return g_strdup_printf("%s against %s has no ratio, since a trial's figure is 0", subject,
                               baseline);
    if (estimate->log_ratios.n == 0)
        return g_strdup_printf("no round has good trials of both %s and %s%s", subject, baseline,
                               streq(results->metric->name, METRIC_TPS) ? "" : " with this metric");
    if (estimate->log_ratios.n == 1)
        return g_strdup_printf("%s against %s came out at %s, but one round cannot tell that from "
                               "noise",
                               subject, baseline, effect.text);
    if (comparison->lost_to_correction)
        return g_strdup_printf("%s looks %s than %s (%s), but that may be chance", subject,
                               direction(results, comparison), baseline, range);
    if (interval_says_nothing(estimate->low_pct, estimate->high_pct))
        return g_strdup_printf("%s against %s came out at %s, but its %d rounds differ too much to "
                               "bound the effect",
                               subject, baseline, effect.text, estimate->log_ratios.n);
    return g_strdup_printf("%s against %s is still open, anywhere from %s", subject, baseline,
                           range);
}

static char *finding(const Results *results, const Comparison *comparison)
{
    const Estimate *estimate = &comparison->estimate;
    const ShortText interval = format_interval(estimate->low_pct, estimate->high_pct);
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return open_finding(results, comparison, interval.text);

    const char *range =
        estimate->low_pct == estimate->high_pct ? "the same in every round" : interval.text;
    if (comparison->verdict == VERDICT_EQUIVALENT)
        return g_strdup_printf("%s is equivalent to %s, within %g%% (%s)", comparison->subject,
                               comparison->baseline, results->campaign->margin_pct, range);
    g_autofree char *claim = finding_claim(results, comparison);
    return g_strdup_printf("%s (%s)", claim, range);
}

/* ", over both levels of shm", for each other factor that the effect averages. */
static void append_scope(GString *text, const Results *results, const Comparison *effect)
{
    g_autoptr(GArray) pairings = pairings_of_levels(results, effect);
    const char *lead = ", over";
    FOR_EACH (const Pair, other, results->baseline->levels) {
        g_autoptr(GPtrArray) levels = list_new(g_free);
        FOR_EACH_VALUE (const Pairing, pairing, pairings)
            strings_add_once(levels, pairs_get(pairing->variant->levels, other->name) ?: "");
        if (levels->len < 2)
            continue;
        g_string_append_printf(text, "%s %s levels of %s", lead,
                               levels->len == 2 ? "both" : format_integer(levels->len).text,
                               other->name);
        lead = " and";
    }
}

char *finding_sentence(const Results *results, const Comparison *comparison)
{
    g_autofree char *topic =
        comparison->cell ? cell_name(comparison->cell) : g_strdup(comparison->factor);
    GString *text = g_string_new(topic);
    if (!comparison->cell && results->workloads->len > 1)
        g_string_append_printf(text, ", on %s", comparison->workload);
    if (!comparison->cell)
        append_scope(text, results, comparison);
    g_autofree char *found = finding(results, comparison);
    g_string_append_printf(text, ": %s.", found);
    return g_string_free(text, false);
}

char *interaction_sentence(const Results *results, const Interaction *interaction)
{
    const Comparison *effect = interaction->effect;
    const bool name_workload = results->workloads->len > 1;
    return g_strdup_printf(
        "The factors %s and %s interact%s%s: %s against %s is %s with %s, but %s with %s. An "
        "average hides that, so read the cells.",
        effect->factor, interaction->factor, name_workload ? " on " : "",
        name_workload ? effect->workload : "", effect->subject, effect->baseline,
        format_effect(interaction->effects_pct[0]).text, interaction->levels[0],
        format_effect(interaction->effects_pct[1]).text, interaction->levels[1]);
}
