/*
 * Runs the observers (observer/observer.h) around one measurement of a profiled trial. In any other
 * trial, these functions do nothing. This header is private to trial/.
 */
#pragma once

#include "trial/trial.h"

typedef struct Profiling Profiling;

/* Call this just before the load starts, or before the server does if its start is measured. */
bool profiling_open(Trial *trial, GError **error);
/* Returns the words that must come before the command of a server that starts now, or NULL. */
const GPtrArray *profiling_launcher(const Trial *trial);
/* Call this as soon as the load has been started. */
void profiling_begin(const Trial *trial);
/* Call this as soon as the load has ended. */
bool profiling_stop(const Trial *trial, GError **error);
/* Adds the profile to the measurement, which is proven and has its metrics. */
bool profiling_record(Trial *trial, GError **error);

void profiling_free(Profiling *profiling);
