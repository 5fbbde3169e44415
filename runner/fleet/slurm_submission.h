/*
 * The record that a Slurm campaign keeps in its results folder (slurm_submission.c), and the jobs
 * that are submitted from that record (slurm_jobs.c).
 */
#pragma once

#include "base/json_values.h"

/* The job scripts use these names too. */
#define JOBS_FOLDER "slurm"
#define SHARDS_FOLDER "shards"
#define SOURCES_FOLDER "sources" /* a folder in JOBS_FOLDER */
#define SUBMISSION_FILE JOBS_FOLDER "/submission.json"

typedef struct {
    char *folder; /* the results folder */
    int shards;
    GPtrArray *sbatch; /* the user's options for sbatch */
    char *array_job;   /* the id of the latest job array, or NULL */
    char *merge_job;   /* the id of the latest merge, or NULL */

    /* The options that a task gives labrun are saved only in the settings of the job scripts. */
    GPtrArray *to_begin; /* the options for `labrun run` alone */
    GPtrArray *always;   /* the options for both `labrun run` and `labrun resume` */
} Submission;

Submission *submission_new(const char *folder);
Submission *submission_read(const char *folder, GError **error);
void submission_free(Submission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

json_t *submission_json(const Submission *submission);
bool submission_save(const Submission *submission, GError **error);

bool jobs_check_tools(GError **error);
bool jobs_write_scripts(const Submission *submission, GError **error);
/* Refuses while a job of the last submission is still queued or running. */
bool jobs_check_ended(const Submission *submission, GError **error);
/* Submits the unfinished shards and the merge, or else neither. Sets and saves the jobs' ids. */
bool jobs_submit(Submission *submission, GError **error);
