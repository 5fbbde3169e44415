/* What the files that run a bisection share. This header is private to bisect/. */
#pragma once

#include "bisect/bisection.h"

#define BISECTION_FILE "bisection.json"
#define STEPS_FOLDER "steps"
#define CLONE_FOLDER "repository.git"
#define KERNELS_FOLDER "kernels"
#define KERNEL_CONFIG_FILE "kernel.config"
/* The factor whose levels are the candidates of a step. */
#define STEP_FACTOR "bisect"

/* bisection.c */
/* Runs the steps that the search still lacks, and writes its page. */
bool bisection_finish(Bisection *bisection, const CampaignOptions *options, GError **error);
/* Adds the command that resumes the bisection to the error, and returns false. */
bool bisection_say_how_to_go_on(const Bisection *bisection, GError **error);

/* bisection_file.c */
Bisection *bisection_new(const char *folder);
/* Forgets the figure that the first step has chosen, and that step's warnings. */
void bisection_forget_focus(Bisection *bisection);
bool bisection_save(const Bisection *bisection, GError **error);
/* Returns the bisection before its search. */
Bisection *bisection_load(const char *folder, GError **error);
/* An extended step replaces its earlier answer, and takes over that one's time. */
void answer_store(Bisection *bisection, BisectStep *step);
/* Returns the number of extensions that the first step's stored answer has had. */
unsigned answer_count_extensions(const Bisection *bisection);
/* Fills in the step from the stored answer of its number, which must exist. */
bool answer_recall(const Bisection *bisection, BisectStep *step, GError **error);
void branches_store(Bisection *bisection, CandidateId before, CandidateId after,
                    const GPtrArray *lines);
/* Returns NULL if they are not stored. */
GPtrArray *branches_recall(const Bisection *bisection, CandidateId before, CandidateId after);

/* step_matrix.c: the change that turns a matrix into that of a step. */
typedef struct {
    MatrixEdit edit;
    const Bisection *bisection;
    const BisectStep *step;
    const char *workload; /* the only workload to keep, or NULL */
    const char *only;     /* the variant to keep; NULL if the matrix must have only one */
    bool has_auto_rounds; /* whether `rounds: auto` replaces the matrix's own rounds */
} StepMatrix;

StepMatrix step_matrix(const Bisection *bisection, const BisectStep *step);

/* step_campaign.c: runs or resumes the step's campaign, and fills in the step's answer. */
bool step_run(Bisection *bisection, BisectStep *step, GError **error);

/* step_reading.c */
/* Fills in the step's answer. Fails with ERROR_NOT_READY if an end, or a candidate that has worked,
 * does not. */
bool step_read(Bisection *bisection, BisectStep *step, const CampaignRecord *campaign,
               GError **error);
/* Returns a clause that says why the step's campaign needs no more rounds, or NULL. */
const char *step_has_enough(const Bisection *bisection, const BisectStep *step,
                            const CampaignRecord *so_far);

/* kernel_build.c */
/* Returns the folder in which the kernel of a commit lies once it is built. */
char *kernel_folder(const Bisection *bisection, const Candidate *commit);
/* Builds that kernel unless it exists. One that does not compile is ERROR_INPUT. */
bool kernel_build(const Bisection *bisection, const Candidate *commit, GError **error);
/* Copies the configuration that the user named, or else the repository's own, if it has one. */
bool kernel_keep_config(const Bisection *bisection, const char *config, GError **error);
/* Removes the checkout and the objects, and keeps the kernels. */
void kernel_remove_work(const Bisection *bisection);
