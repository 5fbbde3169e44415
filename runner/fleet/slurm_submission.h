/* What a campaign under Slurm keeps in its results folder, to submit its jobs by. */
#pragma once

#include "base/json_values.h"

/* The job scripts know these names too. */
#define JOBS_FOLDER "slurm"
#define SHARDS_FOLDER "shards"
#define SOURCES_FOLDER "sources" /* in JOBS_FOLDER */
#define SUBMISSION_FILE JOBS_FOLDER "/submission.json"

typedef struct {
    char *folder; /* the results */
    int shards;
    GPtrArray *sbatch; /* the user's options for it */
    char *array_job;   /* the latest ids; NULL for none */
    char *merge_job;

    /* labrun's options in a task. They are kept in its scripts' settings only. */
    GPtrArray *to_begin;
    GPtrArray *always;
} Submission;

Submission *submission_new(const char *folder);
Submission *submission_read(const char *folder, GError **error);
void submission_free(Submission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

json_t *submission_json(const Submission *submission);
bool submission_save(const Submission *submission, GError **error);
