/* Made-up campaigns, for the tests of the store, the analysis and the report. */
#pragma once

#include "store/record.h"

/* Variants are named "PAGES/SHM", after their levels of those two factors; up to a NULL. */
CampaignRecord *sample_campaign(int rounds, ...) G_GNUC_NULL_TERMINATED;
/* Adds a good trial with one measurement, of one client. */
TrialRecord *sample_trial(CampaignRecord *campaign, const char *variant, int round, double tps);
/* Adds one more measurement to such a trial. */
MeasurementRecord *sample_measurement(TrialRecord *trial, int clients, double tps);
MeasurementRecord *sample_first_measurement(const TrialRecord *trial);
