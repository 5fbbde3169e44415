#include "report/document.h"

#include <inttypes.h>

#include "analysis/tested.h"
#include "base/text.h"
#include "report/curve_report.h"
#include "report/figures.h"
#include "report/profile_section.h"
#include "report/ranking_section.h"
#include "report/selection.h"

/* Reasons that quote a console are seldom equal, so a bad campaign has a failure for each trial. */
#define MOST_FAILURES 40

void document_paragraph(Document *document, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    document->style->paragraph(document->page, text);
}

void document_list(Document *document, const GPtrArray *items)
{
    if (items->len > 0)
        document->style->list(document->page, items);
}

void document_end_part(Document *document)
{
    if (document->style->end_part)
        document->style->end_part(document);
}

static void fact_free(Fact *fact)
{
    g_free(fact->label);
    g_ptr_array_unref(fact->lines);
    g_free(fact);
}

GPtrArray *facts_new(void)
{
    return list_new(fact_free);
}

static void facts_add_lines(GPtrArray *facts, const char *label, GPtrArray *lines)
{
    if (lines->len == 0)
        return;
    const Fact fact = {g_strdup(label), g_ptr_array_ref(lines)};
    g_ptr_array_add(facts, g_memdup2(&fact, sizeof fact));
}

void facts_add(GPtrArray *facts, const char *label, const char *value)
{
    g_autoptr(GPtrArray) lines = list_new(g_free);
    if (value && *value)
        strings_add(lines, "%s", value);
    facts_add_lines(facts, label, lines);
}

void document_answer(Document *document, const Answer *answer)
{
    document->style->summary(document->page, answer->summary);
    document_list(document, answer->findings);
    FOR_EACH (const char, note, answer->notes)
        document_paragraph(document, "%s", note);
}

void document_warnings(Document *document)
{
    if (document->results->warnings->len == 0)
        return;
    document->style->section(document, "warnings", "Warnings");
    document_list(document, document->results->warnings);
}

static void add_failure(Document *document, const Failure *failure)
{
    const TrialRecord *first = failure->first;
    g_autofree char *title = g_strdup_printf(
        "%s %s in %s", first->variant, first->status == TRIAL_FAILED ? "failed" : "was interrupted",
        failure->rounds);
    document->style->part(document, title);
    document->style->block(document->page, failure->reason ?: "No reason was recorded.");
    g_autoptr(GPtrArray) facts = facts_new();
    facts_add(facts, "logs", failure->logs);
    document->style->facts(document->page, facts);
    document_end_part(document);
}

void document_failures(Document *document)
{
    const GPtrArray *failures = document->results->failures;
    if (failures->len > 0)
        document->style->section(document, "failures", "Failures");
    for (unsigned index = 0; index < MIN(failures->len, MOST_FAILURES); index++)
        add_failure(document, failures->pdata[index]);
    if (failures->len > MOST_FAILURES)
        document_paragraph(document, "--format json has the other %u failures.",
                           failures->len - MOST_FAILURES);
}

char *schedule_text(const Results *results)
{
    const CampaignRecord *campaign = results->campaign;
    return g_strdup_printf("%s%s %s", format_rounds(campaign->shard, campaign->rounds).text,
                           campaign->shard.count ? "," : " of",
                           format_count(results->variants->len, "variant").text);
}

static char *stage_text(const StageRecord *stage, const StopRecord *stop)
{
    static const char *const endings[] = {
        [STOPPED_NONE] = "ended",
        [STOPPED_VERDICT] = "settled",
        [STOPPED_BUDGET] = "budget spent",
    };
    GString *text = g_string_new(stage->first_round > 1 ? "extended" : "auto");
    if (stage->last_round > 0)
        g_string_append_printf(
            text, " by %s", format_count(stage->last_round - stage->first_round + 1, "round").text);
    else
        g_string_append(text, " until a verdict");
    if (stage->budget_seconds > 0)
        g_string_append_printf(text, ", with a budget of %s",
                               budget_text(stage->budget_seconds).text);
    if (stop)
        g_string_append_printf(text, "; %s after round %d", endings[stop->reason], stop->rounds);
    return g_string_free(text, false);
}

