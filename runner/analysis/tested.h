/* Describes what a campaign tested, in few enough lines for a mail however large the campaign. */
#pragma once

#include "analysis/results.h"

typedef enum {
    TESTED_WORKLOADS,
    TESTED_MACHINE,
    TESTED_POSTGRES,
    TESTED_KERNEL,
    TESTED_CMDLINE,
    TESTED_IMAGE,
    TESTED_SETTINGS,   /* the settings that all variants share, then each level's own */
    TESTED_CONDITIONS, /* what labrun chose or held equal */
    TESTED_DEFAULTS,   /* the defaults that differ between the variants' servers */
    TESTED_TOPIC_COUNT,
} TestedTopicId;

typedef struct {
    const char *key; /* the topic's key in the JSON report */
    const char *label;
    GPtrArray *lines; /* strings; empty if the results do not record the topic */
} TestedTopic;

typedef struct Tested {
    TestedTopic topics[TESTED_TOPIC_COUNT];
    GPtrArray *machine_facts; /* Pair: every observed fact, of which TESTED_MACHINE shows a few */
} Tested;

/* The analysis calls this function to fill Results.tested. */
Tested *tested_new(const Results *results);
void tested_free(Tested *tested);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tested, tested_free)

/* Adds a phrase for each of a workload's conditions, except for its script and its threads. */
void tested_add_phrases(GPtrArray *parts, const GPtrArray *conditions);
