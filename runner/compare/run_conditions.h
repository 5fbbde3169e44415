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
#define CONDITION_RATE_LIMIT "rate limit"           /* "on" or "off" */
#define CONDITION_RECONNECT "reconnect"             /* "on" or "off" */
#define CONDITION_CONNECTION_TIME "connection time" /* "included" or "excluded" */

bool conditions_equal(const GPtrArray *a, const GPtrArray *b);
/* Returns the number of conditions to which `a` and `b` give different values. */
unsigned conditions_conflicts(const GPtrArray *a, const GPtrArray *b);
/* Adds "threads 16 against 1" or the like for each such condition. */
void conditions_add_differences(GPtrArray *phrases, const GPtrArray *a, const GPtrArray *b);
/* Returns the conditions that either side states and the other does not contradict. */
GPtrArray *conditions_shared(const GPtrArray *a, const GPtrArray *b);

/*
 * Describes the main conditions, and any other whose name is in `also`, as in "select-only, scale
 * 10, 4 clients". The text is empty if nothing is known.
 */
char *conditions_describe(const GPtrArray *conditions, const GPtrArray *also);
/* Returns the condition's value if that is a whole number, and else 0. */
int64_t conditions_count(const GPtrArray *conditions, const char *name);
