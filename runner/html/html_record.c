/* What was tested, what went wrong, and what it takes to run the campaign again. */
#include "html/html_parts.h"

#include <sys/stat.h>

#include "analysis/machine_warnings.h"
#include "analysis/reason.h"
#include "analysis/tested.h"
#include "base/file.h"
#include "base/text.h"
#include "html/html_markup.h"
#include "report/figures.h"

/* Reasons that quote a console are seldom equal, so a bad campaign has one for each trial. */
#define MOST_FAILURES 40
#define MOST_FILES 100
/* Hashing a dump of many gigabytes would hold up each report for minutes. */
#define MOST_BYTES_HASHED (64 * MIB)

static void add_failure(GString *page, const Failure *failure)
{
    g_autofree char *rounds = failure_rounds(failure);
    const TrialRecord *first = failure->first;
    g_autofree char *reason = reason_for_report(first);
    markup(page, "<h3>%s %s in %s</h3>\n<pre class='failure'>%s</pre>\n", first->variant,
           first->status == TRIAL_FAILED ? "failed" : "was interrupted", rounds,
           reason ?: "no reason was recorded");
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
        markup_note(html->page, "--format json has the other %u.", failures->len - MOST_FAILURES);
    html_section_end(html);
}

static void add_fact(GString *page, const char *label, const char *value)
{
    if (value && *value)
        markup(page, "<dt>%s</dt><dd>%s</dd>\n", label, value);
}

static void add_machine(Html *html)
{
    const Results *results = html->results;
    if (results->tested->machine_facts->len == 0)
        return;
    markup(html->page, "<details class='minor'><summary>The machine, as observed</summary><dl>\n");
    FOR_EACH (const Pair, fact, results->tested->machine_facts) {
        g_autofree char *label = g_strdelimit(g_strdup(fact->name), "_", ' ');
        add_fact(html->page, label, fact->value);
    }
    FOR_EACH (const ShownVariant, variant, html->shown->variants) {
        g_autofree char *label = g_strconcat("segment of ", variant->name, NULL);
        g_autofree char *placement = placement_text(results, variant->result->record);
        add_fact(html->page, label, placement);
    }
    markup(html->page, "</dl></details>\n");
}

void html_tested(Html *html)
{
    html_section(html, "tested", "What was tested");
    markup(html->page, "<dl>\n");
    for (TestedTopicId id = 0; id < TESTED_TOPIC_COUNT; id++) {
        const TestedTopic *topic = &html->results->tested->topics[id];
        if (topic->lines->len > 0)
            markup(html->page, "<dt>%s</dt>", topic->label);
        FOR_EACH (const char, line, topic->lines)
            markup(html->page, "<dd>%s</dd>\n", line);
    }
    markup(html->page, "</dl>\n");
    add_machine(html);
    html_section_end(html);
}

/* A link is never followed: the folder may be a stranger's, and the page is made to be mailed. */
static void find_files(GPtrArray *names, const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode))
        strings_add(names, "%s", name);
    if (!S_ISDIR(status.st_mode))
        return;
    g_autoptr(GPtrArray) entries = folder_list(path);
    FOR_EACH (const char, entry, entries) {
        g_autofree char *below = path_join(name, entry);
        find_files(names, folder, below);
    }
}

static void add_file(GString *page, const char *folder, const char *name, int64_t *bytes_to_hash)
{
    g_autofree char *path = path_join(folder, name);
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    const bool is_hashed = status.st_size <= *bytes_to_hash;
    g_autofree char *sha256 = is_hashed ? file_sha256(path, NULL) : NULL;
    *bytes_to_hash -= is_hashed ? status.st_size : 0;
    markup(page, "<tr><th scope='row'>%s</th><td>%s</td><td>%s</td></tr>\n", name,
           format_size(status.st_size).text, sha256 ?: NO_FIGURE);
}

/* No file is quoted. Any of them can hold a password or rows, and nothing tells which does. */
static void add_files(GString *page, const char *folder)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    find_files(names, folder, "matrix.yaml");
    find_files(names, folder, "images");
    find_files(names, folder, "inputs");
    if (names->len == 0)
        return;
    markup(page, "<table class='files'><thead><tr><th>file</th><th>size</th><th>SHA-256</th></tr>"
                 "</thead><tbody>\n");
    int64_t bytes_to_hash = MOST_BYTES_HASHED;
    for (unsigned index = 0; index < MIN(names->len, MOST_FILES); index++)
        add_file(page, folder, names->pdata[index], &bytes_to_hash);
    markup(page, "</tbody></table>\n");
    if (names->len > MOST_FILES)
        markup_note(page, "It has %u more.", names->len - MOST_FILES);
    markup_note(page, "These files are only in the results folder, since they can hold passwords "
                      "and data. Read them before you send them on.");
}

void html_rerun(Html *html, const char *folder)
{
    const CampaignRecord *campaign = html->results->campaign;
    GString *page = html->page;
    html_section(html, "rerun", "To rerun it");
    markup(page, "<dl>\n");
    add_fact(page, "started", campaign->started_at);
    add_fact(page, "took", format_duration(html->results->seconds).text);
    add_fact(page, "labrun", campaign->labrun_version);
    add_fact(page, "experiment", campaign->experiment_sha256);
    markup(page, "</dl>\n<p>In the results folder:</p>\n<pre>%s</pre>\n", html->results->rerun);
    if (folder)
        add_files(page, folder);
    html_section_end(html);
}