static void add_stages(GPtrArray *facts, const CampaignRecord *campaign)
{
    g_autoptr(GPtrArray) lines = list_new(g_free);
    if (campaign->stages->len > 0 && campaign_first_rounds(campaign) > 0)
        strings_add(lines, "%d at first", campaign_first_rounds(campaign));
    for (unsigned i = 0; i < campaign->stages->len; i++)
        g_ptr_array_add(lines,
                        stage_text(campaign->stages->pdata[i],
                                   i < campaign->stops->len ? campaign->stops->pdata[i] : NULL));
    facts_add_lines(facts, "rounds", lines);
}

static void add_slices(GPtrArray *facts, const Slicing *slicing)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (slicing->rounds == 0)
        g_string_append(text, "off");
    else
        g_string_printf(text, "%d ms", slicing->slice_ms);
    if (slicing->is_partial)
        g_string_append_printf(text, " in %s, and off in the others",
                               format_count(slicing->rounds, "round").text);
    if (slicing->off_reason)
        g_string_append_printf(text, ". %s", slicing->off_reason);
    facts_add(facts, "slices", text->str);
}

void document_tested(Document *document)
{
    const Results *results = document->results;
    g_autoptr(GPtrArray) facts = facts_new();
    for (TestedTopicId id = 0; id < TESTED_TOPIC_COUNT; id++)
        facts_add_lines(facts, results->tested->topics[id].label,
                        results->tested->topics[id].lines);

    const CampaignRecord *campaign = results->campaign;
    g_autofree char *rounds = schedule_text(results);
    g_autofree char *schedule = g_strdup_printf("%s, seed %" PRId64, rounds, campaign->seed);
    g_autofree char *run = g_strdup_printf(
        "started %s, took %s, with labrun %s", campaign->started_at ?: NO_FIGURE,
        format_duration(results->seconds).text, campaign->labrun_version ?: NO_FIGURE);
    facts_add(facts, "schedule", schedule);
    add_stages(facts, campaign);
    add_slices(facts, &results->slicing);
    facts_add(facts, "run", run);
    document->style->section(document, "tested", "What was tested");
    document->style->facts(document->page, facts);
}

static void add_machine_speeds(Document *document)
{
    g_autoptr(TextTable) table = text_table_new("llrl");
    text_table_row(table, "machine", "rounds", "speed", "CPU", NULL);
    FOR_EACH (const MachineResult, machine, document->results->machines)
        text_table_row(table, machine->name,
                       *machine->rounds_text ? machine->rounds_text : NO_FIGURE,
                       format_effect(machine->speed_pct).text, machine->cpu ?: NO_FIGURE, NULL);
    document_paragraph(
        document,
        "Each round ran whole on one machine, so no difference between machines can "
        "pass for an effect. \"speed\" compares a machine with the first one, and includes noise.");
    page_gap(document->page);
    document->style->table(document->page, table);
}

static char *effect_label(const Results *results, const Comparison *effect)
{
    g_autofree char *cell = effect->cell ? cell_name(effect->cell) : NULL;
    if (!cell && results->workloads->len == 1)
        return g_strdup_printf("%s vs %s", effect->subject, effect->baseline);
    return g_strdup_printf("%s vs %s (%s)", effect->subject, effect->baseline,
                           cell ?: effect->workload);
}

static void add_effects_by_machine(Document *document, const GPtrArray *headline)
{
    const Results *results = document->results;
    g_autoptr(GPtrArray) header = list_new(g_free);
    strings_add(header, "effect");
    FOR_EACH (const MachineResult, machine, results->machines)
        strings_add_all(header, machine->name, NULL);
    g_autoptr(TextTable) table = text_table_of_figures(header);

    g_autoptr(GPtrArray) shown = most_notable(headline, MOST_TABLE_ROWS);
    for (unsigned i = 0; i < headline->len; i++) {
        if (!g_ptr_array_find(shown, headline->pdata[i], NULL))
            continue;
        g_autoptr(GPtrArray) row = list_new(g_free);
        g_ptr_array_add(row, effect_label(results, headline->pdata[i]));
        FOR_EACH (const MachineResult, machine, results->machines)
            strings_add(
                row, "%s",
                format_effect(g_array_index(machine->effects, Estimate, i).effect_pct).text);
        text_table_add(table, row);
    }
    document_paragraph(document,
                       "The next table gives each effect on each machine. These figures are not "
                       "verdicts, since each machine ran only some of the rounds.");
    page_gap(document->page);
    document->style->wide_table(document->page, table);
}

