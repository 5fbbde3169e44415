#include "fleet/slurm.h"

#include <unistd.h>

#include "base/text.h"
#include "pgbuild/source.h"
#include "results/rerun.h"
#include "store/store.h"

/* Returns 0 on failure. */
static int count_shards(const SlurmRequest *request, GError **error)
{
    const Plan *plan = request->plan;
    const int rounds = plan->matrix->rounds;
    int64_t count = count_round_pairs(plan_rounds(plan));
    if (!request->shards ||
        (parse_integer(request->shards, &count) && count > 0 && count <= rounds))
        return (int)count;
    error_set(error, ERROR_INPUT,
              "--shards %s is not valid" HINT "give a whole number from 1 to the %s",
              request->shards, format_count(rounds, "round").text);
    return 0;
}

bool slurm_awaits_merge(const char *folder)
{
    g_autofree char *record = path_join(folder, SUBMISSION_FILE);
    return file_exists(record) && !store_exists(folder);
}

static bool check_is_unused(const char *out, GError **error)
{
    for (const char *const *name = ARGV(JOBS_FOLDER, SHARDS_FOLDER, "report.txt"); *name; name++) {
        g_autofree char *path = path_join(out, *name);
        if (file_exists(path))
            return fail(error, ERROR_INPUT,
                        "%s exists, and labrun overwrites nothing" HINT
                        "choose another --out, or finish that campaign with `labrun resume`",
                        path);
    }
    return true;
}

bool slurm_check(const SlurmRequest *request, GError **error)
{
    return count_shards(request, error) > 0 &&
           plan_check_sizes_are_portable(request->plan, error) &&
           (!request->out || check_is_unused(request->out, error)) && jobs_check_tools(error);
}

/* Saves the matrix under its own name and with a `quick` section, since reports show both. */
static bool save_matrix(const Matrix *matrix, const char *jobs, const char *name, GError **error)
{
    g_autofree char *saved = path_join(jobs, SAVED_MATRIX_FILE);
    g_autofree char *yaml = matrix_save(matrix, jobs, error) ? file_read_text(saved, error) : NULL;
    if (!yaml)
        return false;
    g_autofree char *text = g_strconcat(yaml, matrix->quick ? "quick: {}\n" : "", NULL);
    g_autofree char *path = path_join(jobs, name);
    return tree_remove(saved, error) && file_write(path, text, error);
}

static bool keep_source(Sources *sources, const SourceSettings *settings, const char *folder,
                        json_t *record, GError **error)
{
    /* A tarball has been saved with the matrix's other inputs. */
    if (settings->path && g_file_test(settings->path, G_FILE_TEST_IS_REGULAR))
        return true;
    const Source *source = sources_get(sources, settings, error);
    return source && source_keep(source, folder, record, error);
}

static bool keep_build(Sources *sources, const BuildSettings *build, const char *folder,
                       json_t *record, GError **error)
{
    /* The tasks of a rerun compile in the original's toolchain. */
    for (const char *const *key = ARGV("toolchain", "added_packages", "controller_packages"); *key;
         key++)
        if (json_object_get(build->recorded, *key))
            json_object_set(record, *key, json_object_get(build->recorded, *key));
    if (!sources_check(sources, build, error) ||
        (build_compiles_server(build) &&
         !keep_source(sources, &build->source, folder, record, error)))
        return false;

    json_t *extensions = json_object();
    json_object_set_new(record, "extensions", extensions);
    FOR_EACH (const ExtensionSettings, extension, build->extensions) {
        json_t *kept = json_object();
        json_object_set_new(extensions, extension->name, kept);
        if (!keep_source(sources, &extension->source, folder, kept, error))
            return false;
    }
    return true;
}

