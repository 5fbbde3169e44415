/*
 * A route is the way from a run's client to its server. It may begin on another machine, and it may
 * lead through a pooler. A driver sees only the Client that the route sets in the Server. This
 * header is private to trial/.
 */
#pragma once

#include "trial/trial.h"
#include "workload/driver.h"

typedef struct Route Route;

/* Opens the client's machine for this boot, if the variant has one. No server may run yet. */
bool route_open_machine(Trial *trial, GError **error);

/*
 * Returns the route for a measurement and its warm-up, and lets the client's machine in. `run` must
 * outlive the route, and always describe the run that is under way.
 */
Route *route_new(Trial *trial, const DriverRun *run, GError **error);
/* Call this before the driver starts a run. On a direct route, these functions have little to do.
 */
bool route_enter(Route *route, GError **error);
/* Call this as soon as the driver has finished the run, in whatever way. */
void route_leave(Route *route, const DriverResult *result);
/* Adds to the error of a failed run what the route knows of it. Returns false. */
bool route_explain(const Route *route, GError **error);
/* Ends a run that the driver has proven, and proves that only its client could connect. */
bool route_close(Route *route, GPtrArray *proof, GError **error);
/* Records what a closed route's measurement cost, once the driver has recorded its own metrics. */
void route_record(const Route *route, const DriverResult *result, MeasurementRecord *measurement);
/* Proves that the transactions of a recorded measurement went through the pooler, if there is one.
 */
bool route_prove(const Route *route, MeasurementRecord *measurement, GError **error);

void route_free(Route *route);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Route, route_free)
