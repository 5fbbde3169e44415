#include "report/report.h"

#include <inttypes.h>

#include "base/text.h"
#include "report/answer.h"
#include "report/figures.h"
#include "report/page.h"

static void add_title(GString *page, const Results *results)
{
    const CampaignRecord *campaign = results->campaign;
    page_line(page, "", "%s%s%s", campaign->matrix ?: "labrun", campaign->description ? ": " : "",
              campaign->description ?: "");
}

static ShortText verdict_text(const Comparison *comparison)
{
    ShortText verdict;
    g_snprintf(verdict.text, sizeof verdict.text, "%s%s", verdict_name(comparison->verdict),
               comparison->lost_to_correction ? "*" : "");
    return verdict;
}

static void explain_stars(GString *page, const GPtrArray *family)
{
    FOR_EACH (const Comparison, comparison, family) {
        if (comparison->lost_to_correction) {
            page_line(page, "* ",
                      "Its interval excludes zero, but among %u comparisons chance alone does that "
                      "too often to call it a result.",
                      family->len);
            return;
        }
    }
}

static char *effect_name(const Comparison *effect)
{
    return g_strdup_printf("%s: %s vs %s", effect->factor, effect->subject, effect->baseline);
}

static void add_left_out(GString *page, const Comparison *effect)
{
    g_autofree char *name = effect_name(effect);
    if (effect->rounds_left_out > 0)
        page_line(page, "  ", "%s has %s left out, for lack of either side.", name,
                  format_count(effect->rounds_left_out, "round").text);
    if (effect->pairs_left_out > 0)
        page_line(page, "  ", "%s has %s left out of the rounds that count.", name,
                  format_count(effect->pairs_left_out, "incomplete pair").text);
}

static void add_workload_effects(GString *page, const Results *results, const char *workload)
{
    g_autofree char *title = g_strconcat("workload ", workload, NULL);
    g_autoptr(TextTable) table = text_table_new("lrrrrlr");
    text_table_row(table, title, "n", "effect", "95% interval", "adj. p", "verdict", "needs", NULL);
    FOR_EACH (const Comparison, effect, results->factor_effects) {
        if (!streq(effect->workload, workload))
            continue;
        const Estimate *estimate = &effect->estimate;
        g_autofree char *name = effect_name(effect);
        text_table_row(table, name, format_integer(estimate->log_ratios.n).text,
                       format_effect(estimate->effect_pct).text,
                       format_interval(estimate->low_pct, estimate->high_pct).text,
                       format_p(effect->p_adjusted).text, verdict_text(effect).text,
                       format_positive(effect->rounds_needed).text, NULL);
    }
    page_table(page, table);
    page_gap(page);
    FOR_EACH (const Comparison, effect, results->factor_effects)
        if (streq(effect->workload, workload))
            add_left_out(page, effect);
    page_gap(page);
}

static void add_factor_effects(GString *page, const Results *results)
{
    if (results->factor_effects->len == 0)
        return;
    page_heading(page, "Factor effects");
    FOR_EACH (const char, workload, results->workloads)
        add_workload_effects(page, results, workload);
    explain_stars(page, results->factor_effects);
    page_paragraph(page,
                   "An effect is the change in tps over n rounds, averaged over the other factors, "
                   "scales and client counts. Intervals are not adjusted for the number of "
                   "comparisons; p is (Holm). Equivalent means within %g%%. \"needs\" is roughly "
                   "the rounds in which a new campaign would reach a verdict.",
                   results->campaign->margin_pct);
}

static void add_variants(GString *page, const Results *results)
{
    page_heading(page, "Variants, as observed");
    g_autoptr(TextTable) table = text_table_new("lrlrlr");
    text_table_row(table, "variant", "page size", "memory", "segment", "THP", "good trials", NULL);
    FOR_EACH (const VariantResult, variant, results->variants) {
        const BootRecord *boot = variant->witness ? variant->witness->boot : NULL;
        const StartRecord *start = variant->witness ? variant->witness->start : NULL;
        g_autofree char *good =
            g_strdup_printf("%d of %d", variant->good_rounds, results->campaign->rounds);
        text_table_row(table, variant->record->name,
                       format_bytes(start ? start->page_size_kb * KIB : 0).text,
                       start && start->shm_type ? start->shm_type : NO_FIGURE,
                       format_bytes(start ? start->segment_bytes : 0).text,
                       boot && boot->thp ? boot->thp : NO_FIGURE, good, NULL);
    }
    page_table(page, table);
}

static const Comparison *find_comparison(const Results *results, const VariantResult *variant,
                                         const Cell *cell)
{
    FOR_EACH (const Comparison, comparison, results->comparisons)
        if (comparison->cell == cell && streq(comparison->subject, variant->record->name))
            return comparison;
    return NULL;
}

