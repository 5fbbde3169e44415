/*
 * Runs that last for a number of checkpoints. This header is private to trial/.
 *
 * A cycle runs from the end of one checkpoint to the end of the next. Each cycle therefore holds
 * one checkpoint's writes and one wave of full-page images, whether time or WAL set it off. A
 * session of labrun's watches the server, and has the driver stop the run as the last cycle ends.
 */
#pragma once

#include "workload/driver.h"

typedef struct Cycles Cycles;

/* Opens the session for one measurement and its warm-up. */
Cycles *cycles_open(const Server *server, GError **error);
void cycles_free(Cycles *cycles);

/*
 * Begins to count for a run that is about to start. If its workload gives the run's length in
 * checkpoints, makes the run open-ended.
 */
bool cycles_begin(Cycles *cycles, DriverRun *run, GError **error);
/*
 * Looks at the server while the run lasts, and stops the run when it is complete. Fails if no
 * checkpoint comes, and then sets `will_repeat` if none ever will.
 */
bool cycles_follow(Cycles *cycles, const DriverRun *run, DriverResult *result, bool *will_repeat,
                   GError **error);
/* Returns the time until the next look, which is short beside the run. */
double cycles_pause_seconds(const Cycles *cycles);

/* Adds the checks that the warm-up and the measured run had their checkpoints. */
bool cycles_prove(const Cycles *cycles, const Workload *workload, GPtrArray *proof, GError **error);
/* Adds the count and the length of the cycles to a proven measurement that is in checkpoints. */
void cycles_record(const Cycles *cycles, const DriverResult *result,
                   MeasurementRecord *measurement);
