/* Turns what was observed around one run of pgbench into a measurement's metrics. */
#pragma once

#include "probe/facts.h"
#include "probe/server_counters.h"
#include "store/record.h"
#include "workload/pgbench.h"

/* `output` and `observed` are those of pgbench_measure; `counters` is their growth over the run. */
void telemetry_record_run(MeasurementRecord *measurement, const PgbenchRun *run,
                          const Output *output, const char *observed,
                          const ServerCounters *counters);

/* The huge pages under the server's segment, from the facts read after the run. */
void telemetry_record_pages(MeasurementRecord *measurement, const Variant *variant,
                            const Facts *facts);