void document_machines(Document *document)
{
    const Results *results = document->results;
    if (results->machines->len < 2)
        return;
    document->style->section(document, "machines", "Machines");
    add_machine_speeds(document);
    if (results_headline(results)->len > 0 && results->has_metric)
        add_effects_by_machine(document, results_headline(results));
}

static void add_variant(TextTable *table, const Results *results, const VariantResult *variant)
{
    const TrialResult *trial = variant->first_good_trial;
    const BootRecord *boot = trial && trial->boot ? trial->boot : &(BootRecord){0};
    const StartRecord *start = trial && trial->start ? trial->start : &(StartRecord){0};
    g_autofree char *good =
        g_strdup_printf("%d of %d", variant->good_rounds, results->planned_rounds);
    const ShortText page = format_bytes(start->page_size_kb * KIB);
    text_table_row(table, variant->record->name, variant->segment_is_on_thp ? "on THP" : page.text,
                   start->shm_type ?: NO_FIGURE, format_bytes(start->segment_bytes).text,
                   boot->thp ?: NO_FIGURE, good, NULL);
}

void document_variants(Document *document)
{
    const Results *results = document->results;
    const GPtrArray *variants = document->variants ?: results->variants;
    const unsigned shown = MIN(variants->len, MOST_TABLE_ROWS);
    g_autoptr(TextTable) table = text_table_new("lrlrlr");
    text_table_row(table, "variant", "page size", "memory", "segment", "THP", "good trials", NULL);
    for (unsigned index = 0; index < shown; index++)
        add_variant(table, results, variants->pdata[index]);

    document->style->section(document, "proof", "Variants, as observed");
    document->style->table(document->page, table);
    if (shown < results->variants->len)
        document_paragraph(document, "--format json has the other %u variants.",
                           results->variants->len - shown);
    document_paragraph(
        document, "The segment is PostgreSQL's main block of shared memory; the table gives "
                  "its page size, its kind of memory and its size. THP is the kernel's mode of "
                  "transparent huge pages. A good trial finished and proved its configuration.");
}

void document_sizing(Document *document, const Answer *answer)
{
    if (answer->advice->len == 0)
        return;
    document->style->section(document, "sizing", "Planning the next campaign");
    document_list(document, answer->sizing);
    document_list(document, answer->advice);
    if (answer->extend) {
        document_paragraph(document, "%s", answer->extend_lead);
        document->style->block(document->page, answer->extend);
    }
}

void document_rerun(Document *document)
{
    document->style->section(document, "rerun", "Repeating this campaign");
    document_paragraph(document, "Run %s in the results folder:",
                       campaign_was_extended(document->results->campaign) ? "these commands"
                                                                          : "this command");
    document->style->block(document->page, document->results->rerun);
}

char *document_write(const Style *style, const Results *results)
{
    Document *document = &(Document){g_string_new(NULL), style, results, results->cells, NULL};
    g_autofree char *title = g_strjoin(": ", results->campaign->matrix ?: "labrun",
                                       results->campaign->description, NULL);
    style->title(document->page, title);

    g_autoptr(Answer) answer = answer_new(results);
    document_answer(document, answer);
    document_warnings(document);
    document_failures(document);
    document_curves(document);
    document_factor_effects(document);
    document_ranking(document);
    document_profile(document);
    document_tested(document);
    document_machines(document);
    document_variants(document);
    document_cells(document);
    document_scripts(document);
    document_metrics(document);
    document_sizing(document, answer);
    document_rerun(document);
    return g_string_free(document->page, false);
}
