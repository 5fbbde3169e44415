#include "report/finding.h"

#include "base/text.h"
#include "report/figures.h"

const char *comparison_verdict(const Comparison *comparison)
{
    const Verdict verdict = comparison->verdict;
    if (comparison->metric->is_throughput || !verdict_is_difference(verdict))
        return verdict_name(verdict);
    if (comparison->metric->better == BETTER_NEITHER)
        return verdict == VERDICT_FASTER ? "higher" : "lower";
    return verdict == VERDICT_FASTER ? "better" : "worse";
}

ShortText verdict_label(const Comparison *comparison)
{
    ShortText label;
    g_snprintf(label.text, sizeof label.text, "%s%s",
               comparison->reason ? "withheld" : comparison_verdict(comparison),
               comparison->doubt != DOUBT_NONE ? "*" : "");
    return label;
}

static bool has_doubt(const GPtrArray *comparisons, Doubt doubt)
{
    FOR_EACH (const Comparison, comparison, comparisons)
        if (comparison->doubt == doubt)
            return true;
    return false;
}

char *star_note(const GPtrArray *comparisons)
{
    g_autoptr(GPtrArray) clauses = list_new(g_free);
    if (has_doubt(comparisons, DOUBT_MANY_TESTS))
        strings_add(clauses,
                    "among %u comparisons that happens by chance too often to count as a result",
                    comparisons->len);
    if (has_doubt(comparisons, DOUBT_MIRRORED_ROUNDS))
        strings_add(clauses, "it does so too narrowly to count as a result, since neighbouring "
                             "rounds may share their noise");
    if (has_doubt(comparisons, DOUBT_CODE_LAYOUT))
        strings_add(clauses,
                    "the effect is not shown to exceed the %g%% that code layout alone can cause "
                    "between two builds",
                    CODE_LAYOUT_PCT);
    g_autofree char *list = strings_join(clauses, "; or ");
    return clauses->len > 0 ? g_strdup_printf("* This interval excludes zero, but %s.", list)
                            : NULL;
}

const char *judged_label(const Results *results)
{
    return results->metric ? results->metric->label : "each workload's metric";
}

/* Returns " in mean latency", say. Throughput needs no name: "faster" implies it. */
static ShortText in_metric(const Comparison *comparison)
{
    ShortText words = {""};
    if (!comparison->metric->is_throughput)
        g_snprintf(words.text, sizeof words.text, " in %s", comparison->metric->label);
    return words;
}

static const char *direction(const Comparison *comparison)
{
    const bool up = comparison->estimate.effect_pct > 0;
    if (comparison->metric->is_throughput)
        return up ? "faster" : "slower";
    return up ? "higher" : "lower";
}

char *finding_claim(const Comparison *comparison)
{
    return g_strdup_printf("%s is %s %s%s than %s", comparison->subject,
                           format_percent(comparison->estimate.effect_pct).text,
                           direction(comparison), in_metric(comparison).text, comparison->baseline);
}

char *finding_in_cell(const Comparison *comparison)
{
    g_autofree char *place = cell_name(comparison->cell);
    const Estimate *estimate = &comparison->estimate;
    if (!verdict_is_difference(comparison->verdict))
        return g_strdup_printf("%s against %s came out at %s%s (%s) on %s", comparison->subject,
                               comparison->baseline, format_effect(estimate->effect_pct).text,
                               in_metric(comparison).text,
                               format_interval(estimate->low_pct, estimate->high_pct).text, place);
    g_autofree char *claim = finding_claim(comparison);
    return g_strdup_printf("%s on %s", claim, place);
}

