/* Results folders in the running test's home, for the tests of the store. */
#pragma once

#include "sample_campaign.h"
#include "store/store.h"
#include "store/tables.h"

char *empty_folder(void);
char *stored(const CampaignRecord *campaign);
/* Stores one trial of the variant 4k/mmap, in round 1. */
char *stored_sample(void);

sqlite3 *open_and_run(const char *folder, const char *sql);
/* The first column of a query's rows, a line for each. */
char *ask_stored(const char *folder, const char *sql);
/* The name and hash of each file in a folder. */
char *folder_fingerprint(const char *folder);
