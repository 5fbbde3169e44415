/* Slurm's commands, and the scripts that its jobs run. */
#include "fleet/slurm_submission.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#define COMMAND_SECONDS 300
#define TASK_SCRIPT "shard.sh"
#define MERGE_SCRIPT "merge.sh"
#define SETTINGS_FILE JOBS_FOLDER "/settings"

bool jobs_check_tools(GError **error)
{
    g_autofree char *sbatch = program_find("sbatch");
    return sbatch || fail(error, ERROR_NOT_READY,
                          "--slurm needs sbatch, which this machine lacks" HINT
                          "run this on a login node of the cluster");
}

static void add_list(GString *settings, const char *name, const GPtrArray *words)
{
    g_string_append_printf(settings, "%s=(", name);
    FOR_EACH (const char, word, words) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append_printf(settings, " %s", quoted);
    }
    g_string_append(settings, " )\n");
}

static bool write_in(const Submission *submission, const char *name, const char *text,
                     GError **error)
{
    g_autofree char *path = path_join(submission->folder, name);
    return file_write(path, text, error);
}

bool jobs_write_scripts(const Submission *submission, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *program = g_shell_quote(self ?: "labrun");
    g_autoptr(GString) settings = g_string_new(NULL);
    g_string_printf(settings, "labrun=%s\nshards=%d\n", program, submission->shards);
    add_list(settings, "to_begin", submission->to_begin);
    add_list(settings, "always", submission->always);
    return write_in(submission, SETTINGS_FILE, settings->str, error) &&
           write_in(submission, JOBS_FOLDER "/" TASK_SCRIPT,
                    asset_text("runner/fleet/shard-job.sh"), error) &&
           write_in(submission, JOBS_FOLDER "/" MERGE_SCRIPT,
                    asset_text("runner/fleet/merge-job.sh"), error);
}

static char *ask_slurm(const char *const *argv, GError **error)
{
    char *answer = process_read(&(Command){.argv = argv}, COMMAND_SECONDS, error);
    if (!answer)
        error_reclassify(error, ERROR_NOT_READY);
    return answer;
}

bool jobs_check_ended(const Submission *submission, GError **error)
{
    /* squeue fails for an id that it has forgotten, so it lists all jobs. %F is an array's id. */
    g_autofree char *answer =
        ask_slurm(ARGV("squeue", "--all", "--noheader", "--format=%F"), error);
    if (!answer)
        return false;
    g_auto(GStrv) ids = g_strsplit(answer, "\n", -1);
    for (char **id = ids; *id; id++)
        if (streq(*id, submission->array_job) || streq(*id, submission->merge_job))
            return fail(error, ERROR_NOT_READY,
                        "job %s of %s is still queued or running" HINT
                        "wait for it, or end it with scancel",
                        *id, submission->folder);
    return true;
}

/* Returns the job's id. The user's options come first, so that `own` outranks them. */
static char *sbatch(const Submission *submission, const char *script, const char *const *own,
                    GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(submission->folder, NULL);
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sbatch", NULL);
    FOR_EACH (const char, option, submission->sbatch)
        strings_add_all(argv, option, NULL);
    for (; *own; own++)
        strings_add_all(argv, *own, NULL);
    strings_add_all(argv, "--parsable", "--nodes=1", "--open-mode=append", NULL);
    strings_add(argv, "--chdir=%s", folder);
    strings_add(argv, "%s/" JOBS_FOLDER "/%s", folder, script);

    g_autofree char *answer = ask_slurm(argv_of(argv), error);
    if (!answer)
        return NULL;
    const size_t digits = strspn(answer, G_CSET_DIGITS);
    if (digits > 0)
        return g_strndup(answer, digits);
    error_set(error, ERROR_NOT_READY, "sbatch named no job" HINT "check what --sbatch passes on");
    return NULL;
}

/* Returns a list such as "1,3", or NULL. A shard has finished once it has its HTML report. */
static char *unfinished_shards(const Submission *submission)
{
    g_autoptr(GPtrArray) numbers = list_new(g_free);
    for (int number = 1; number <= submission->shards; number++) {
        g_autofree char *report =
            g_strdup_printf("%s/" SHARDS_FOLDER "/%d/report.html", submission->folder, number);
        if (!file_exists(report))
            strings_add(numbers, "%d", number);
    }
    return numbers->len > 0 ? strings_join(numbers, ",") : NULL;
}

/* Slurm refuses two ways of asking for memory at once, and has variables for its options too. */
static bool asks_for_memory(const Submission *submission)
{
    FOR_EACH (const char, option, submission->sbatch)
        if (g_regex_match_simple("^--mem(=|-per-)", option, 0, 0))
            return true;
    return g_getenv("SBATCH_MEM_PER_NODE") || g_getenv("SBATCH_MEM_PER_CPU") ||
           g_getenv("SBATCH_MEM_PER_GPU");
}

static bool submit_array(Submission *submission, GError **error)
{
    g_autofree char *numbers = unfinished_shards(submission);
    if (!numbers)
        return true;
    g_autofree char *array = g_strconcat("--array=", numbers, NULL);
    const char *output = "--output=" JOBS_FOLDER "/shard-%a.log";
    /* --exclusive gives all of a node's CPUs, but only --mem=0 gives all its memory. */
    const char *memory = asks_for_memory(submission) ? NULL : "--mem=0";
    submission->array_job = sbatch(submission, TASK_SCRIPT,
                                   ARGV(array, "--exclusive", "--requeue", output, memory), error);
    return submission->array_job != NULL;
}

static bool submit_merge(Submission *submission, GError **error)
{
    /* afterok would skip the merge after a failed trial, which the report must show. */
    g_autofree char *dependency =
        submission->array_job ? g_strconcat("--dependency=afterany:", submission->array_job, NULL)
                              : NULL;
    const char *output = "--output=" JOBS_FOLDER "/merge.log";
    submission->merge_job = sbatch(submission, MERGE_SCRIPT, ARGV(output, dependency), error);
    return submission->merge_job != NULL;
}

bool jobs_submit(Submission *submission, GError **error)
{
    g_clear_pointer(&submission->array_job, g_free);
    g_clear_pointer(&submission->merge_job, g_free);
    if (submit_array(submission, error) && submit_merge(submission, error) &&
        submission_save(submission, error))
        return true;
    if (submission->array_job || submission->merge_job)
        g_free(ask_slurm(
            ARGV("scancel", submission->array_job ?: submission->merge_job, submission->merge_job),
            NULL));
    return false;
}
