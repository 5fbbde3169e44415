/*
 * The trial loop runs the trials that the scheduler chooses, and stores every attempt.
 *
 * A trial is retried at once after a crash, a timeout, a lost target or a failed boot. A variant is
 * given up after a failure that is sure to repeat, or after two trials in a row that never booted.
 * Its remaining trials are then stored as failed without being run.
 */
#pragma once

#include "campaign/campaign.h"

/*
 * Runs the trials that `store` still lacks, on a target that is prepared. A trial that fails is
 * stored as failed, and is no error.
 */
bool trial_loop_run(const Campaign *campaign, const Plan *plan, Target *target, Store *store,
                    GError **error);
