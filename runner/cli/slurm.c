#include "cli/slurm.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "config/matrix_save.h"
#include "fleet/slurm_jobs.h"
#include "pgbuild/source.h"
#include "plan/sizes.h"
#include "results/rerun.h"
#include "store/store.h"

void slurm_options_clear(SlurmOptions *options)
{
    g_free(options->shards);
    g_strfreev(options->sbatch);
}

bool slurm_check_options(const SlurmOptions *options, const Experiment *experiment, GError **error)
{
    if (!options->wanted)
        return !(options->shards || options->sbatch) ||
               fail(error, ERROR_INPUT,
                    "--shards and --sbatch are for --slurm" HINT
                    "add --slurm; or, to run one share here, give --shard K/N");
    if (experiment->hosts)
        return fail(error, ERROR_INPUT,
                    "--slurm does not go with --host: a job cannot reboot its node" HINT
                    "jobs run VMs, or --local");
    if (experiment->shard)
        return fail(error, ERROR_INPUT,
                    "--slurm submits every shard, so it does not go with --shard" HINT
                    "--shards N sets how many there are");
    for (char **option = options->sbatch; option && *option; option++)
        if (**option != '-')
            return fail(error, ERROR_INPUT,
                        "--sbatch %s is no option" HINT "write it as --sbatch=--partition=NAME",
                        *option);
    return true;
}

/* 0 on failure. */
static int count_shards(const SlurmOptions *options, const Plan *plan, GError **error)
{
    const int rounds = plan->matrix->rounds;
    int64_t count = count_round_pairs(plan_rounds(plan));
    if (!options->shards ||
        (parse_integer(options->shards, &count) && count > 0 && count <= rounds))
        return (int)count;
    error_set(error, ERROR_INPUT,
              "--shards %s is not valid" HINT "give a whole number from 1 to the %s",
              options->shards, format_count(rounds, "round").text);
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

bool slurm_check(const SlurmOptions *options, const Plan *plan, const char *out, GError **error)
{
    return count_shards(options, plan, error) > 0 && plan_check_sizes_travel(plan, error) &&
           (!out || check_is_unused(out, error)) && jobs_check_tools(error);
}

/* Under its own name, and with the mark of a quick run, since the reports show both. */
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

/* Tasks start at different times, by when a ref may have moved or a folder have been edited. */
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
        /* A tarball is among the matrix's inputs. */
        if (!build || (build->source && g_file_test(build->source, G_FILE_TEST_IS_REGULAR)))
            continue;
        json_t *record = json_object();
        json_object_set_new(builds, variant->name, record);
        const Source *source = sources_get(sources, build, error);
        if (!source || !source_keep(source, folder, record, error))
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
    if (request->experiment->local)
        strings_add(submission->to_begin, "--local");
    if (matrix->quick)
        strings_add(submission->to_begin, "--quick");
    add_option(submission->always, "retries", request->campaign_options->retries_text);
    add_option(submission->always, "if-busy", request->campaign_options->if_busy_text);
    for (char **option = request->options->sbatch; option && *option; option++)
        strings_add_all(submission->sbatch, *option, NULL);

    g_autofree char *jobs = path_join(submission->folder, JOBS_FOLDER);
    return folder_make(jobs, error) && save_matrix(matrix, jobs, name, error) &&
           keep_sources(request->plan, jobs, error) && link_to_original(matrix, jobs, error);
}

static void print_submission(const Submission *submission, Format format)
{
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = submission_json(submission);
        json_object_set_new(document, "results", json_text(submission->folder));
        json_print(document);
        return;
    }
    if (submission->array_job)
        printf("Job array %s runs the shards, in %s/" SHARDS_FOLDER ".\n", submission->array_job,
               submission->folder);
    printf("Job %s then merges them, and writes %s/report.txt.\n", submission->merge_job,
           submission->folder);
}

bool slurm_submit(const SlurmRequest *request, Format format, GError **error)
{
    const Matrix *matrix = request->plan->matrix;
    if (!slurm_check(request->options, request->plan, request->out, error))
        return false;
    g_autofree char *folder =
        request->out ? g_strdup(request->out) : results_make_default_folder(matrix->name, error);
    if (!folder)
        return false;
    matrix_keep_private(matrix, folder);
    g_autoptr(Submission) submission = submission_new(folder);
    submission->shards = count_shards(request->options, request->plan, NULL);
    if (!describe_tasks(request, submission, error) || !jobs_write_scripts(submission, error) ||
        !jobs_submit(submission, error)) {
        /* Nothing ran, so the same command can be given again. */
        g_autofree char *jobs = path_join(folder, JOBS_FOLDER);
        tree_remove(jobs, NULL);
        rmdir(folder);
        return false;
    }
    print_submission(submission, format);
    return true;
}

bool slurm_submit_again(const char *folder, const CampaignOptions *campaign_options, Format format,
                        GError **error)
{
    if (campaign_options->retries_text || campaign_options->if_busy_text)
        return fail(error, ERROR_INPUT,
                    "the jobs of %s keep the --retries and --if-busy of their submission" HINT
                    "leave them out",
                    folder);
    /* Slurm passes the umask on to the jobs. */
    g_autofree char *record = path_join(folder, SUBMISSION_FILE);
    umask_keep_private(record, folder);
    g_autoptr(Submission) submission = submission_read(folder, error);
    if (!submission || !jobs_check_tools(error) || !jobs_check_ended(submission, error) ||
        !jobs_submit(submission, error))
        return false;
    print_submission(submission, format);
    return true;
}
