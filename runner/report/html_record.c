/* What went wrong, and what it takes to run the campaign again. */
#include "report/html_parts.h"

#include "analysis/machine.h"
#include "base/file.h"
#include "base/text.h"
#include "report/figures.h"
#include "report/fleet.h"
#include "report/html_markup.h"

/* Reasons that quote a console are seldom equal, so a bad campaign has one for each trial. */
#define MOST_FAILURES 40
#define MOST_ROUNDS_NAMED 12
#define LARGEST_QUOTED_FILE (64 * KIB)

static void add_failure(GString *page, const Failure *failure)
{
    g_autoptr(GPtrArray) rounds = list_new(g_free);
    FOR_EACH (const TrialRecord, trial, failure->trials)
        strings_add_once(rounds, format_integer(trial->round).text);
    const unsigned count = rounds->len;
    if (count > MOST_ROUNDS_NAMED) {
        g_ptr_array_set_size(rounds, MOST_ROUNDS_NAMED);
        strings_add(rounds, "and %u more", count - MOST_ROUNDS_NAMED);
    }
    g_autofree char *list = strings_join(rounds, ", ");

    const TrialRecord *first = failure->first;
    markup(page, "<h3>%s %s in round%s %s</h3>\n<pre class='failure'>%s</pre>\n", first->variant,
           first->status == TRIAL_FAILED ? "failed" : "was interrupted", count == 1 ? "" : "s",
           list, first->reason ?: "no reason was recorded");
    if (first->folder)
        markup_note(page, "Logs%s: %s", failure->trials->len > 1 ? " of the first" : "",
                    first->folder);
}

void html_failures(Html *html)
{
    const GPtrArray *failures = html->results->failures;
    if (failures->len == 0)
        return;
    html_section(html, "failures", "Failures");
    for (unsigned index = 0; index < MIN(failures->len, MOST_FAILURES); index++)
        add_failure(html->page, failures->pdata[index]);
    if (failures->len > MOST_FAILURES)
        markup_note(html->page, "The text report lists the other %u.",
                    failures->len - MOST_FAILURES);
    html_section_end(html);
}

static void add_fact(GString *page, const char *label, const char *value)
{
    if (value && *value)
        markup(page, "<dt>%s</dt><dd>%s</dd>\n", label, value);
}

static void add_facts(GString *page, const char *label, const GPtrArray *values)
{
    g_autofree char *list = strings_join(values, ", ");
    add_fact(page, label, list);
}

static void add_setup(GString *page, const Results *results)
{
    g_autoptr(GPtrArray) images = list_new(g_free);
    g_autoptr(GPtrArray) kernels = list_new(g_free);
    g_autoptr(GPtrArray) servers = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants) {
        const VariantRecord *record = variant->record;
        g_autofree char *image = g_strdup_printf("%s (%.12s)", record->system ?: NO_FIGURE,
                                                 record->system_sha256 ?: NO_FIGURE);
        if (record->system)
            strings_add_once(images, image);
    }
    FOR_EACH (const TrialResult, trial, results->trials) {
        if (trial->boot && trial->boot->kernel)
            strings_add_once(kernels, trial->boot->kernel);
        if (trial->start && trial->start->postgres_version)
            strings_add_once(servers, trial->start->postgres_version);
    }

    const CampaignRecord *campaign = results->campaign;
    markup(page, "<dl>\n");
    add_facts(page, "PostgreSQL", servers);
    add_facts(page, "kernel", kernels);
    if (fleet_shares_images(results))
        add_facts(page, "image", images);
    add_fact(page, "target", campaign->target);
    add_fact(page, "accelerator", campaign->accelerator);
    add_fact(page, "started", campaign->started_at);
    add_fact(page, "took", format_duration(results->seconds).text);
    add_fact(page, "labrun", campaign->labrun_version);
    add_fact(page, "experiment", campaign->experiment_sha256);
    markup(page, "</dl>\n");
}

/* Each value that a fact had; where there are several, with the variants that saw each. */
static void add_machine_fact(GString *page, const Results *results, const char *name)
{
    g_autoptr(GPtrArray) values = list_new(g_free);
    FOR_EACH (const TrialResult, trial, results->trials)
        if (trial->boot && pairs_get(trial->boot->machine, name))
            strings_add_once(values, pairs_get(trial->boot->machine, name));

    g_autoptr(GPtrArray) texts = list_new(g_free);
    FOR_EACH (const char, value, values) {
        g_autoptr(GPtrArray) variants = list_new(g_free);
        FOR_EACH (const TrialResult, trial, results->trials)
            if (trial->boot && streq(pairs_get(trial->boot->machine, name), value))
                strings_add_once(variants, trial->record->variant);
        g_autofree char *list = strings_join(variants, ", ");
        strings_add(texts, "%s (%s)", value, list);
    }
    g_autofree char *label = g_strdelimit(g_strdup(name), "_", ' ');
    add_facts(page, label, values->len > 1 ? texts : values);
}

static void add_machine(GString *page, const Results *results)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const TrialResult, trial, results->trials)
        if (trial->boot)
            FOR_EACH (const Pair, fact, trial->boot->machine)
                strings_add_once(names, fact->name);
    if (names->len == 0)
        return;

    markup(page, "<details class='minor'><summary>The machine, as observed</summary><dl>\n");
    FOR_EACH (const char, name, names)
        add_machine_fact(page, results, name);
    FOR_EACH (const VariantResult, variant, results->variants) {
        g_autofree char *label = g_strconcat("segment of ", variant->record->name, NULL);
        g_autofree char *placement = placement_text(results, variant->record);
        add_fact(page, label, placement);
    }
    markup(page, "</dl></details>\n");
}

/* A link is never followed: the folder may be a stranger's, and the page is made to be mailed. */
static bool is_link(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static void quote_file(GString *page, const char *folder, const char *name, bool open)
{
    g_autofree char *path = path_join(folder, name);
    if (is_link(path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (size == 0)
        return;
    const char *bytes = g_mapped_file_get_contents(file);
    if (size > LARGEST_QUOTED_FILE || !g_utf8_validate_len(bytes, size, NULL)) {
        markup_note(page, "%s (%s) is only in the results folder.", name,
                    format_size((int64_t)size).text);
        return;
    }
    g_autofree char *text = g_strndup(bytes, size);
    markup(page, "<details class='minor'%s><summary>%s</summary><pre>%s</pre></details>\n",
           open ? " open" : "", name, text);
}

static void quote_folder(GString *page, const char *folder, const char *subfolder)
{
    g_autofree char *path = path_join(folder, subfolder);
    if (is_link(path))
        return;
    g_autoptr(GPtrArray) names = folder_list(path);
    FOR_EACH (const char, name, names) {
        g_autofree char *relative = path_join(subfolder, name);
        quote_file(page, folder, relative, false);
    }
}

void html_rerun(Html *html, const char *folder)
{
    html_section(html, "rerun", "To rerun it");
    add_setup(html->page, html->results);
    add_machine(html->page, html->results);
    markup(html->page, "<p>In a folder with the files below:</p>\n<pre>%s</pre>\n",
           html->results->rerun);
    if (folder) {
        quote_file(html->page, folder, "matrix.yaml", true);
        quote_folder(html->page, folder, "inputs");
        quote_folder(html->page, folder, "images");
    }
    html_section_end(html);
}
