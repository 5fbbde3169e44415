/* A trial: one variant on a fresh boot, with its proofs and its measurements. */
#pragma once

#include "base/controller_lock.h"
#include "plan/steps.h"
#include "postgres/server.h"
#include "probe/placement.h"
#include "target/target.h"
#include "trial/forecast.h"

typedef struct Trial Trial;
typedef struct TrialContext TrialContext;
typedef struct Measuring Measuring;

/* What the trials of a campaign share. */
struct TrialContext {
    const Plan *plan;
    Target *target;
    const char *results;
    const char *scratch;
    /* The lock that shows other campaigns; NULL where the controller's load does not matter. */
    const ControllerLock *controller_lock;
    GPtrArray *boot_ids; /* the id of every boot so far */
    /* In the profiled rounds, the stored results, whose judged trials tell what load to expect. */
    const CampaignRecord *so_far;

    /* The progress line is made from these fields. */
    unsigned trial_count; /* 0 where the campaign's end is not known */
    bool is_profiling;
    /* Says how a sequential campaign stands, or returns NULL. It is NULL outside a campaign. */
    char *(*describe_outlook)(const TrialContext *context);
    Forecast *forecast;
    double later_seconds; /* the time that the trials after the current one will take */

    /* Unit tests set this to run trials without PostgreSQL. It is NULL for the real steps. */
    bool (*run_steps)(Trial *trial, GError **error);
};

/* The state of a trial while it runs. */
struct Trial {
    TrialContext *context;
    const Variant *variant;
    System system;   /* the variant's system, with the paths of this instance */
    unsigned number; /* the trial's place in the schedule, from 1; 0 outside a campaign */
    Instance instance;
    const Trial *boot_owner; /* the trial whose boot this one is to share, or NULL */

    char *token;      /* the token on the latest boot's cmdline */
    Shell *shell;     /* the target's shell; NULL unless the latest boot succeeded */
    Nodes idle_nodes; /* the NUMA nodes' memory before any server started in this boot */
    const ClientMachine *client_machine; /* the latest boot's, or NULL for none */
    Server *server;
    Measuring *measuring; /* the measurement that is under way, or NULL */
    int max_connections;  /* the setting of the running server */
    unsigned start_count;
    unsigned measurement_count;
    bool is_sliced;
    bool will_repeat;     /* whether the failure follows from the variant or the workload */
    bool has_lost_client; /* whether the failure is that of the client's machine */

    TrialRecord *record;
    BootRecord *boot;   /* the record of the latest boot */
    StartRecord *start; /* the record of the server's latest start */
    const char *phase;
    double phase_began;
};

/* Returns a trial that has done nothing yet. The caller owns its `record`. */
Trial trial_begin(TrialContext *context, const ScheduledTrial *scheduled, unsigned number,
                  int attempt, Instance instance);
/* Stops the trial's instance, and frees all but the record. */
void trial_end(Trial *trial);

/* A stage is one part of a step, such as booting or starting the server. */
typedef bool TrialStage(Trial *trial, const Step *step, GError **error);
/* These two stages get a trial ready for a step, with proofs. `labrun shell` stops there. */
bool trial_boot(Trial *trial, const Step *step, GError **error);
bool trial_start_server(Trial *trial, const Step *step, GError **error);

/* Returns the path of a log. Records name logs relative to the results, which may be moved. */
char *log_path(const Trial *trial, const char *name);
/* Returns words such as "trial 3 of 12". */
char *trial_label(const TrialContext *context, unsigned number);