static char *open_finding(const Comparison *comparison, const char *range)
{
    const Estimate *estimate = &comparison->estimate;
    const char *subject = comparison->subject;
    const char *baseline = comparison->baseline;
    const ShortText effect = format_effect(estimate->effect_pct);
    if (comparison->reason)
        return g_strdup_printf("%s against %s has no verdict, since %s", subject, baseline,
                               comparison->reason);
    if (comparison->has_zero)
        return g_strdup_printf("%s against %s has no ratio, since a trial's figure is 0", subject,
                               baseline);
    if (estimate->log_ratios.n == 0)
        return g_strdup_printf("no round has good trials of both %s and %s%s", subject, baseline,
                               comparison->metric->is_throughput ? "" : " with this metric");
    if (!estimate_has_interval(estimate))
        return g_strdup_printf("%s against %s came out at %s%s, but %s cannot tell that from noise",
                               subject, baseline, effect.text, in_metric(comparison).text,
                               estimate->log_ratios.n == 1
                                   ? "one round"
                                   : format_count(estimate->log_ratios.n, "round").text);
    if (comparison->doubt != DOUBT_NONE)
        return g_strdup_printf("%s looks %s%s than %s (%s), but that may be %s", subject,
                               direction(comparison), in_metric(comparison).text, baseline, range,
                               comparison->doubt == DOUBT_CODE_LAYOUT ? "code layout" : "chance");
    if (interval_says_nothing(estimate->low_pct, estimate->high_pct))
        return g_strdup_printf(
            "%s against %s came out at %s%s, but its %d rounds differ too much to "
            "bound the effect",
            subject, baseline, effect.text, in_metric(comparison).text, estimate->log_ratios.n);
    return g_strdup_printf("%s against %s is inconclusive, and could be anywhere from %s%s",
                           subject, baseline, range, in_metric(comparison).text);
}

static char *finding(const Comparison *comparison)
{
    const Estimate *estimate = &comparison->estimate;
    const ShortText interval = format_interval(estimate->low_pct, estimate->high_pct);
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return open_finding(comparison, interval.text);

    const char *range =
        estimate->low_pct == estimate->high_pct ? "the same in every round" : interval.text;
    if (comparison->verdict == VERDICT_EQUIVALENT)
        return g_strdup_printf("%s is equivalent to %s%s, within %g%% (%s)", comparison->subject,
                               comparison->baseline, in_metric(comparison).text,
                               comparison->margin_pct, range);
    g_autofree char *claim = finding_claim(comparison);
    return g_strdup_printf("%s (%s)", claim, range);
}

/* Appends what a factor effect averages, such as ", averaged over both levels of shm". */
static void append_scope(GString *text, const Comparison *effect)
{
    const char *lead = ", averaged over";
    FOR_EACH_VALUE (const FactorSize, other, effect->averaged_over) {
        g_string_append_printf(text, "%s %s levels of %s", lead,
                               other->levels == 2 ? "both" : format_integer(other->levels).text,
                               other->factor);
        lead = " and";
    }
    if (effect->cells_diverge)
        g_string_append_printf(text, "%s the scales and client counts", lead);
}

char *comparison_topic(const Results *results, const Comparison *comparison)
{
    if (comparison->cell)
        return cell_name(comparison->cell);
    return results->workloads->len > 1
               ? g_strdup_printf("%s, on %s", comparison->factor, comparison->workload)
               : g_strdup(comparison->factor);
}

char *finding_sentence(const Results *results, const Comparison *comparison)
{
    g_autofree char *topic = comparison_topic(results, comparison);
    GString *text = g_string_new(topic);
    if (!comparison->cell)
        append_scope(text, comparison);
    g_autofree char *found = finding(comparison);
    g_string_append_printf(text, ": %s", found);
    if (comparison->fault.text && !comparison->reason)
        g_string_append_printf(text, "; %s", comparison->fault.text);
    return g_string_free(g_string_append_c(text, '.'), false);
}

char *divergence_sentence(const Divergence *divergence)
{
    g_autofree char *worst = finding_in_cell(divergence->worst);
    g_autofree char *place = cell_name(divergence->best->cell);
    return g_strdup_printf(
        "The effect depends on the scale or client count: %s, but the effect is %s on %s.", worst,
        format_effect(divergence->best->estimate.effect_pct).text, place);
}

char *interaction_sentence(const Results *results, const Interaction *interaction)
{
    const Comparison *effect = interaction->effect;
    const bool name_workload = results->workloads->len > 1;
    return g_strdup_printf(
        "The factors %s and %s interact%s%s: %s against %s is %s with %s, but %s with %s. An "
        "average hides that, so read the table of each variant's results.",
        effect->factor, interaction->factor, name_workload ? " on " : "",
        name_workload ? effect->workload : "", effect->subject, effect->baseline,
        format_effect(interaction->effects_pct[0]).text, interaction->levels[0],
        format_effect(interaction->effects_pct[1]).text, interaction->levels[1]);
}
