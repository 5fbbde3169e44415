/* Resumes, extends and reads a bisection, and gives its search the answers. */
#include "bisect/bisection_parts.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "bisect/bisection_report.h"
#include "html/html.h"
#include "report/figures.h"
#include "report/page.h"

static const char *label_in(const Bisection *bisection, const BisectStep *step, Role role)
{
    return bisection_candidate(bisection, step->candidates[role])->label;
}

/* The first step builds from scratch, and a skipped one ends early, so neither is typical. */
static double seconds_per_step(const Search *search)
{
    const BisectStep *first = search->steps->pdata[0];
    double seconds = 0;
    int count = 0;
    FOR_EACH (const BisectStep, step, search->steps) {
        if (step != first && !step->failure) {
            seconds += step->seconds;
            count++;
        }
    }
    return count > 0 ? seconds / count : first->seconds;
}

static void announce_step(const Bisection *bisection, const BisectStep *step)
{
    const Search *search = &bisection->search;
    const char *before = label_in(bisection, step, ROLE_BEFORE);
    const char *after = label_in(bisection, step, ROLE_AFTER);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s to go", format_count(step->suspects, "suspect").text);
    if (search->steps->len > 0)
        g_string_append_printf(
            line, ", about %s left",
            format_duration((step->steps_left + 1) * seconds_per_step(search)).text);
    if (step->kind == STEP_CANDIDATE)
        say("%s: measuring %s %sbeside both ends", line->str,
            label_in(bisection, step, ROLE_MIDDLE), step->is_repeat ? "again " : "");
    else if (step->kind == STEP_ENDS)
        say("%s: checking that %s and %s differ", line->str, before, after);
    else
        say("%s: confirming %s against %s", line->str, after, before);
}

static void announce_answer(BisectStep *step)
{
    step_conclude(step);
    if (step->failure)
        say("%s: %s", step_outcome(step), step->failure);
    else
        say("%s: %s after %s", step_outcome(step), format_effect(step->estimate.effect_pct).text,
            format_count(step->rounds->len, "round").text);
}

static bool run_and_store(Bisection *bisection, BisectStep *step, GError **error)
{
    const double start = now();
    announce_step(bisection, step);
    if (!step_run(bisection, step, error))
        return false;
    step->seconds = now() - start;
    answer_store(bisection, step);
    announce_answer(step);
    return bisection_save(bisection, error);
}

/* Without options the bisection is only read, and its search then stops with no error. */
static bool measure(Search *search, BisectStep *step, GError **error)
{
    Bisection *bisection = (Bisection *)search;
    const unsigned done = search->steps->len;
    const bool awaits_extension = done == 0 && bisection->options &&
                                  answer_count_extensions(bisection) < bisection->extensions->len;
    if (awaits_extension)
        bisection_forget_focus(bisection);
    else if (done < json_array_size(bisection->answers))
        return answer_recall(bisection, step, error);
    if (!bisection->options)
        return false;
    g_autofree char *prefix =
        g_strdup_printf("[step %u of about %u] ", done + 1, done + 1 + step->steps_left);
    message_set_log_prefix(prefix);
    const bool has_run = run_and_store(bisection, step, error);
    progress_clear();
    message_set_log_prefix("");
    return has_run;
}

static GPtrArray *find_branches(Search *search, CandidateId before, CandidateId after,
                                CandidateId *merge, GError **error)
{
    Bisection *bisection = (Bisection *)search;
    if (!bisection->repository)
        return g_ptr_array_new();
    *merge = later_commit(bisection->candidates, before, after);
    g_autoptr(GPtrArray) lines = branches_recall(bisection, before, after);
    if (lines || !bisection->options)
        return g_steal_pointer(&lines);
    lines = commits_branches(bisection->repository, before, after, bisection->candidates, error);
    if (!lines)
        return NULL;
    branches_store(bisection, before, after, lines);
    return bisection_save(bisection, error) ? g_steal_pointer(&lines) : NULL;
}

