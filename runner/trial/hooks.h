/* A workload's `before`, `during` and `after`, around one measurement. */
#pragma once

#include "trial/trial_state.h"
#include "workload/pgbench.h"

typedef struct {
    Trial *trial;
    const PgbenchRun *run;
    Process *during; /* while it runs */
    bool any_ran;
} Hooks;

/* Each does nothing where the workload lacks that command. One that fails, fails the trial. */
bool hooks_run(Hooks *hooks, Hook hook, GError **error);
bool hooks_start_during(Hooks *hooks, GError **error);
bool hooks_stop_during(Hooks *hooks, GError **error);

/* Moves what they wrote into the trial's folder. Call it last, also after a failure. */
bool hooks_finish(Hooks *hooks, GError **error);
