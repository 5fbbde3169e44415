/* What only the page has room for: all that is known of the machine, every check, and the files. */
#include "html/html_parts.h"

#include <sys/stat.h>

#include "analysis/tested.h"
#include "base/file.h"
#include "base/text.h"
#include "html/chart.h"
#include "report/figures.h"

/* Longer values, such as a cmdline, are only in each variant's own list of checks. */
#define LONGEST_IN_COLUMN 32
#define MOST_FILES 100
/* Hashing a dump of many gigabytes would delay each report by minutes. */
#define MOST_BYTES_HASHED (64 * MIB)

void html_machine_facts(Document *document)
{
    const GPtrArray *observed = document->results->tested->machine_facts;
    if (observed->len == 0)
        return;
    g_autoptr(GPtrArray) facts = facts_new();
    FOR_EACH (const Pair, fact, observed) {
        g_autofree char *label = g_strdelimit(g_strdup(fact->name), "_", ' ');
        facts_add(facts, label, fact->value);
    }
    FOR_EACH (const VariantResult, variant, document->variants) {
        g_autofree char *label = g_strconcat("segment of ", variant->record->name, NULL);
        facts_add(facts, label, variant->placement);
    }
    markup(document->page, "<details class='minor'><summary>The machine, as observed</summary>");
    document->style->facts(document->page, facts);
    markup(document->page, "</details>\n");
}

/* A subject is checked after each measurement. Returns its first failed check, or else its first.
 */
static const Check *find_check(const TrialResult *trial, const char *subject)
{
    const Check *found = NULL;
    if (trial)
        FOR_EACH (const Check, check, trial->checks)
            if (streq(check->subject, subject) && (!found || (found->passed && !check->passed)))
                found = check;
    return found;
}

static bool tells_variants_apart(const Document *document, const Check *check)
{
    if (!check->subject || !check->expected || strlen(check->expected) > LONGEST_IN_COLUMN)
        return false;
    FOR_EACH (const VariantResult, variant, document->variants) {
        const Check *other = find_check(variant->first_good_trial, check->subject);
        if (variant->first_good_trial && (!other || !streq(other->expected, check->expected)))
            return true;
    }
    return !check->passed;
}

static GPtrArray *relevant_subjects(const Document *document)
{
    GPtrArray *subjects = list_new(g_free);
    FOR_EACH (const VariantResult, variant, document->variants) {
        const TrialResult *trial = variant->proof_trial;
        if (trial)
            FOR_EACH (const Check, check, trial->checks)
                if (check == find_check(trial, check->subject) &&
                    tells_variants_apart(document, check))
                    strings_add_once(subjects, check->subject);
    }
    return subjects;
}

static void add_observed(GString *page, const Check *check)
{
    markup(page, "<span class='%s'>%s</span> %s", check->passed ? "passed" : "failed",
           check->passed ? "✓" : "✗", check->observed ?: NO_FIGURE);
}

static void add_proof_group(Document *document, const GPtrArray *group, const GPtrArray *subjects)
{
    GString *page = document->page;
    markup(page, "<div class='scroll'><table class='columns'><thead><tr><td></td>");
    FOR_EACH (const VariantResult, variant, group)
        html_variant_heading(document, variant, "col");
    markup(page, "</tr></thead><tbody>\n");
    FOR_EACH (const char, subject, subjects) {
        markup(page, "<tr><th scope='row'>%s</th>", subject);
        FOR_EACH (const VariantResult, variant, group) {
            const Check *check = find_check(variant->proof_trial, subject);
            markup(page, "<td class='text'>");
            if (check) {
                add_observed(page, check);
                markup(page, "<small class='aside'>asked: %s</small>",
                       check->expected ?: NO_FIGURE);
            }
            markup(page, "</td>");
        }
        markup(page, "</tr>\n");
    }
    markup(page, "</tbody></table></div>\n");
}

static void add_all_checks(GString *page, const char *variant, const TrialResult *trial)
{
    markup(page,
           "<details class='minor'><summary>All checks of %s, in round %d</summary>\n"
           "<table class='checks'><thead><tr><th>check</th><th>asked</th><th>observed</th></tr>"
           "</thead><tbody>\n",
           variant, trial->record->round);
    FOR_EACH (const Check, check, trial->checks) {
        if (check != find_check(trial, check->subject))
            continue;
        markup(page, "<tr><th scope='row'>%s</th><td>%s</td><td>", check->subject ?: NO_FIGURE,
               check->expected ?: NO_FIGURE);
        add_observed(page, check);
        markup(page, "</td></tr>\n");
    }
    markup(page, "</tbody></table></details>\n");
}

void html_checks(Document *document)
{
    g_autoptr(GPtrArray) subjects = relevant_subjects(document);
    if (subjects->len > 0) {
        document_paragraph(
            document, "The kernel and the server must show what was asked. These are the checks in "
                      "which the variants differ, from each variant's first good trial, or else "
                      "from a failed trial.");
        g_autoptr(GPtrArray) groups = chart_groups(document->variants);
        FOR_EACH (const GPtrArray, group, groups)
            add_proof_group(document, group, subjects);
    }
    FOR_EACH (const VariantResult, variant, document->variants)
        if (variant->proof_trial && variant->proof_trial->checks->len > 0)
            add_all_checks(document->page, variant->record->name, variant->proof_trial);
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

/* The page quotes no file, because any file can hold a password or rows of data. */
static void add_files(Document *document, const char *folder)
{
    GString *page = document->page;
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
        document_paragraph(document, "The results folder has %u more input files.",
                           names->len - MOST_FILES);
    document_paragraph(document,
                       "These files are only in the results folder, since they can hold passwords "
                       "and data. Read them before you send them on.");
}

void html_input_files(Document *document, const char *folder)
{
    g_autoptr(GPtrArray) facts = facts_new();
    facts_add(facts, "experiment", document->results->campaign->experiment_sha256);
    document->style->facts(document->page, facts);
    if (folder)
        add_files(document, folder);
}
