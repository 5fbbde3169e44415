#include "workload/latency.h"

#include <math.h>

/* Sampling is random, but never falls short by this many standard deviations. */
#define MOST_DEVIATIONS 6

typedef struct {
    double least_us;
    double width_us;
    double count;
} Bucket;

static int by_latency(const void *a, const void *b)
{
    const double difference = ((const Bucket *)a)->least_us - ((const Bucket *)b)->least_us;
    return (difference > 0) - (difference < 0);
}

Latencies *latencies_parse(const char *histogram)
{
    Latencies *latencies = g_new0(Latencies, 1);
    latencies->buckets = g_array_new(false, false, sizeof(Bucket));
    g_auto(GStrv) lines = g_strsplit(histogram, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *rest = *line;
        Bucket bucket;
        bucket.least_us = g_ascii_strtod(rest, &rest);
        bucket.width_us = g_ascii_strtod(rest, &rest);
        bucket.count = g_ascii_strtod(rest, &rest);
        if (bucket.count > 0) {
            g_array_append_val(latencies->buckets, bucket);
            latencies->samples += bucket.count;
        }
    }
    g_array_sort(latencies->buckets, by_latency);
    return latencies;
}

void latencies_free(Latencies *latencies)
{
    g_array_unref(latencies->buckets);
    g_free(latencies);
}

bool latencies_are_whole(const Latencies *latencies, double expected_samples)
{
    return latencies->samples >= expected_samples - MOST_DEVIATIONS * sqrt(expected_samples);
}

double latencies_percentile_ms(const Latencies *latencies, double percent)
{
    double rank = latencies->samples * percent / 100;
    if (latencies->samples - rank < 1 - 1e-9)
        return NAN;
    FOR_EACH_VALUE (const Bucket, bucket, latencies->buckets) {
        /* Without interpolation, whole microseconds would hide a few percent of a 20 us latency. */
        if (rank <= bucket->count)
            return MAX(bucket->least_us - 0.5 + bucket->width_us * rank / bucket->count, 0) / 1000;
        rank -= bucket->count;
    }
    return NAN;
}
