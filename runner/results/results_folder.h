/* The results folder: the names in it, the checks before it is written, its lock, and merging. */
#pragma once

#include "base/journal.h"

#define LOCKS_FOLDER "images" /* the lock files that list each image's packages */
#define BUILDS_FILE "builds.json"
#define DATA_IDS_FILE "data-sets.json"
#define TRIALS_FOLDER "trials"
#define PROFILED_PREFIX "profiled-" /* begins the name of a profiled trial's folder there */
/* While this file exists, a merge is unfinished, and the trials' logs are only copies. */
#define MERGING_FILE "merging"

/* The parent of the results folders that the user did not name. */
#define DEFAULT_RESULTS_PARENT "results"

/* Makes results/NAME-DATE-TIME, and adds a number if another campaign has taken that name. */
char *results_make_default_folder(const char *name, GError **error);
/* Fails unless labrun could create the folder, or write in it. Changes nothing. */
bool results_check_writable(const char *folder, GError **error);
/* Fails if the folder is not writable, or holds a file that labrun would overwrite. */
bool results_check_free(const char *folder, GError **error);

/* From now on, what labrun makes in `folder` is as private as the results in `original`. */
void results_keep_private(const char *original, const char *folder);

typedef struct ResultsLock ResultsLock;

/* Keeps other campaigns out of a folder that exists. */
ResultsLock *results_lock_take(const char *folder, GError **error);
/* Locks a folder for a new campaign, and clears the files of a campaign that died as it began. */
ResultsLock *results_lock_take_new(const char *folder, const Journal *journal, GError **error);
/* Writes the journal's name in the folder, so that `resume` can clean up after a kill. */
bool results_lock_sign(ResultsLock *results_lock, const Journal *journal, GError **error);
/* Ends the VMs and servers that this campaign's killed process left, and no others. */
void results_lock_end_leftovers(ResultsLock *results_lock);
void results_lock_release(ResultsLock *results_lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultsLock, results_lock_release)

/*
 * Joins the shards of one schedule into the results of a whole campaign. `folders` ends with NULL.
 * The shards are only read, and all of them are checked before `out` is touched.
 */
bool merge_shards(const char *const *folders, const char *out, GError **error);
