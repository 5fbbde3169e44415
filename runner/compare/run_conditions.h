/*
 * The conditions of a run for `labrun compare`: Pairs of what its source says about how it was
 * measured. A name is missing where the source does not say.
 */
#pragma once

#include "base/text.h"

/* The names that several kinds of source share. A table or a results folder may add others. */
#define CONDITION_VARIANT "variant"
#define CONDITION_WORKLOAD "workload"
#define CONDITION_SCRIPT "script"
#define CONDITION_SCALE "scale"
#define CONDITION_CLIENTS "clients"
#define CONDITION_THREADS "threads"
#define CONDITION_PROTOCOL "protocol"
#define CONDITION_DURATION "duration" /* "60 s", or "500 transactions per client" */
#define CONDITION_RATE "rate"
#define CONDITION_RATE_LIMIT "rate limit" /* "on" or "off", as is the next */
#define CONDITION_RECONNECT "reconnect"
#define CONDITION_CONNECTION_TIME "connection time" /* "included" or "excluded" */

bool conditions_equal(const GPtrArray *a, const GPtrArray *b);
/* The number of conditions that both state, and differently. */
unsigned conditions_conflicts(const GPtrArray *a, const GPtrArray *b);
/* Adds "threads 16 against 1" for each of those. */
void conditions_add_differences(GPtrArray *phrases, const GPtrArray *a, const GPtrArray *b);
/* What either states and the other does not contradict. */
GPtrArray *conditions_shared(const GPtrArray *a, const GPtrArray *b);

/*
 * "select-only, scale 10, 4 clients": the main conditions, and any other whose name is in `also`.
 * Empty if nothing is known.
 */
char *conditions_describe(const GPtrArray *conditions, const GPtrArray *also);
/* 0 unless it is a whole number. */
int64_t conditions_count(const GPtrArray *conditions, const char *name);