static bool search(Bisection *bisection, GError **error)
{
    static const SearchOps ops = {measure, find_branches};
    bisection->search.ops = &ops;
    return search_run(&bisection->search, bisection->line, error);
}

bool bisection_say_how_to_go_on(const Bisection *bisection, GError **error)
{
    g_autofree char *folder = shell_word(bisection->folder);
    return error_append(error, "\nthe steps that finished are kept; to go on: labrun resume %s",
                        folder);
}

/* The build trees lie in a workspace, so they go when the search ends, or after it is killed. */
static bool search_in_workspace(Bisection *bisection, CampaignOptions options, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    options.kept_trees = workspace->scratch;
    bisection->options = &options;
    const bool is_finished = search(bisection, error);
    bisection->options = NULL;
    return is_finished;
}

bool bisection_finish(Bisection *bisection, const CampaignOptions *options, GError **error)
{
    if (!search_in_workspace(bisection, *options, error))
        return false;
    kernel_remove_work(bisection);
    g_autofree char *html = bisection_report(bisection, &html_style);
    g_autofree char *path = path_join(bisection->folder, HTML_REPORT_FILE);
    g_autoptr(GError) failure = NULL;
    if (file_write(path, html, &failure))
        say("the report with its chart is %s", path);
    else
        say_warning("%s", failure->message);
    return true;
}

static bool go_on(Bisection *bisection, const CampaignOptions *options, GError **error)
{
    return bisection_finish(bisection, options, error) ||
           bisection_say_how_to_go_on(bisection, error);
}

Bisection *bisection_resume(const char *folder, const CampaignOptions *options, GError **error)
{
    g_autoptr(ResultsLock) lock = results_lock_take(folder, error);
    g_autoptr(Bisection) bisection = lock ? bisection_load(folder, error) : NULL;
    if (!bisection)
        return NULL;
    results_keep_private(folder, folder);
    return go_on(bisection, options, error) ? g_steal_pointer(&bisection) : NULL;
}

static bool check_can_extend(const Bisection *bisection, GError **error)
{
    const Search *search = &bisection->search;
    g_autofree char *folder = shell_word(bisection->folder);
    if (!search->is_finished)
        return fail(error, ERROR_INPUT,
                    "the bisection in %s is not finished" HINT "finish it first: labrun resume %s",
                    bisection->folder, folder);
    const BisectStep *ends = search->steps->pdata[0];
    return (!ends->failure && ends->verdict == VERDICT_INCONCLUSIVE) ||
           fail(
               error, ERROR_INPUT,
               "the ends of the bisection in %s %s, so more rounds would not change its course" HINT
               "each folder in its " STEPS_FOLDER
               "/ is a campaign, which can be extended by itself",
               bisection->folder, ends->failure ? "cannot be compared" : "have their verdict");
}

Bisection *bisection_extend(const char *folder, Extension extension, const CampaignOptions *options,
                            GError **error)
{
    g_autoptr(ResultsLock) lock = results_lock_take(folder, error);
    g_autoptr(Bisection) bisection = lock ? bisection_read(folder, error) : NULL;
    if (!bisection || !check_can_extend(bisection, error))
        return NULL;
    search_clear(&bisection->search);
    /* An extension that was refused or cut short gives way to this one. */
    GArray *extensions = bisection->extensions;
    g_array_set_size(extensions, MIN(extensions->len, answer_count_extensions(bisection)));
    g_array_append_val(extensions, extension);
    results_keep_private(folder, folder);
    return bisection_save(bisection, error) && go_on(bisection, options, error)
               ? g_steal_pointer(&bisection)
               : NULL;
}

Bisection *bisection_read(const char *folder, GError **error)
{
    g_autoptr(Bisection) bisection = bisection_load(folder, error);
    return bisection && (search(bisection, error) || !*error) ? g_steal_pointer(&bisection) : NULL;
}
