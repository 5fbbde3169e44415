/* Turns what a matrix asked for into records, from which a report says what was tested. */
#pragma once

#include "plan/variant.h"
#include "store/record.h"

/* Adds the workload to the campaign, with the conditions of workload_add_conditions. */
WorkloadRecord *record_workload(CampaignRecord *campaign, const Workload *workload);
/*
 * Adds the workloads of these Variants, whose records the campaign must already have. A condition
 * in which the variants differ goes into each one's settings instead, as workloads.NAME.KEY.
 */
void record_workloads(CampaignRecord *campaign, const GPtrArray *variants);
/* Schema 2 stored no workloads, so they are read from the matrix that was saved beside it. */
void record_saved_workloads(CampaignRecord *campaign, const char *folder);

/* Records each setting of the variant under its path in the matrix, such as postgres.work_mem. */
void record_settings(VariantRecord *record, const Variant *variant);