static void add_cell(GString *page, const Results *results, unsigned index)
{
    const Cell *cell = results->cells->pdata[index];
    g_autoptr(TextTable) table = text_table_new("lrrrrrl");
    text_table_row(table, "variant", "mean tps", "sd", "n", "effect", "95% interval", "verdict",
                   NULL);
    FOR_EACH (const VariantResult, variant, results->variants) {
        const Summary *summary = &g_array_index(variant->summaries, Summary, index);
        const ShortText tps = format_tps(summary->mean);
        const ShortText spread = format_percent(summary->spread_pct);
        const Comparison *comparison = find_comparison(results, variant, cell);
        if (!comparison) {
            text_table_row(table, variant->record->name, tps.text, spread.text,
                           format_integer(summary->n).text, "", "", "(baseline)", NULL);
            continue;
        }
        const Estimate *estimate = &comparison->estimate;
        text_table_row(table, variant->record->name, tps.text, spread.text,
                       format_integer(estimate->log_ratios.n).text,
                       format_effect(estimate->effect_pct).text,
                       format_interval(estimate->low_pct, estimate->high_pct).text,
                       verdict_text(comparison).text, NULL);
    }
    page_line(page, "", "%s, scale %d, %s:", cell->workload, cell->scale,
              format_count(cell->clients, "client").text);
    page_table(page, table);
    page_gap(page);
}

static void add_cells(GString *page, const Results *results)
{
    if (results->good_trials == 0 || results->cells->len == 0)
        return;
    g_autofree char *title = g_strconcat("Cell by cell, against ", results->baseline->name, NULL);
    page_heading(page, title);
    for (unsigned index = 0; index < results->cells->len; index++)
        add_cell(page, results, index);
    explain_stars(page, results->comparisons);
}

static void add_failure(GString *page, const Failure *failure)
{
    g_autoptr(GPtrArray) rounds = list_new(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    FOR_EACH (const TrialRecord, trial, failure->trials) {
        strings_add_once(rounds, format_integer(trial->round).text);
        if (trial->folder)
            g_ptr_array_add(folders, trial->folder);
    }
    g_autofree char *round_list = strings_join(rounds, ", ");
    g_autofree char *folder_list = strings_join(folders, ", ");

    const TrialRecord *first = failure->first;
    page_line(page, "", "%s %s in round%s %s:", first->variant,
              first->status == TRIAL_FAILED ? "failed" : "was interrupted",
              rounds->len == 1 ? "" : "s", round_list);
    page_block(page, "  ", first->reason ?: "no reason was recorded");
    page_line(page, "  logs: ", "%s", folder_list);
    page_gap(page);
}

static void add_failures(GString *page, const Results *results)
{
    if (results->failures->len > 0)
        page_heading(page, "Failures");
    FOR_EACH (const Failure, failure, results->failures)
        add_failure(page, failure);
}

static void add_warnings(GString *page, const Results *results)
{
    if (results->warnings->len > 0)
        page_heading(page, "Warnings");
    FOR_EACH (const char, warning, results->warnings)
        page_line(page, "  * ", "%s", warning);
}

static void add_fact(GString *page, const char *label, const GPtrArray *values)
{
    g_autofree char *list = strings_join(values, ", ");
    page_line(page, label, "%s", list);
}

static void add_setup(GString *page, const Results *results)
{
    g_autoptr(GPtrArray) images = list_new(g_free);
    g_autoptr(GPtrArray) kernels = list_new(g_free);
    g_autoptr(GPtrArray) servers = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants)
        if (variant->record->system)
            strings_add_once(images, variant->record->system);
    FOR_EACH (const TrialResult, trial, results->trials) {
        if (trial->boot && trial->boot->kernel)
            strings_add_once(kernels, trial->boot->kernel);
        if (trial->start && trial->start->postgres_version)
            strings_add_once(servers, trial->start->postgres_version);
    }

    const CampaignRecord *campaign = results->campaign;
    page_heading(page, "Set-up");
    page_line(page, "  target      ", "%s%s%s", campaign->target ?: NO_FIGURE,
              campaign->accelerator ? ", " : "", campaign->accelerator ?: "");
    add_fact(page, "  image       ", images);
    add_fact(page, "  kernel      ", kernels);
    add_fact(page, "  PostgreSQL  ", servers);
    page_line(page, "  schedule    ", "%s of %s, seed %" PRId64,
              format_count(campaign->rounds, "round").text,
              format_count(results->variants->len, "variant").text, campaign->seed);
    page_line(page, "  run         ", "%s, for %s, by labrun %s", campaign->started_at ?: NO_FIGURE,
              format_duration(results->seconds).text, campaign->labrun_version ?: NO_FIGURE);
}

char *report_text(const Results *results)
{
    GString *page = g_string_new(NULL);
    add_title(page, results);
    g_autoptr(Answer) answer = answer_new(results);
    page_paragraph(page, "%s", answer->summary);
    page_gap(page);
    FOR_EACH (const char, finding, answer->findings)
        page_line(page, "  * ", "%s", finding);
    FOR_EACH (const char, note, answer->notes)
        page_paragraph(page, "%s", note);
    add_factor_effects(page, results);
    add_variants(page, results);
    add_cells(page, results);
    add_failures(page, results);
    add_warnings(page, results);
    if (answer->sizing->len > 0)
        page_heading(page, "Sizing a real study");
    FOR_EACH (const char, advice, answer->sizing)
        page_line(page, "  * ", "%s", advice);
    add_setup(page, results);
    return g_string_free(page, false);
}
