/* Percentiles from the histogram that workload/latencies.awk makes of pgbench's logs. */
#pragma once

#include "base/lab.h"

typedef struct {
    GArray *buckets;
    double samples;
} Latencies;

Latencies *latencies_parse(const char *histogram);
void latencies_free(Latencies *latencies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Latencies, latencies_free)

/* False where there are far fewer samples than that: a log was cut, and lacks the run's end. */
bool latencies_are_whole(const Latencies *latencies, double expected_samples);
/* NAN where the samples are too few for any to lie beyond it. */
double latencies_percentile_ms(const Latencies *latencies, double percent);
