/* What a matrix asked for, as the records that let a report say what was tested. */
#pragma once

#include "plan/variant.h"
#include "store/record.h"

/*
 * Adds the workload to the campaign. Its conditions are named after the matrix's keys: `script`,
 * `protocol`, `duration` or `transactions`, `warmup` and `cache`; and where they are in use,
 * `variables`, `setup`, `threads`, `rate`, `reconnect`, `repeats` and `reset`. `hooks` names those
 * that run. The user's files and commands are never quoted, and are identified by `script_sha256`,
 * `variables_sha256`, `setup_sha256` and `hooks_sha256`.
 */
WorkloadRecord *record_workload(CampaignRecord *campaign, const Workload *workload);
/* Schema 2 stored no workloads, so they are read from the matrix that was saved beside it. */
void record_saved_workloads(CampaignRecord *campaign, const char *folder);

void record_settings(VariantRecord *record, const Variant *variant);
