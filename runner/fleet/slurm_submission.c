#include "fleet/slurm_submission.h"

#include "base/file.h"
#include "base/text.h"

/* Slurm allows no larger job array. */
#define MOST_SHARDS 4000000

Submission *submission_new(const char *folder)
{
    Submission *submission = g_new(Submission, 1);
    *submission = (Submission){.folder = g_strdup(folder),
                               .sbatch = list_new(g_free),
                               .to_begin = list_new(g_free),
                               .always = list_new(g_free)};
    return submission;
}

void submission_free(Submission *submission)
{
    g_free(submission->folder);
    g_free(submission->array_job);
    g_free(submission->merge_job);
    g_ptr_array_unref(submission->sbatch);
    g_ptr_array_unref(submission->to_begin);
    g_ptr_array_unref(submission->always);
    g_free(submission);
}

json_t *submission_json(const Submission *submission)
{
    json_t *document = json_document();
    json_object_set_new(document, "shards", json_integer(submission->shards));
    json_object_set_new(document, "sbatch", json_texts(submission->sbatch));
    json_object_set_new(document, "array_job", json_text(submission->array_job));
    json_object_set_new(document, "merge_job", json_text(submission->merge_job));
    return document;
}

bool submission_save(const Submission *submission, GError **error)
{
    g_autofree char *path = path_join(submission->folder, SUBMISSION_FILE);
    g_autoptr(json_t) document = submission_json(submission);
    return json_save(document, path, error);
}

static bool read_fields(const json_t *document, Submission *submission)
{
    const json_int_t shards = json_integer_value(json_object_get(document, "shards"));
    const json_t *options = json_object_get(document, "sbatch");
    for (size_t i = 0; i < json_array_size(options); i++) {
        const char *option = json_string_value(json_array_get(options, i));
        if (!option)
            return false;
        strings_add_all(submission->sbatch, option, NULL);
    }
    submission->shards = (int)shards;
    submission->array_job = g_strdup(json_get_text(document, "array_job"));
    submission->merge_job = g_strdup(json_get_text(document, "merge_job"));
    return json_is_array(options) && shards >= 1 && shards <= MOST_SHARDS;
}

Submission *submission_read(const char *folder, GError **error)
{
    g_autofree char *path = path_join(folder, SUBMISSION_FILE);
    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    g_autoptr(json_t) document = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    g_autoptr(Submission) submission = submission_new(folder);
    if (read_fields(document, submission))
        return g_steal_pointer(&submission);
    error_set(error, ERROR_INPUT,
              "%s is damaged" HINT
              "the file must be JSON, with a count `shards` and a list of texts `sbatch`",
              path);
    return NULL;
}
