/* Checks what `labrun bisect` was asked, and makes the folder of a new bisection. */
#include "bisect/bisection_parts.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "target/builds.h"

/* The names that a bisection writes. The first comes last, and makes the folder a bisection's. */
#define OWN_NAMES                                                                                  \
    ARGV(BISECTION_FILE, SAVED_MATRIX_FILE, SAVED_INPUTS_FOLDER, STEPS_FOLDER, CLONE_FOLDER,       \
         KERNELS_FOLDER, KERNEL_CONFIG_FILE)
/* This file marks a folder whose own names were free, and which is no bisection's yet. */
#define STARTING_FILE ".starting"
#define MOVE_SECONDS 3600

/* A mistyped entry would otherwise come to light only when its step skips it. */
static void warn_of_missing_entries(const Bisection *bisection, const TargetKind *kind)
{
    if (bisection->kind == CANDIDATES_BINDIRS && kind->boots)
        return;
    FOR_EACH (const Candidate, entry, bisection->candidates)
        if (entry->value && g_path_is_absolute(entry->value) && !file_exists(entry->value))
            say_warning("--list: %s does not exist, so it cannot be measured", entry->value);
}

/* A URL is cloned into the workspace, where a kill leaves nothing that labrun would not remove. */
static Bisection *open_question(const BisectRequest *request, const TargetKind *kind,
                                const Workspace *workspace, GError **error)
{
    if (request->kernel && !kind->boots) {
        error_set(error, ERROR_INPUT,
                  "--kernel does not go with --%s, which boots nothing" HINT
                  "run in VMs, or on a host",
                  kind->option);
        return NULL;
    }
    g_autoptr(Bisection) bisection = bisection_new(workspace->scratch);
    g_autofree char *clone = path_join(workspace->scratch, CLONE_FOLDER);
    if (!request->list)
        bisection->repository = repository_open(request->git, clone, error);
    return request->list || bisection->repository ? g_steal_pointer(&bisection) : NULL;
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
    bisection->kind = request->kernel ? CANDIDATES_KERNEL_COMMITS : CANDIDATES_POSTGRES_COMMITS;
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
        bisection->platform = plan->platform;
        keep_target(bisection, experiment);
    }
    return plan;
}

Bisection *bisection_check(const BisectRequest *request, Experiment *experiment, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Bisection) bisection =
        workspace ? open_question(request, experiment->target.kind, workspace, error) : NULL;
    g_autoptr(Plan) plan = bisection ? plan_ends(bisection, request, experiment, error) : NULL;
    if (!plan || !builds_check_sources(plan, error) || !fleet_check(experiment, plan, error))
        return NULL;
    return g_steal_pointer(&bisection);
}

static bool was_killed_starting(const char *folder)
{
    g_autofree char *mark = path_join(folder, STARTING_FILE);
    return file_exists(mark) && !bisection_exists(folder);
}

bool bisection_check_free(const char *folder, GError **error)
{
    if (was_killed_starting(folder))
        return results_check_writable(folder, error);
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

static bool mark_as_starting(const char *folder, GError **error)
{
    if (was_killed_starting(folder))
        remove_own_files(folder);
    g_autofree char *mark = path_join(folder, STARTING_FILE);
    return tree_remove(mark, error) && bisection_check_free(folder, error) &&
           file_write(mark, "", error);
}

/* The workspace may lie on another filesystem, to which only mv can move a folder. */
static bool move_clone(Bisection *bisection, GError **error)
{
    g_autofree char *relative = path_join(bisection->folder, CLONE_FOLDER);
    g_autofree char *clone = g_steal_pointer(&bisection->repository);
    bisection->repository = g_canonicalize_filename(relative, NULL);
    const Command move = {.argv =
                              ARGV("mv", "--no-target-directory", clone, bisection->repository)};
    return process_run(&move, MOVE_SECONDS, error);
}

static bool save_question(Bisection *bisection, const BisectRequest *request,
                          Experiment *experiment, GError **error)
{
    if (request->git && repository_is_url(request->git) && !move_clone(bisection, error))
        return false;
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
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Bisection) bisection =
        workspace ? open_question(request, experiment->target.kind, workspace, error) : NULL;
    if (!bisection)
        return NULL;
    const bool is_new = !request->out || !file_exists(request->out);
    g_autofree char *folder =
        g_strdup(request->out) ?: results_make_default_folder("bisect", error);
    g_autoptr(ResultsLock) lock =
        folder && folder_make(folder, error) ? results_lock_take(folder, error) : NULL;
    if (!lock || !mark_as_starting(folder, error))
        return NULL;
    g_free(bisection->folder);
    bisection->folder = g_strdup(folder);
    bisection->has_recovered = true;
    /* The folder may lie in the user's work tree, where git must neither list nor clean it. */
    g_autofree char *ignore = path_join(folder, ".gitignore");
    if (is_new && !file_write(ignore, "*\n", error))
        return NULL;
    const bool is_saved = save_question(bisection, request, experiment, error);
    g_autofree char *mark = path_join(folder, STARTING_FILE);
    tree_remove(mark, NULL);
    g_clear_pointer(&workspace, workspace_close);
    if (is_saved && bisection_finish(bisection, options, error))
        return g_steal_pointer(&bisection);
    if (is_worth_keeping(bisection)) {
        bisection_say_how_to_go_on(bisection, error);
        return NULL;
    }
    if (is_new)
        tree_remove(folder, NULL);
    else
        remove_own_files(folder);
    return NULL;
}
