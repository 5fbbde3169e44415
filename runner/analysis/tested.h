/* What a campaign tested, in lines that are few enough for a mail whatever its size. */
#pragma once

#include "analysis/results.h"

typedef enum {
    TESTED_WORKLOADS,
    TESTED_MACHINE,
    TESTED_POSTGRES,
    TESTED_KERNEL,
    TESTED_CMDLINE,
    TESTED_IMAGE,
    TESTED_SETTINGS,   /* those that all variants share, then each level's own */
    TESTED_CONDITIONS, /* what labrun chose or held equal */
    TESTED_DEFAULTS,   /* those that differ between the variants' servers */
    TESTED_TOPIC_COUNT,
} TestedTopicId;

typedef struct {
    const char *key; /* in JSON */
    const char *label;
    GPtrArray *lines; /* strings; none where the results do not tell */
} TestedTopic;

typedef struct Tested {
    TestedTopic topics[TESTED_TOPIC_COUNT];
    GPtrArray *machine_facts; /* Pair: all that the boots found, of which the topic has a few */
} Tested;

/* The results need only their trials, cells, variants and machines. */
Tested *tested_new(const Results *results);
void tested_free(Tested *tested);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tested, tested_free)
