/* A campaign's hold on its results folder. */
#pragma once

#include "base/journal.h"

#define LOCKS_FOLDER "images"
#define BUILDS_FILE "builds.json"
#define DATA_IDS_FILE "data-sets.json"
#define TRIALS_FOLDER "trials"
/* While it is there, the trials' logs are mere copies. */
#define MERGING_FILE "merging"

/* Where folders go that the user did not name. */
#define DEFAULT_RESULTS_PARENT "results"

/* Makes results/NAME-DATE-TIME, with a number behind it if another campaign was as quick. */
char *results_make_default_folder(const char *name, GError **error);
/* These two change nothing. The second also refuses a folder in which we would overwrite. */
bool results_check_writable(const char *folder, GError **error);
bool results_check_free(const char *folder, GError **error);

/* From now on, what labrun makes in `folder` is as private as the results in `original`. */
void results_keep_private(const char *original, const char *folder);

typedef struct ResultsLock ResultsLock;

/* Keeps other campaigns out of a folder that exists. */
ResultsLock *results_lock_take(const char *folder, GError **error);
/* Takes a folder for a new campaign, and clears what one left that was killed as it began. */
ResultsLock *results_lock_take_new(const char *folder, const Journal *journal, GError **error);
/* Notes in the folder whose leftovers a `resume` must end, should this process be killed. */
bool results_lock_sign(ResultsLock *results_lock, const Journal *journal, GError **error);
/* Undoes what the campaign's killed process left, and only that. */
void results_lock_end_leftovers(ResultsLock *results_lock);
void results_lock_release(ResultsLock *results_lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultsLock, results_lock_release)
