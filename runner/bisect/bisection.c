/* Starts, resumes and reads a bisection, and gives its search the answers. */
#include "bisect/bisection_parts.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "bisect/bisection_report.h"
#include "fleet/fleet.h"
#include "html/html.h"
#include "report/figures.h"
#include "report/page.h"
#include "target/builds.h"

/* The names that a bisection writes. The first comes last, and makes the folder a bisection's. */
#define OWN_NAMES                                                                                  \
    ARGV(BISECTION_FILE, SAVED_MATRIX_FILE, SAVED_INPUTS_FOLDER, STEPS_FOLDER, CLONE_FOLDER,       \
         KERNELS_FOLDER, KERNEL_CONFIG_FILE)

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
    if (done < json_array_size(bisection->answers))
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

static bool say_how_to_go_on(const Bisection *bisection, GError **error)
{
    g_autofree char *folder = shell_word(bisection->folder);
    return error_append(error, "\nthe steps that finished are kept; to go on: labrun resume %s",
                        folder);
}

static bool finish(Bisection *bisection, const CampaignOptions *options, GError **error)
{
    bisection->options = options;
    if (!search(bisection, error))
        return false;
    kernel_remove_work(bisection);
    g_autofree char *html = bisection_html(bisection);
    g_autofree char *path = path_join(bisection->folder, HTML_REPORT_FILE);
    g_autoptr(GError) failure = NULL;
    if (file_write(path, html, &failure))
        say("the report with its chart is %s", path);
    else
        say_warning("%s", failure->message);
    return true;
}

/* A mistyped entry would otherwise come to light only when its step skips it. */
static void warn_of_missing_entries(const Bisection *bisection, const TargetKind *kind)
{
    if (bisection->kind == CANDIDATES_BINDIRS && kind->boots)
        return;
    FOR_EACH (const Candidate, entry, bisection->candidates)
        if (entry->value && g_path_is_absolute(entry->value) && !file_exists(entry->value))
            say_warning("--list: %s does not exist, so it cannot be measured", entry->value);
}

static bool find_candidates(Bisection *bisection, const BisectRequest *request,
                            const TargetKind *kind, GError **error)
{
    if (request->list) {
        bisection->line = list_line(request->list, bisection->candidates, &bisection->kind, error);
        if (bisection->line)
            warn_of_missing_entries(bisection, kind);
        return bisection->line != NULL;
    }
    if (request->kernel && !kind->boots)
        return fail(error, ERROR_INPUT,
                    "--kernel does not go with --%s, which boots nothing" HINT
                    "run in VMs, or on a host",
                    kind->option);
    bisection->kind = request->kernel ? CANDIDATES_KERNEL_COMMITS : CANDIDATES_POSTGRES_COMMITS;
    g_autofree char *clone = path_join(bisection->folder, CLONE_FOLDER);
    bisection->repository = repository_open(request->git, clone, error);
    if (!bisection->repository)
        return false;
    if (!g_utf8_validate(bisection->repository, -1, NULL))
        return fail(error, ERROR_INPUT, "--git: the repository's path is not UTF-8");
    bisection->line = commits_line(bisection->repository, request->good, request->bad,
                                   bisection->candidates, error);
    return bisection->line &&
           (!request->kernel || kernel_keep_config(bisection, request->kernel_config, error));
}

static void keep_target(Bisection *bisection, const Experiment *experiment)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    if (experiment->host_list) {
        FOR_EACH (const HostSettings, host, experiment->host_list) {
            g_autofree char *file = g_canonicalize_filename(host->file, NULL);
            g_strv_builder_add(files, file);
        }
    }
    bisection->target =
        (Experiment){.hosts = experiment->host_list ? g_strv_builder_end(files) : NULL,
                     .accel_name = g_strdup(experiment->accel_name),
                     .libvirt_uri = g_strdup(experiment->libvirt_uri),
                     .seed = g_strdup(experiment->seed),
                     .target = {.kind = experiment->target.kind}};
}

/* Finds the candidates, and returns the plan of the first step from the user's own matrix. */
static Plan *plan_ends(Bisection *bisection, const BisectRequest *request, Experiment *experiment,
                       GError **error)
{
    if (!find_candidates(bisection, request, experiment->target.kind, error))
        return NULL;
    const GArray *line = bisection->line;
    g_autoptr(BisectStep) ends =
        step_new(STEP_ENDS, line_at(line, 0), NO_CANDIDATE, line_at(line, line->len - 1));
    StepMatrix edit = step_matrix(bisection, ends);
    edit.only = request->only;
    edit.workload = request->workload;
    edit.has_auto_rounds = !experiment->rounds;
    /* With no matrix, a list of no variations gives the default workload of --vary. */
    const bool has_matrix = experiment->matrix != NULL;
    if (!has_matrix)
        experiment->varies = g_new0(char *, 1);
    experiment->edit = &edit.edit;
    Plan *plan = experiment_plan(experiment, error);
    experiment->edit = NULL;
    if (plan && plan->matrix->rounds < 2) {
        error_set(error, ERROR_INPUT,
                  "one round can show no difference" HINT "leave out --rounds, or give at least 2");
        g_clear_pointer(&plan, plan_free);
    }
    if (plan) {
        bisection->matrix_name = g_strdup(has_matrix ? plan->matrix->name : "bisect");
        keep_target(bisection, experiment);
    }
    return plan;
}

