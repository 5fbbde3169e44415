/*
 * A target that boots nothing and runs no PostgreSQL, for the tests of the trial loop. A test says
 * how each attempt goes. The loop, the search for a failure's cause and the store are real.
 */
#pragma once

#include "campaign/campaign.h"

typedef enum {
    FAKE_OK,
    FAKE_NO_BOOT,
    FAKE_LOST,        /* the target drops the connection after its boot */
    FAKE_TIMEOUT,     /* a step passes its deadline */
    FAKE_FAILED_STEP, /* a step fails in a way that might not repeat */
    FAKE_BAD_SETTING, /* a step fails in a way that would repeat */
    FAKE_NOT_READY,   /* the controller cannot go on */
    FAKE_DISTORTED,   /* a sliced measurement shows a distortion */
    FAKE_SIGINT,
    FAKE_SIGKILL,
} FakeOutcome;

#define MOST_FAKE_OUTCOMES 8

typedef struct {
    const char *machine;
    const char *variant; /* the only variant to which `outcomes` applies; NULL for all */
    FakeOutcome outcomes[MOST_FAKE_OUTCOMES]; /* of the first attempts; all others succeed */
    int retries;
    const HostGroup *group; /* NULL for a campaign that runs alone */
} FakeRun;

/* Runs the plan's trials into the folder `results`, or resumes the campaign that is there. */
bool fake_campaign_run(const FakeRun *run, Plan *plan, const char *results, GError **error);
/* Does the same in a child process, which may get a signal. Returns the child's wait status. */
int fake_campaign_run_in_child(const FakeRun *run, Plan *plan, const char *results);
/* The messages that the latest run printed. */
char *fake_campaign_messages(void);
