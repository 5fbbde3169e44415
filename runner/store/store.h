/* The SQLite database in a results folder. Failures to write are ERROR_NOT_READY. */
#pragma once

#include "store/record.h"

#define STORE_FILE "results.sqlite"

typedef struct Store Store;

/* The database appears whole or not at all, and never replaces one that exists. */
Store *store_create(const char *folder, const CampaignRecord *campaign, GError **error);
/*
 * Opens a database that store_read has accepted, to add trials, and migrates the file. If
 * LABRUN_NODE_DIR is set, SQLite works on a copy there, which replaces the file after each change.
 */
Store *store_reopen(const char *folder, GError **error);
/* Stores the trial in one transaction, whole or not at all. */
bool store_add_trial(Store *store, const TrialRecord *trial, GError **error);
/* Stores all the TrialRecords in one transaction, or none of them. */
bool store_add_trials(Store *store, const GPtrArray *trials, GError **error);
bool store_add_stage(Store *store, const StageRecord *stage, GError **error);
bool store_add_stop(Store *store, const StopRecord *stop, GError **error);
bool store_add_profile_stage(Store *store, const ProfileStage *stage, GError **error);
bool store_add_machine(Store *store, const MachineRecord *machine, GError **error);
/*
 * Returns the campaign as it now stands, with what other processes have added. Only the rows that
 * are new since the last call are read. The store owns the record, which only ever grows.
 */
const CampaignRecord *store_follow(Store *store, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Replaces the report's warnings that were stored before. */
bool store_set_report_warnings(const char *folder, const GPtrArray *warnings, GError **error);

bool store_exists(const char *folder);
/* Reads a campaign, even one that is still running, and changes nothing. */
CampaignRecord *store_read(const char *folder, GError **error);
