/* Reads percentiles from a histogram of latencies, such as workload/latencies.awk makes. */
#pragma once

#include "base/lab.h"

typedef struct {
    GArray *buckets;
    double samples;
} Latencies;

Latencies *latencies_parse(const char *histogram);
void latencies_free(Latencies *latencies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Latencies, latencies_free)

/* Returns false if far too few samples arrived, as when a log was cut before the run's end. */
bool latencies_are_whole(const Latencies *latencies, double expected_samples);
/* Returns NAN if the samples are so few that none lies beyond the percentile. */
double latencies_percentile_ms(const Latencies *latencies, double percent);