/* Saves the sources of all builds, since a ref may move or a folder change before a task starts. */
static bool keep_sources(const Plan *plan, const char *jobs, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace || !rerun_pin_sources(plan, error))
        return false;
    g_autoptr(Sources) sources = sources_new(workspace->scratch);
    g_autofree char *folder = path_join(jobs, SOURCES_FOLDER);
    g_autoptr(json_t) document = json_document();
    json_t *builds = json_object();
    json_object_set_new(document, "builds", builds);

    FOR_EACH (const Variant, variant, plan->variants) {
        const BuildSettings *build = variant->asked->build;
        if (!build)
            continue;
        json_t *record = json_object();
        json_object_set_new(builds, variant->name, record);
        if (!keep_build(sources, build, folder, record, error))
            return false;
    }
    g_autofree char *path = path_join(jobs, BUILDS_FILE);
    return json_object_size(builds) == 0 || json_save(document, path, error);
}

/* The tasks of a rerun compare their software with the original's. */
static bool link_to_original(const Matrix *matrix, const char *jobs, GError **error)
{
    g_autofree char *original = rerun_original_folder(matrix);
    g_autofree char *link = path_join(jobs, ORIGINAL_LINK);
    return !original || symlink(original, link) == 0 || fail_errno(error, "create", link);
}

static void add_option(GPtrArray *words, const char *name, const char *value)
{
    if (value)
        strings_add(words, "--%s=%s", name, value);
}

static bool describe_tasks(const SlurmRequest *request, Submission *submission, GError **error)
{
    const Matrix *matrix = request->plan->matrix;
    g_autofree char *name = g_strconcat(matrix->name, ".yaml", NULL);
    strings_add(submission->to_begin, "--matrix=" JOBS_FOLDER "/%s", name);
    add_option(submission->to_begin, "seed", format_integer(request->plan->seed).text);
    add_option(submission->to_begin, "accel", request->experiment->accel_name);
    add_option(submission->to_begin, "connect", request->experiment->libvirt_uri);
    if (request->plan->target_kind->option)
        strings_add(submission->to_begin, "--%s", request->plan->target_kind->option);
    if (matrix->quick)
        strings_add(submission->to_begin, "--quick");
    add_option(submission->always, "retries", request->campaign_options->retries_text);
    add_option(submission->always, "if-busy", request->campaign_options->if_busy_text);
    for (const char *const *option = request->sbatch; option && *option; option++)
        strings_add_all(submission->sbatch, *option, NULL);

    g_autofree char *jobs = path_join(submission->folder, JOBS_FOLDER);
    return folder_make(jobs, error) && save_matrix(matrix, jobs, name, error) &&
           keep_sources(request->plan, jobs, error) && link_to_original(matrix, jobs, error);
}

Submission *slurm_submit(const SlurmRequest *request, GError **error)
{
    const Matrix *matrix = request->plan->matrix;
    if (!slurm_check(request, error))
        return NULL;
    g_autofree char *folder =
        request->out ? g_strdup(request->out) : results_make_default_folder(matrix->name, error);
    if (!folder)
        return NULL;
    matrix_keep_private(matrix, folder);
    g_autoptr(Submission) submission = submission_new(folder);
    submission->shards = count_shards(request, NULL);
    if (!describe_tasks(request, submission, error) || !jobs_write_scripts(submission, error) ||
        !jobs_submit(submission, error)) {
        /* Nothing ran, so the same command can be given again. */
        g_autofree char *jobs = path_join(folder, JOBS_FOLDER);
        tree_remove(jobs, NULL);
        rmdir(folder);
        return NULL;
    }
    return g_steal_pointer(&submission);
}

Submission *slurm_submit_again(const char *folder, const CampaignOptions *options, GError **error)
{
    if (options->retries_text || options->if_busy_text) {
        error_set(error, ERROR_INPUT,
                  "the jobs of %s keep the --retries and --if-busy of their submission" HINT
                  "leave out those options",
                  folder);
        return NULL;
    }
    /* Slurm passes the umask on to the jobs. */
    g_autofree char *record = path_join(folder, SUBMISSION_FILE);
    umask_keep_private(record, folder);
    g_autoptr(Submission) submission = submission_read(folder, error);
    if (!submission || !jobs_check_tools(error) || !jobs_check_ended(submission, error) ||
        !jobs_submit(submission, error))
        return NULL;
    return g_steal_pointer(&submission);
}
