#include "report/document.h"

#include <inttypes.h>

#include "analysis/machine_warnings.h"
#include "analysis/reason.h"
#include "analysis/tested.h"
#include "analysis/tested_values.h"
#include "base/text.h"
#include "report/answer.h"
#include "report/figures.h"
#include "report/machine_tables.h"

#define MOST_VARIANTS 50
#define MOST_FAILURES 40
#define MOST_LOGS_NAMED 12

void document_paragraph(Document *document, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    document->style->paragraph(document->page, text);
}

void document_list(Document *document, const char *heading, const GPtrArray *items)
{
    if (items->len == 0)
        return;
    if (heading)
        document->style->heading(document->page, heading);
    else
        page_gap(document->page);
    FOR_EACH (const char, item, items)
        document->style->bullet(document->page, item);
}

static void add_variants(Document *document, const Results *results)
{
    document->style->heading(document->page, "Variants, as observed");
    g_autoptr(TextTable) table = text_table_new("lrlrlr");
    text_table_row(table, "variant", "page size", "memory", "segment", "THP", "good trials", NULL);
    for (unsigned index = 0; index < MIN(results->variants->len, MOST_VARIANTS); index++) {
        const VariantResult *variant = results->variants->pdata[index];
        const BootRecord *boot = variant->first_good_trial ? variant->first_good_trial->boot : NULL;
        const StartRecord *start =
            variant->first_good_trial ? variant->first_good_trial->start : NULL;
        g_autofree char *good =
            g_strdup_printf("%d of %d", variant->good_rounds, results->planned_rounds);
        const ShortText page = format_bytes(start ? start->page_size_kb * KIB : 0);
        text_table_row(table, variant->record->name,
                       segment_is_on_thp(variant) ? "on THP" : page.text,
                       start && start->shm_type ? start->shm_type : NO_FIGURE,
                       format_bytes(start ? start->segment_bytes : 0).text,
                       boot && boot->thp ? boot->thp : NO_FIGURE, good, NULL);
    }
    document->style->table(document->page, table);
    if (results->variants->len > MOST_VARIANTS)
        document_paragraph(document, "--format json has the other %u variants.",
                           results->variants->len - MOST_VARIANTS);
}

static void add_machines(Document *document, const Results *results)
{
    if (results->machines->len < 2)
        return;
    document->style->heading(document->page, "Machines");
    document_paragraph(document, FLEET_NOTE);
    g_autoptr(TextTable) machines = fleet_table(results);
    page_gap(document->page);
    document->style->table(document->page, machines);
    g_autoptr(TextTable) effects = fleet_effects_table(results);
    if (!effects)
        return;
    document_paragraph(document, FLEET_EFFECTS_NOTE);
    page_gap(document->page);
    document->style->wide_table(document->page, effects);
}

static void add_failure(Document *document, const Failure *failure)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    FOR_EACH (const TrialRecord, trial, failure->trials)
        if (trial->folder)
            g_ptr_array_add(folders, trial->folder);
    g_autofree char *logs = join_at_most(folders, ", ", MOST_LOGS_NAMED);
    g_autofree char *rounds = failure_rounds(failure);

    const TrialRecord *first = failure->first;
    g_autofree char *reason = reason_for_report(first);
    document_paragraph(document, "%s %s in %s:", first->variant,
                       first->status == TRIAL_FAILED ? "failed" : "was interrupted", rounds);
    document->style->block(document->page, reason ?: "no reason was recorded");
    if (folders->len > 0)
        document->style->fact(document->page, "logs", logs);
}

static void add_failures(Document *document, const Results *results)
{
    const GPtrArray *failures = results->failures;
    if (failures->len > 0)
        document->style->heading(document->page, "Failures");
    for (unsigned index = 0; index < MIN(failures->len, MOST_FAILURES); index++)
        add_failure(document, failures->pdata[index]);
    if (failures->len > MOST_FAILURES)
        document_paragraph(document, "--format json has the other %u failures.",
                           failures->len - MOST_FAILURES);
}

static void add_tested(Document *document, const Results *results)
{
    document->style->heading(document->page, "What was tested");
    for (TestedTopicId id = 0; id < TESTED_TOPIC_COUNT; id++) {
        const TestedTopic *topic = &results->tested->topics[id];
        if (topic->lines->len > 0)
            document->style->facts(document->page, topic->label, topic->lines);
    }

    const CampaignRecord *campaign = results->campaign;
    g_autofree char *schedule = g_strdup_printf(
        "%s%s %s, seed %" PRId64, format_rounds(campaign->shard, campaign->rounds).text,
        campaign->shard.count ? "," : " of", format_count(results->variants->len, "variant").text,
        campaign->seed);
    g_autofree char *run = g_strdup_printf(
        "%s, for %s, by labrun %s", campaign->started_at ?: NO_FIGURE,
        format_duration(results->seconds).text, campaign->labrun_version ?: NO_FIGURE);
    g_autofree char *rerun = g_strconcat("in the results folder, ", results->rerun, NULL);
    document->style->fact(document->page, "schedule", schedule);
    document->style->fact(document->page, "run", run);
    document->style->fact(document->page, "to repeat", rerun);
}

char *document_write(const Style *style, const Results *results)
{
    Document *document = &(Document){g_string_new(NULL), style};
    g_autofree char *title = g_strjoin(": ", results->campaign->matrix ?: "labrun",
                                       results->campaign->description, NULL);
    style->title(document->page, title);

    g_autoptr(Answer) answer = answer_new(results);
    document_paragraph(document, "%s", answer->summary);
    document_list(document, NULL, answer->findings);
    FOR_EACH (const char, note, answer->notes)
        document_paragraph(document, "%s", note);
    document_list(document, "Warnings", results->warnings);
    add_failures(document, results);
    document_factor_effects(document, results);
    add_tested(document, results);
    add_machines(document, results);
    add_variants(document, results);
    document_cells(document, results);
    document_why(document, results);
    document_list(document, "Sizing a real study", answer->sizing);
    return g_string_free(document->page, false);
}