Bisection *bisection_check(const BisectRequest *request, Experiment *experiment, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Bisection) bisection = workspace ? bisection_new(workspace->scratch) : NULL;
    g_autoptr(Plan) plan = bisection ? plan_ends(bisection, request, experiment, error) : NULL;
    if (!plan || !builds_check_sources(plan, error) || !fleet_check(experiment, plan, error))
        return NULL;
    return g_steal_pointer(&bisection);
}

bool bisection_check_free(const char *folder, GError **error)
{
    for (const char *const *name = OWN_NAMES; *name; name++) {
        g_autofree char *path = path_join(folder, *name);
        if (file_exists(path))
            return fail(error, ERROR_INPUT,
                        "%s already holds %s, and labrun overwrites nothing" HINT
                        "choose another --out%s",
                        folder, bisection_exists(folder) ? "a bisection" : *name,
                        bisection_exists(folder) ? ", or finish it with `labrun resume`" : "");
    }
    return results_check_free(folder, error);
}

/* Tells whether the folder has anything that a second try would not make again at once. */
static bool is_worth_keeping(const Bisection *bisection)
{
    g_autofree char *steps = path_join(bisection->folder, STEPS_FOLDER);
    g_autofree char *kernels = path_join(bisection->folder, KERNELS_FOLDER);
    return bisection_exists(bisection->folder) &&
           (interrupt_signal() || file_exists(steps) || file_exists(kernels));
}

/* The same command can then be given again, once its mistake is corrected. */
static void remove_own_files(const char *folder)
{
    for (const char *const *name = OWN_NAMES; *name; name++) {
        g_autofree char *path = path_join(folder, *name);
        tree_remove(path, NULL);
    }
}

static bool save_question(Bisection *bisection, const BisectRequest *request,
                          Experiment *experiment, GError **error)
{
    g_autoptr(Plan) plan = plan_ends(bisection, request, experiment, error);
    if (!plan)
        return false;
    matrix_keep_private(plan->matrix, bisection->folder);
    if (!matrix_save(plan->matrix, bisection->folder, error) || !bisection_save(bisection, error))
        return false;
    say("results go to %s", bisection->folder);
    return true;
}

Bisection *bisection_start(const BisectRequest *request, Experiment *experiment,
                           const CampaignOptions *options, GError **error)
{
    const bool is_new = !request->out || !file_exists(request->out);
    g_autofree char *folder =
        g_strdup(request->out) ?: results_make_default_folder("bisect", error);
    g_autoptr(ResultsLock) lock =
        folder && folder_make(folder, error) ? results_lock_take(folder, error) : NULL;
    if (!lock || !bisection_check_free(folder, error))
        return NULL;
    g_autoptr(Bisection) bisection = bisection_new(folder);
    bisection->has_recovered = true;
    /* The folder may lie in the user's work tree, where git must neither list nor clean it. */
    g_autofree char *ignore = path_join(folder, ".gitignore");
    if (is_new && !file_write(ignore, "*\n", error))
        return NULL;
    if (save_question(bisection, request, experiment, error) && finish(bisection, options, error))
        return g_steal_pointer(&bisection);
    if (is_worth_keeping(bisection)) {
        say_how_to_go_on(bisection, error);
        return NULL;
    }
    if (is_new)
        tree_remove(folder, NULL);
    else
        remove_own_files(folder);
    return NULL;
}

Bisection *bisection_resume(const char *folder, const CampaignOptions *options, GError **error)
{
    g_autoptr(ResultsLock) lock = results_lock_take(folder, error);
    g_autoptr(Bisection) bisection = lock ? bisection_load(folder, error) : NULL;
    if (!bisection)
        return NULL;
    results_keep_private(folder, folder);
    return finish(bisection, options, error) || say_how_to_go_on(bisection, error)
               ? g_steal_pointer(&bisection)
               : NULL;
}

Bisection *bisection_read(const char *folder, GError **error)
{
    g_autoptr(Bisection) bisection = bisection_load(folder, error);
    return bisection && (search(bisection, error) || !*error) ? g_steal_pointer(&bisection) : NULL;
}
