/* What a campaign will need, guessed before any boot. */
#pragma once

#include "accel/accel.h"
#include "plan/plan.h"

double estimate_trial_seconds(const Plan *plan, const Variant *variant, Accel accel);
/* All the trials; building images and loading data are not counted. */
double estimate_campaign_seconds(const Plan *plan, Accel accel);
/* The largest VM; on other targets, the most that a variant's pools and segment take. */
int64_t estimate_memory_bytes(const Plan *plan);
/* The data sets, and one trial's changes to the largest. */
int64_t estimate_disk_bytes(const Plan *plan);
int64_t estimate_data_bytes(int scale);
